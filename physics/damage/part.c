// The destructible part of a body: setting, reading, hashing and saving it.
#include "physd/geometry.h"
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/damage/damage.h"
#include "physics/world/hash.h"

#include <string.h>

// The rest of an impact goes into rebound, vibration and crushing: see docs/damage.md.
#define DEFAULT_CRACK_SHARE 0.05f

// A normal whose squared length is this near 1 keeps its bits, so that a saved dent loads as it was.
#define UNIT_TOLERANCE 1e-5f

_Static_assert(sizeof(PhysdDent) == 32, "hashed records have no padding");

PhysdDestructible physd_destructible_default(void) {
    return (PhysdDestructible){
        .can_dent = true, .can_fracture = true, .dent_scale = 1.0f, .crack_share = DEFAULT_CRACK_SHARE};
}

static bool body_can_break(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def,
                           PhysdError *error) {
    (void)world, (void)body;
    if (def->soft != NULL) {
        return error_set(
            error, PHYSD_INVALID, "",
            "only a rigid body can be destructible; a soft one dents by `plastic_yield` and tears "
            "by `tear_strain`");
    }
    uint32_t solids = 0;
    for (uint32_t i = 0; i < def->collider_count; i++) {
        const PhysdShape *shape = &def->colliders[i].shape;
        if (shape->kind >= PHYSD_MESH && shape->geometry != NULL &&
            physd_geometry_is_surface(shape->geometry)) {
            return error_set(
                error, PHYSD_INVALID, "",
                "a destructible body cannot have %s, which has no inside to dent or split; use %s",
                shape->kind == PHYSD_MESH ? "an exact mesh" : "a heightfield",
                shape->kind == PHYSD_MESH ? "fit \"hull\" or \"decompose\"" : "solid shapes");
        }
        solids += !def->colliders[i].trigger;
    }
    return solids > 0 ||
           error_set(error, PHYSD_INVALID, "",
                     "a destructible body needs a collider that is not a trigger, to be struck on");
}

static uint64_t damage_hash(const void *record) {
    const Damage *damage = record;
    struct {
        float numbers[2];
        uint8_t choices[4];
    } settings = {{damage->dent_scale, damage->crack_share},
                  {damage->can_dent, damage->can_fracture, damage->broken}};
    return hash_bytes(damage->dents.items, damage->dents.count * sizeof(PhysdDent),
                      hash_bytes(&settings, sizeof settings, 0));
}

static void exact_blow(Codec *codec, const PhysdWorld *world, uint32_t body, Blow *blow) {
    codec_number(codec, blow->body);
    codec_number(codec, blow->other);
    codec_number(codec, blow->piece);
    codec_floats(codec, &blow->point, sizeof *blow - offsetof(Blow, point));
    codec_require(codec, blow->body == body && blow->piece < world_body_compound(world, body)->piece_count &&
                             fabsf(vec3_length_squared(blow->normal) - 1.0f) < 0.5f &&
                             (blow->other == NONE || (blow->other < world->state.bodies.count &&
                                                      world_body(world, blow->other)->compound != NONE)));
}

// The permanent dents are in the scene.
static void damage_exact(Codec *codec, PhysdWorld *world, uint32_t body, void *record) {
    Damage *damage = record;
    codec_number(codec, damage->ready_tick);
    codec_number(codec, damage->fragments);
    codec_bool(codec, &damage->cracking);
    if (damage->cracking) {
        exact_blow(codec, world, body, &damage->blow);
    }
    uint32_t count = codec_count(codec, damage->fading.count);
    if (!codec_require(codec, count <= PHYSD_MAX_FADING_DENTS)) {
        return;
    }
    if (codec->input != NULL) {
        world->state.cracks_waiting |= damage->cracking;
        array_own(world, damage->fading);
        array_resize(world, damage->fading, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        codec_float_field(codec, damage->fading.items[i].dent);
        codec_number(codec, damage->fading.items[i].tick);
    }
}

// A crack that waits its turn does not outlast a change of place or shape.
static void damage_follow(PhysdWorld *world, uint32_t body, bool displaced) {
    if (displaced && world_damage(world, body)->cracking) {
        ((Damage *)part_write(world, PART_DAMAGE, body))->cracking = false;
    }
}

static void damage_forget(PhysdWorld *world, uint32_t body) {
    for (uint32_t i = 0; world->state.cracks_waiting && i < parts_count(world, PART_DAMAGE); i++) {
        uint32_t part = parts_body(world, PART_DAMAGE, i);
        if (world_damage(world, part)->cracking && world_damage(world, part)->blow.other == body) {
            ((Damage *)part_write(world, PART_DAMAGE, part))->blow.other = NONE;
        }
    }
}

static const ArrayPlace record_arrays[] = {ARRAY_PLACE(Damage, dents), ARRAY_PLACE(Damage, fading), {0}};

static const ArrayPlace scratch_arrays[] = {
    ARRAY_PLACE(DamageScratch, blows),  ARRAY_PLACE(DamageScratch, pile.corners),
    ARRAY_PLACE(DamageScratch, points), ARRAY_PLACE(DamageScratch, colliders),
    ARRAY_PLACE(DamageScratch, joints), {0},
};

const PartClass damage_class = {
    .size = sizeof(Damage),
    .arrays = record_arrays,
    .scratch_size = sizeof(DamageScratch),
    .scratch_arrays = scratch_arrays,
    .hash = damage_hash,
    .allows = body_can_break,
    .follow = damage_follow,
    .forget = damage_forget,
    .exact = damage_exact,
};

// Normalises the normal too, and clears the signs of zeros, which would reach the hash.
static bool dent_accept(PhysdDent *dent, PhysdError *error) {
    double length = point_length(point_from(dent->normal));
    if (!(length > 0.0 && length < INFINITY)) {
        return error_set(error, PHYSD_INVALID, "normal", "must be finite and not zero");
    }
    if (fabsf(vec3_length_squared(dent->normal) - 1.0f) > UNIT_TOLERANCE) {
        dent->normal = vec3_from(point_scale(point_from(dent->normal), 1.0 / length));
    }
    dent->point = vec3_add(dent->point, vec3_splat(0.0f));
    dent->normal = vec3_add(dent->normal, vec3_splat(0.0f));
    return error_check_vector(error, "point", point_from(dent->point), PHYSD_MAX_COORDINATE) &&
           error_check_range(error, "depth", dent->depth, 0.0, PHYSD_MAX_SIZE) &&
           error_check_range(error, "radius", dent->radius, 0.0, PHYSD_MAX_SIZE);
}

static bool destructible_accept(const PhysdDestructible *def, PhysdDent *dents, PhysdError *error) {
    if (!error_check_range(error, "dent_scale", def->dent_scale, 0.0, PHYSD_MAX_DENT_SCALE) ||
        !error_check_range(error, "crack_share", def->crack_share, 0.0, 1.0) ||
        !error_check_range(error, "dents", def->dent_count, 0, PHYSD_MAX_DENTS)) {
        return false;
    }
    for (uint32_t i = 0; i < def->dent_count; i++) {
        dents[i] = def->dents[i];
        if (!dent_accept(&dents[i], error)) {
            return error_at_item(error, i);
        }
    }
    return true;
}

typedef struct SetCall {
    PhysdBodyId id;
    const PhysdDestructible *def;
} SetCall;

static bool set_destructible(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const SetCall *call = arguments;
    const PhysdDestructible *def = call->def;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error)) {
        return false;
    }
    if (def == NULL) {
        part_remove(world, PART_DAMAGE, body);
        return true;
    }
    PhysdDent dents[PHYSD_MAX_DENTS];
    PhysdBodyDef body_def = physd_body_get(world, call->id);
    if (!destructible_accept(def, dents, error) || !body_can_break(world, body, &body_def, error) ||
        !world_check_room(world, sizeof(Damage) + def->dent_count * sizeof *dents, error)) {
        return false;
    }
    Damage *damage = part_write(world, PART_DAMAGE, body);
    damage = damage != NULL ? damage : part_add(world, PART_DAMAGE, body);
    damage->dent_scale = def->dent_scale + 0.0f;
    damage->crack_share = def->crack_share + 0.0f;
    damage->can_dent = def->can_dent;
    damage->can_fracture = def->can_fracture;
    damage->broken = def->broken;
    damage->cracking &= def->can_fracture && !def->broken;
    if (!def->broken) {
        memset(damage->fragments, 0, sizeof damage->fragments);
    }
    raw_array_release(&damage->dents.raw, NULL);
    for (uint32_t i = 0; i < def->dent_count; i++) {
        *array_push(world, damage->dents) = dents[i];
    }
    return true;
}

bool physd_destructible_set(PhysdWorld *world, PhysdBodyId id, const PhysdDestructible *def,
                            PhysdError *error) {
    return world_change(world, set_destructible, &(SetCall){id, def}, error);
}

bool physd_destructible_get(const PhysdWorld *world, PhysdBodyId id, PhysdDestructible *def) {
    const Damage *damage = world_damage(world, id.index);
    if (damage != NULL) {
        *def = (PhysdDestructible){.can_dent = damage->can_dent,
                                   .can_fracture = damage->can_fracture,
                                   .broken = damage->broken,
                                   .dent_scale = damage->dent_scale,
                                   .crack_share = damage->crack_share,
                                   .dents = damage->dents.items,
                                   .dent_count = damage->dents.count};
    }
    return damage != NULL;
}

PhysdDamageState physd_damage_state(const PhysdWorld *world, PhysdBodyId id) {
    const Damage *damage = world_damage(world, id.index);
    const Compound *compound = world_body_compound(world, id.index);
    PhysdDamageState state = {.crack_energy = INFINITY};
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        if (!piece->trigger) {
            state.crack_energy = float_min(state.crack_energy, (float)piece_crack_energy(compound, piece));
        }
    }
    for (int i = 0; i < 2; i++) {
        state.fragments[i] =
            physd_body_exists(world, damage->fragments[i]) ? damage->fragments[i] : (PhysdBodyId){0};
    }
    for (uint32_t i = 0; i < damage->fading.count; i++) {
        state.fading_count +=
            dent_as_faded(world, &damage->fading.items[i], &state.fading[state.fading_count]);
    }
    return state;
}
