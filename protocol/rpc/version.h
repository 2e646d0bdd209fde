// The name and version that physd gives in MCP and on the command line.
#ifndef PROTOCOL_RPC_VERSION_H
#define PROTOCOL_RPC_VERSION_H

#define PHYSD_NAME "physd"
#define PHYSD_VERSION "0.1.0"

#endif
