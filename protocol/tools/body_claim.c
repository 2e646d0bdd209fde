// body_claim.
#include "protocol/host/host_state.h"
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LEASE_SECONDS = 60, MAX_LEASE_SECONDS = 86400 };

typedef struct ClaimArguments {
    Target target;
    const char *key, *body, *match;
    List bodies;
    double lease;
    bool release;
    Page page;
} ClaimArguments;

static const Field claim_fields[] = {
    WORLD_FIELD,
    {"key", &type_name, "The owner's name; left out, the claims are only listed", AT(ClaimArguments, key)},
    {"body", &type_name, "A body to claim", AT(ClaimArguments, body)},
    {"bodies", &type_names, "Or several", AT(ClaimArguments, bodies), .max = PHYSD_MAX_BODIES},
    {"match", &type_name, "Or a glob; with none of the three, all that the key already owns",
     AT(ClaimArguments, match)},
    {"lease", &type_double, "How long the claim lasts, by the wall clock", "s", AT(ClaimArguments, lease),
     .flags = FIELD_ABOVE_MIN, .initial = DEFAULT_LEASE_SECONDS, .max = MAX_LEASE_SECONDS},
    {"release", &type_bool, "Give them up instead", AT(ClaimArguments, release)},
    {"page", &page_type, AT(ClaimArguments, page), .flags = FIELD_INLINE},
    {0},
};

static bool finish_claim(Reader *reader, void *record) {
    const ClaimArguments *claim = record;
    int choices = !!claim->body + is_given(claim, &claim->bodies) + !!claim->match;
    bool leasing = is_given(claim, &claim->lease);
    if (choices > 1) {
        return fault_set(reader->fault, FAULT_INVALID, NULL, "give at most one of body, bodies and match");
    }
    if (claim->release && leasing) {
        return fault_set(reader->fault, FAULT_INVALID, "lease", "cannot be given with release");
    }
    return claim->key || !(choices || leasing || claim->release) ||
           fault_set(reader->fault, FAULT_INVALID, "key", "is required to claim or release a body");
}

static bool is_owned_by(const World *world, PhysdBodyId id, const char *key) {
    const Lease *lease = claims_lease(world, id);
    return lease && strcmp(lease->key, key) == 0;
}

static bool choose_bodies(Job *job, PhysdBodyId **ids, uint32_t *count) {
    const ClaimArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    bool listed = is_given(arguments, &arguments->bodies);
    *count = arguments->body ? 1 : listed ? arguments->bodies.count : physd_world_body_count(physics);
    if (!(*ids = job_alloc(job, (size_t)*count + 1, sizeof **ids))) {
        return false;
    }
    if (arguments->body || listed) {
        return listed ? bodies_need(physics, arguments->bodies, "bodies", *ids, job->fault)
                      : body_need(physics, arguments->body, "body", *ids, job->fault);
    }
    *count = 0;
    for (PhysdBodyId id = body_next_match(physics, arguments->match, 0); id.generation;
         id = body_next_match(physics, arguments->match, id.index + 1)) {
        if (arguments->match || is_owned_by(job->world, id, arguments->key)) {
            (*ids)[(*count)++] = id;
        }
    }
    return *count > 0 || !arguments->match ||
           fault_set(job->fault, FAULT_NOT_FOUND, "match", "no body matches \"%s\"", arguments->match);
}

static bool change_claims(Job *job, uint32_t *count) {
    const ClaimArguments *arguments = job->arguments;
    World *world = job->world;
    PhysdBodyId *ids = NULL;
    if (!choose_bodies(job, &ids, count)) {
        return false;
    }
    const char *path = arguments->body ? "body" : arguments->match ? "match" : "bodies";
    for (uint32_t i = 0; i < *count; i++) {
        if (!claims_check_body(world, ids[i], &(Caller){.key = arguments->key}, path, job->fault) ||
            !(claims_reserve(&world->claims, ids[i]) || fault_no_memory(job->fault))) {
            return false;
        }
    }
    Lease *lease = NULL;
    if (!arguments->release && *count > 0) {
        if (!(lease = calloc(1, sizeof *lease))) {
            return fault_no_memory(job->fault);
        }
        snprintf(lease->key, sizeof lease->key, "%s", arguments->key);
        lease->connection = job->caller->connection;
        lease->ends_at = host_now(job->host) + (uint64_t)(arguments->lease * 1e9);
    }
    for (uint32_t i = 0; i < *count; i++) {
        claims_assign(&world->claims, ids[i], lease);
    }
    return true;
}

static const Field listed_fields[] = {
    {"body", &type_name, .about = "Its name"},
    {"key", &type_name, .about = "Of its owner"},
    {"seconds_left", &type_double, "Of the lease", .unit = "s"},
    {0},
};

static void list_claims(Job *job) {
    const ClaimArguments *arguments = job->arguments;
    uint64_t now = host_now(job->host);
    uint32_t total = 0;
    json_begin_array(job->json, "claims");
    for (PhysdBodyId id = claims_next(job->world, 0); id.generation;
         id = claims_next(job->world, id.index + 1)) {
        const Lease *lease = claims_lease(job->world, id);
        if (!lease || (arguments->key && strcmp(lease->key, arguments->key) != 0)) {
            continue;
        }
        if (total >= arguments->page.cursor && total - arguments->page.cursor < arguments->page.limit) {
            json_begin_object(job->json, NULL);
            json_string(job->json, "body", physd_body_name(job->world->physics, id));
            json_string(job->json, "key", lease->key);
            json_double(job->json, "seconds_left", (double)(lease->ends_at - now) / 1e9);
            json_end_object(job->json);
        }
        total++;
    }
    json_end_array(job->json);
    uint32_t end = page_end(&arguments->page, total);
    page_write(job->json, total, end < total, end);
}

static bool claim_bodies(Job *job) {
    uint32_t count = 0;
    if (((const ClaimArguments *)job->arguments)->key && !change_claims(job, &count)) {
        return false;
    }
    json_uint(job->json, "count", count);
    list_claims(job);
    return true;
}

const Tool body_claim_tool = {
    .name = "body_claim",
    .about = "Own bodies under a key for a while. Other clients' writes to them are then refused, naming the "
             "owner.",
    .details =
        "The connection that claimed them may write to them, and so may any call that adds the same "
        "`key` to its arguments, which every tool accepts. Claiming again renews the lease. Others also "
        "cannot load, restore, stop or drop the world, though they can step it. A claim changes no hash, "
        "and ends with the daemon.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_RARE | TOOL_ADDITIVE,
    .arguments = &(const Type){RECORD(ClaimArguments, claim_fields), .finish = finish_claim},
    .result =
        (const Field[]){
            {"count", &type_u32, .about = "Bodies that this call claimed, renewed or released"},
            {"claims", LIST_OF(OBJECT_OF(listed_fields)), .about = "Now in force: the key's, or everyone's"},
            {"page", &page_result_type, .flags = FIELD_INLINE},
            {0},
        },
    .example = "{\"key\":\"alice\",\"body\":\"crate\",\"lease\":30}",
    .handle = claim_bodies,
};
