// The commands of the command line. Each gets its own name as argv[0], and returns the exit status.
#ifndef SERVER_CLI_COMMANDS_H
#define SERVER_CLI_COMMANDS_H

#include <stdlib.h>

// EXIT_FAILURE is for a command that ran and whose answer is no.
enum { EXIT_CANNOT_RUN = 2 };

int command_serve(int argc, char **argv);
int command_stdio(int argc, char **argv);
int command_call(int argc, char **argv);
int command_record(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_import(int argc, char **argv);
int command_schema(int argc, char **argv);
int command_bench(int argc, char **argv);

#endif
