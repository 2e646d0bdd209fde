// Tells MCP's eras apart, and checks a modern request's metadata against its HTTP headers.
#include "protocol/rpc/era.h"

#include "protocol/json/reader.h"

#include <string.h>

static const char *const version_names[] = {
    [MCP_2024_11_05] = "2024-11-05", [MCP_2025_03_26] = "2025-03-26", [MCP_2025_06_18] = "2025-06-18",
    [MCP_2025_11_25] = "2025-11-25", [MCP_2026_07_28] = "2026-07-28",
};

McpVersion mcp_version_find(const char *name) {
    for (McpVersion version = MCP_MODERN; name && version != MCP_NO_VERSION; version--) {
        if (strcmp(name, version_names[version]) == 0) {
            return version;
        }
    }
    return MCP_NO_VERSION;
}

const char *mcp_version_name(McpVersion version) {
    return version_names[version];
}

bool mcp_version_is_legacy(McpVersion version) {
    return version != MCP_NO_VERSION && version <= MCP_NEWEST_LEGACY;
}

void mcp_write_versions(JsonWriter *json, const char *key) {
    json_begin_array(json, key);
    for (McpVersion version = MCP_MODERN; version != MCP_NO_VERSION; version--) {
        json_string(json, NULL, version_names[version]);
    }
    json_end_array(json);
}

static bool has_modern_body(const RpcMessage *message) {
    return json_member(message->meta, MCP_KEY("protocolVersion")) ||
           json_member(message->meta, MCP_KEY("clientCapabilities")) ||
           strcmp(message->method, "server/discover") == 0 ||
           strcmp(message->method, "subscriptions/listen") == 0;
}

static bool check_meta(RpcMessage *message) {
    const char *missing = NULL;
    if (!cJSON_IsString(json_member(message->meta, MCP_KEY("protocolVersion")))) {
        missing = "a string " MCP_KEY("protocolVersion");
    } else if (!cJSON_IsObject(json_member(message->meta, MCP_KEY("clientCapabilities")))) {
        missing = "an object " MCP_KEY("clientCapabilities");
    }
    return !missing ||
           rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, "_meta", "must have %s", missing);
}

// A value that is not plain ASCII travels as "=?base64?...?=".
static bool header_spells(const char *header, const char *value) {
    static const char prefix[] = "=?base64?", suffix[] = "?=";
    size_t size = strlen(header), wrapping = strlen(prefix) + strlen(suffix);
    if (size < wrapping || strncmp(header, prefix, strlen(prefix)) != 0 ||
        strcmp(header + size - strlen(suffix), suffix) != 0) {
        return strcmp(header, value) == 0;
    }
    Buffer quoted = {0};
    json_base64(&(JsonWriter){.buffer = &quoted}, NULL, value, strlen(value));
    bool same = !quoted.failed && quoted.size - 2 == size - wrapping &&
                memcmp(quoted.data + 1, header + strlen(prefix), size - wrapping) == 0;
    buffer_free(&quoted);
    return same;
}

static bool check_header(RpcMessage *message, const char *name, const char *header, const char *expected) {
    return (header && header_spells(header, expected)) ||
           rpc_message_fail(message, RPC_HEADER_MISMATCH, FAULT_INVALID, name,
                            "the header must say '%s' as the body does, got %s", expected,
                            header ? header : "none");
}

static bool check_version(RpcMessage *message, const char *version) {
    if (mcp_version_find(version) == MCP_MODERN) {
        return true;
    }
    message->requested = version;
    return rpc_message_fail(
        message, RPC_UNSUPPORTED_VERSION, FAULT_INVALID, NULL,
        "unsupported protocol version '%s'; use %s, or open with initialize for an earlier one", version,
        version_names[MCP_MODERN]);
}

// What the Mcp-Name header repeats, for the methods that have one.
static const char *message_subject(const RpcMessage *message) {
    if (strcmp(message->method, "tools/call") == 0 || strcmp(message->method, "prompts/get") == 0) {
        return cJSON_GetStringValue(json_member(message->params, "name"));
    }
    bool reads = strcmp(message->method, "resources/read") == 0;
    return reads ? cJSON_GetStringValue(json_member(message->params, "uri")) : NULL;
}

static bool check_modern_request(RpcMessage *message, const McpHeaders *headers) {
    if (!check_meta(message)) {
        return false;
    }
    const char *version = json_member(message->meta, MCP_KEY("protocolVersion"))->valuestring;
    if (!headers) {
        return check_version(message, version);
    }
    const char *subject = message_subject(message);
    return check_header(message, "MCP-Protocol-Version", headers->version, version) &&
           check_version(message, version) &&
           check_header(message, "Mcp-Method", headers->method, message->method) &&
           (!subject || check_header(message, "Mcp-Name", headers->name, subject));
}

bool mcp_check_era(RpcMessage *message, const McpHeaders *headers) {
    bool modern_header =
        headers && headers->version && !mcp_version_is_legacy(mcp_version_find(headers->version));
    bool modern_body = has_modern_body(message);
    message->modern = modern_header || modern_body;
    if (!message->modern) {
        return true;
    }
    message->malformed = (modern_header && !modern_body && !check_version(message, headers->version)) ||
                         (message->expects_reply && !check_modern_request(message, headers));
    return !message->malformed;
}
