// The tokens that a daemon accepts, and what each allows.
#ifndef PROTOCOL_RPC_TOKENS_H
#define PROTOCOL_RPC_TOKENS_H

#include "protocol/base/fault.h"

#define TOKEN_META_KEY "physd/token"

typedef enum Access { ACCESS_NONE, ACCESS_READ, ACCESS_FULL } Access;

enum { TOKEN_MAX_BYTES = 511, TOKEN_MAX_COUNT = 64 };

typedef struct Token {
    char secret[TOKEN_MAX_BYTES + 1]; // padded with zeros
    Access access;
} Token;

typedef struct Tokens {
    Token items[TOKEN_MAX_COUNT];
    size_t count;
} Tokens;

// One token to a line, which "read-only" may follow. Blank lines and lines that start with # are skipped.
bool tokens_parse(Tokens *tokens, const char *text, size_t size, Fault *fault);

// How long it takes says nothing of the secrets. `secret` may be NULL.
Access tokens_access(const Tokens *tokens, const char *secret);

#endif
