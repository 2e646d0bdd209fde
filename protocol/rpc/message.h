// One JSON-RPC 2.0 message: reading and checking its envelope, and writing the envelopes that answer it.
#ifndef PROTOCOL_RPC_MESSAGE_H
#define PROTOCOL_RPC_MESSAGE_H

#include "protocol/base/fault.h"
#include "protocol/json/writer.h"
#include "protocol/rpc/span.h"

#define MCP_KEY(name) "io.modelcontextprotocol/" name

typedef enum RpcCode {
    RPC_NO_ERROR = 0,
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_UNKNOWN_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_UNKNOWN_RESOURCE = -32002, // legacy MCP only
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
    RPC_REFUSED = 1000, // physd's own: the call is well formed, and data.kind says what stands in its way
    RPC_UNAUTHORIZED = 1001,
} RpcCode;

// Room for any 128-bit integer.
enum { RPC_ID_DIGITS = 41 };

typedef struct RpcId {
    const cJSON *value;         // NULL for a notification, or when the id cannot be read
    char digits[RPC_ID_DIGITS]; // an integer too large for a double, as it was written
} RpcId;

typedef struct RpcMessage {
    cJSON *root;
    RpcId id;
    const char *method; // NULL for a client's response, which physd never asks for
    cJSON *params;      // an object without its `_meta`, or NULL
    cJSON *meta;        // an object, or NULL
    bool modern;        // of MCP's era without a handshake
    bool expects_reply;

    // Set once the message has failed.
    RpcCode code;
    bool malformed;        // HTTP answers 400
    const char *requested; // the version or the resource that does not exist
    Fault fault;
} RpcMessage;

// Takes `root`, which was parsed from `text`, into a zeroed message. A bad envelope makes the message fail.
void rpc_message_take(RpcMessage *message, cJSON *root, Span text);
void rpc_message_free(RpcMessage *message);

// These return false. The second keeps the fault that the message already holds.
__attribute__((format(printf, 5, 6))) bool rpc_message_fail(RpcMessage *message, RpcCode code, FaultKind kind,
                                                            const char *path, const char *format, ...);
bool rpc_message_fail_with(RpcMessage *message, RpcCode code);

// The string parameter `key`. Without one, the message fails.
const char *rpc_message_string(RpcMessage *message, const char *key);

bool rpc_id_is_valid(const cJSON *value);
bool rpc_id_equals(const RpcId *id, const cJSON *value);
void rpc_id_write(JsonWriter *json, const char *key, const RpcId *id);

// Each opens an object, which the caller fills and ends.
JsonWriter rpc_begin_reply(Buffer *output, const RpcId *id);
JsonWriter rpc_begin_notification(Buffer *output, const char *method);

// Opens the error and its `data` within a reply. The caller ends both.
void rpc_begin_error(JsonWriter *json, RpcCode code, const Fault *fault);

// A whole error reply with no id, for a client that is turned away before any message of its is read.
void rpc_write_refusal(Buffer *output, RpcCode code, const Fault *fault);

#endif
