// Worlds as MCP resources. Each method returns false when it has made the message fail.
#ifndef PROTOCOL_RPC_RESOURCES_H
#define PROTOCOL_RPC_RESOURCES_H

#include "protocol/rpc/state.h"

bool resources_list(RpcClient *client, Request *request);
bool resources_list_templates(RpcClient *client, Request *request);
bool resources_read(RpcClient *client, Request *request);
bool resources_subscribe(RpcClient *client, Request *request);
bool resources_unsubscribe(RpcClient *client, Request *request);
bool resources_listen(RpcClient *client, Request *request);

#endif
