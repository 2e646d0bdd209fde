// Drives the tool call that serves a request, and dresses its result.
#ifndef PROTOCOL_RPC_TOOL_CALL_H
#define PROTOCOL_RPC_TOOL_CALL_H

#include "protocol/rpc/state.h"

// False when it has made the message fail.
bool tool_call_start(RpcClient *client, Request *request, const Tool *tool, cJSON *arguments, CallForm form);

// Sends the reply when it returns RPC_FINISHED.
RpcStatus tool_call_run(RpcClient *client, Request *request);

// Cancels the call if it is unfinished. There need not be one.
void tool_call_end(RpcClient *client);

#endif
