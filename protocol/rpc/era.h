// MCP's revisions. A legacy one opens with a handshake; the modern one names itself in every request.
#ifndef PROTOCOL_RPC_ERA_H
#define PROTOCOL_RPC_ERA_H

#include "protocol/rpc/message.h"

typedef enum McpVersion {
    MCP_NO_VERSION, // there was no handshake
    MCP_2024_11_05,
    MCP_2025_03_26,
    MCP_2025_06_18,
    MCP_2025_11_25,
    MCP_2026_07_28,
    MCP_NEWEST_LEGACY = MCP_2025_11_25,
    MCP_MODERN = MCP_2026_07_28,
} McpVersion;

// What an HTTP request says of its body. A header that is absent is NULL.
typedef struct McpHeaders {
    const char *version, *method, *name;
} McpHeaders;

// MCP_NO_VERSION for NULL and for a revision that physd does not speak.
McpVersion mcp_version_find(const char *name);
const char *mcp_version_name(McpVersion version);
bool mcp_version_is_legacy(McpVersion version);
void mcp_write_versions(JsonWriter *json, const char *key);

// Decides the message's era, and checks what that era demands. `headers` is NULL outside HTTP.
bool mcp_check_era(RpcMessage *message, const McpHeaders *headers);

#endif
