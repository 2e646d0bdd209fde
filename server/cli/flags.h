// A command's options, declared once for both parsing and --help.
#ifndef SERVER_CLI_FLAGS_H
#define SERVER_CLI_FLAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_FLAGS = 40, MAX_FLAG_REPEATS = 16 };

typedef struct FlagList {
    const char *items[MAX_FLAG_REPEATS];
    size_t count;
} FlagList;

typedef struct Flag {
    const char *name;  // without the dashes
    const char *value; // what the help calls the value, such as "FILE"; NULL for a switch
    const char *help;
    char letter; // of the short form, if there is one

    // Exactly one is set. It holds the default, which the help shows if it is a number above zero.
    bool *on;
    const char **text;
    FlagList *list; // may be repeated
    uint32_t *count;
    uint64_t *large_count;
    size_t *bytes; // takes K, M and G as powers of 1024
    double *number;
    double least; // for the numeric kinds

    bool given; // set by flags_parse
} Flag;

typedef struct Flags {
    const char *usage; // such as "call [OPTION]... TOOL [JSON]"
    const char *about;
    int max_operands;
    Flag items[MAX_FLAGS];
    size_t count;

    // Set by flags_parse.
    char **operands;
    int operand_count;
    bool wants_help;
} Flags;

void flags_add(Flags *flags, Flag flag);

// Returns whether the command should go on. If not, it has printed the help or the mistake, and `status` is
// the exit status. `argv[0]` is the command's name.
bool flags_parse(Flags *flags, int argc, char **argv, int *status);

#endif
