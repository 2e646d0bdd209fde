// Keeping claims, and finding the bodies that an edit writes to.
#include "protocol/world/claims.h"

#include "physd/joint.h"
#include "protocol/base/names.h"
#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

#include <stdlib.h>
#include <string.h>

typedef struct Claim {
    Lease *lease;
    uint32_t generation;
} Claim;

static uint32_t claim_count(const Claims *claims) {
    return (uint32_t)(claims->slots.size / sizeof(Claim));
}

static Claim *claim_at(const Claims *claims, uint32_t index) {
    return (Claim *)claims->slots.data + index;
}

// A batch's draft answers to the claims of the world that will adopt it. A trial answers to none.
static const Claims *claims_in_force(const World *world) {
    const World *holder = world->role == WORLD_DRAFT ? host_world_find(world->host, world->name) : world;
    const Claims *claims = &holder->claims;
    return claim_count(claims) > 0 && claims->ends_at > host_now(world->host) ? claims : NULL;
}

bool claims_reserve(Claims *claims, PhysdBodyId id) {
    bool grown = buffer_grow(&claims->slots, ((size_t)id.index + 1) * sizeof(Claim));
    claims->slots.failed = false;
    return grown;
}

void claims_assign(Claims *claims, PhysdBodyId id, Lease *lease) {
    Claim *claim = claim_at(claims, id.index);
    if (lease) {
        lease->holders++;
        claims->ends_at = lease->ends_at > claims->ends_at ? lease->ends_at : claims->ends_at;
    }
    if (claim->lease && --claim->lease->holders == 0) {
        free(claim->lease);
    }
    *claim = (Claim){lease, id.generation};
}

void claims_free(Claims *claims) {
    for (uint32_t i = 0; i < claim_count(claims); i++) {
        claims_assign(claims, (PhysdBodyId){i, 0}, NULL);
    }
    buffer_free(&claims->slots);
    claims->ends_at = 0;
}

Lease *claims_lease(const World *world, PhysdBodyId id) {
    const Claims *claims = claims_in_force(world);
    const Claim *claim = claims && id.index < claim_count(claims) ? claim_at(claims, id.index) : NULL;
    bool held = claim && claim->lease && claim->generation == id.generation &&
                claim->lease->ends_at > host_now(world->host);
    return held ? claim->lease : NULL;
}

PhysdBodyId claims_next(const World *world, uint32_t index) {
    const Claims *claims = physd_world_is_broken(world->physics) ? NULL : claims_in_force(world);
    for (; claims && index < claim_count(claims); index++) {
        PhysdBodyId id = {index, claim_at(claims, index)->generation};
        if (claim_at(claims, index)->lease && physd_body_exists(world->physics, id) &&
            claims_lease(world, id)) {
            return id;
        }
    }
    return (PhysdBodyId){0};
}

#define FOR_EACH_CLAIMED(world, id) \
    for (PhysdBodyId(id) = claims_next(world, 0); (id).generation; (id) = claims_next(world, (id).index + 1))

void claims_carry(World *world, const PhysdWorld *next) {
    if (claim_count(&world->claims) == 0) {
        return;
    }
    Claims carried = {0};
    FOR_EACH_CLAIMED(world, id) {
        PhysdBodyId heir = physd_body_find(next, physd_body_name(world->physics, id));
        if (heir.generation && claims_reserve(&carried, heir)) {
            claims_assign(&carried, heir, claim_at(&world->claims, id.index)->lease);
        }
    }
    claims_free(&world->claims);
    world->claims = carried;
}

bool claims_check_body(const World *world, PhysdBodyId id, const Caller *caller, const char *path,
                       Fault *fault) {
    const Lease *lease = caller && id.generation ? claims_lease(world, id) : NULL;
    if (!lease ||
        (caller->key ? strcmp(caller->key, lease->key) == 0 : caller->connection == lease->connection)) {
        return true;
    }
    uint64_t now = host_now(world->host);
    return fault_set(fault, FAULT_CONFLICT, path,
                     "\"%s\" is claimed by \"%s\" for another %.1f s; its owner passes that as `key`",
                     physd_body_name(world->physics, id), lease->key,
                     lease->ends_at > now ? (double)(lease->ends_at - now) / 1e9 : 0);
}

bool claims_check_all(const World *world, const Caller *caller, Fault *fault) {
    FOR_EACH_CLAIMED(world, id) {
        if (!claims_check_body(world, id, caller, NULL, fault)) {
            return fault_append(fault, ". This call would replace every body");
        }
    }
    return true;
}

// Edits name the bodies that they write to in the same few ways, so their arguments are searched for those.
typedef struct Search {
    const World *world;
    const Caller *caller;
    Fault *fault;
    bool of_joints; // `match` chooses joints, not bodies
} Search;

static bool check_body(const Search *search, PhysdBodyId id) {
    return claims_check_body(search->world, id, search->caller, NULL, search->fault);
}

static bool check_name(const Search *search, const cJSON *value) {
    return !cJSON_IsString(value) ||
           check_body(search, physd_body_find(search->world->physics, value->valuestring));
}

static bool check_joint(const Search *search, PhysdJointId id) {
    PhysdJointDef def = id.generation ? physd_joint_get(search->world->physics, id) : (PhysdJointDef){0};
    return check_body(search, def.a) && check_body(search, def.b);
}

static bool check_joint_glob(const Search *search, const cJSON *value) {
    const PhysdWorld *physics = search->world->physics;
    for (PhysdJointId id = physd_joint_from(physics, 0); id.generation;
         id = physd_joint_from(physics, id.index + 1)) {
        if (name_matches(value->valuestring, physd_joint_name(physics, id)) && !check_joint(search, id)) {
            return false;
        }
    }
    return true;
}

static bool check_glob(const Search *search, const cJSON *value) {
    FOR_EACH_CLAIMED(search->world, id) {
        if (name_matches(value->valuestring, physd_body_name(search->world->physics, id)) &&
            !check_body(search, id)) {
            return false;
        }
    }
    return true;
}

static cJSON *member_named(const cJSON *object, const char *name) {
    cJSON *member = object->child;
    while (member && !name_equals(name, member->string)) {
        member = member->next;
    }
    return member;
}

static bool check_blast(const Search *search, const cJSON *radial) {
    Reader reader = {.fault = search->fault};
    PhysdPoint center;
    float radius;
    if (!schema_read(&reader, &type_point, member_named(radial, "center"), &center) ||
        !schema_read(&reader, &type_float, member_named(radial, "radius"), &radius)) {
        return false;
    }
    FOR_EACH_CLAIMED(search->world, id) {
        PhysdBodyState state = physd_body_state(search->world->physics, id);
        PhysdPoint at = state.center_of_mass;
        double x = at.x - center.x, y = at.y - center.y, z = at.z - center.z;
        if (state.inverse_mass > 0 && x * x + y * y + z * z < (double)radius * radius &&
            !check_body(search, id)) {
            return false;
        }
    }
    return true;
}

// Ignoring is mutual, so a new list writes to the bodies that it adds and to those that it leaves out.
static bool check_ignored(const Search *search, const cJSON *object, const cJSON *names) {
    const PhysdWorld *physics = search->world->physics;
    const cJSON *body = member_named(object, "body");
    PhysdBodyId id = cJSON_IsString(body) ? physd_body_find(physics, body->valuestring) : (PhysdBodyId){0};
    uint32_t count = id.generation ? physd_body_ignored(physics, id, NULL, 0) : 0;
    PhysdBodyId *others = calloc((size_t)count + 1, sizeof *others);
    if (!others) {
        return fault_no_memory(search->fault);
    }
    if (count > 0) {
        physd_body_ignored(physics, id, others, count);
    }
    bool allowed = check_name(search, names);
    for (uint32_t i = 0; allowed && i < count; i++) {
        allowed = check_body(search, others[i]);
    }
    free(others);
    for (const cJSON *name = names->child; allowed && name; name = name->next) {
        allowed = check_name(search, name);
    }
    return allowed;
}

static bool check_value(const Search *search, const cJSON *value);

static bool check_member(const Search *search, const cJSON *object, const cJSON *member) {
    const char *key = member->string;
    if (cJSON_IsString(member) && (name_equals("body", key) || name_equals("a", key) ||
                                   name_equals("b", key) || name_equals("target", key))) {
        return check_name(search, member);
    }
    if (cJSON_IsString(member) && name_equals("match", key)) {
        return (search->of_joints ? check_joint_glob : check_glob)(search, member);
    }
    if (cJSON_IsString(member) && name_equals("joint", key)) {
        return check_joint(search, physd_joint_find(search->world->physics, member->valuestring));
    }
    if (cJSON_IsObject(member) && name_equals("radial", key)) {
        return check_blast(search, member);
    }
    return name_equals("ignore", key) ? check_ignored(search, object, member) : check_value(search, member);
}

static bool check_value(const Search *search, const cJSON *value) {
    size_t index = 0;
    for (const cJSON *item = value->child; item; item = item->next, index++) {
        if (cJSON_IsObject(value) && !check_member(search, value, item)) {
            return fault_in_key(search->fault, item->string);
        }
        if (cJSON_IsArray(value) && !check_value(search, item)) {
            return fault_in_index(search->fault, index);
        }
    }
    return true;
}

bool claims_check_edit(const World *world, const Command *command, const Caller *caller, Fault *fault) {
    if (!caller || !command->tree || !claims_in_force(world)) {
        return true;
    }
    return check_value(&(Search){world, caller, fault, name_matches("joint_*", command->tool->name)},
                       command->tree);
}
