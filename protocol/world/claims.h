// Which client owns which body. Claims follow the wall clock, so they are in no hash, snapshot or journal.
#ifndef PROTOCOL_WORLD_CLAIMS_H
#define PROTOCOL_WORLD_CLAIMS_H

#include "protocol/host/tool.h"

// What one call of body_claim granted.
typedef struct Lease {
    char key[PHYSD_MAX_NAME_BYTES + 1];
    uint64_t connection; // which need not repeat the key
    uint64_t ends_at;    // by the host's clock
    uint32_t holders;    // it is freed when the last lets go
} Lease;

// A zeroed one has no claims.
typedef struct Claims {
    Buffer slots;     // by body index
    uint64_t ends_at; // no lease lasts beyond this
} Claims;

void claims_free(Claims *claims);

// The lease on a body, or NULL if there is none or it has run out.
Lease *claims_lease(const World *world, PhysdBodyId id);

// The first claimed body whose index is at least `index`, or none.
PhysdBodyId claims_next(const World *world, uint32_t index);

// Makes room for a claim on this body, and on all before it.
bool claims_reserve(Claims *claims, PhysdBodyId id);

// Needs that room. NULL releases the body.
void claims_assign(Claims *claims, PhysdBodyId id, Lease *lease);

// Moves each claim to the body of the same name in the physics that is about to replace the world's.
void claims_carry(World *world, const PhysdWorld *next);

// Each refuses, naming the owner, what would write to a body that another has claimed. A NULL caller is the
// journal being repeated, which passed this way the first time.
bool claims_check_body(const World *world, PhysdBodyId id, const Caller *caller, const char *path,
                       Fault *fault);
bool claims_check_edit(const World *world, const Command *command, const Caller *caller, Fault *fault);

// For what replaces or removes every body at once.
bool claims_check_all(const World *world, const Caller *caller, Fault *fault);

#endif
