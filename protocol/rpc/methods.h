// The methods of MCP, and direct calls of tools.
#ifndef PROTOCOL_RPC_METHODS_H
#define PROTOCOL_RPC_METHODS_H

#include "protocol/rpc/state.h"

// Answers the request, or starts the call that will and moves the request to REQUEST_CALLED.
void methods_dispatch(RpcClient *client, Request *request);

#endif
