// As with bodies, the bytes are trusted for numbers alone, and joints are added by the code that always does.
#include "physics/joints/exact.h"

#include "physics/joints/bonds.h"
#include "physics/joints/movers.h"

static void exact_load(Codec *codec, JointLoad *load) {
    codec_doubles(codec, load->positions, sizeof load->positions);
    codec_float_field(codec, load->force);
    codec_float_field(codec, load->torque);
    codec_float_field(codec, load->locked_force);
    codec_float_field(codec, load->locked_torque);
    codec_float_field(codec, load->drift);
    codec_float_field(codec, load->swing_axis);
    codec_float_field(codec, load->motor_forces);
    codec_float_field(codec, load->efforts);
    codec_float_field(codec, load->reopened);
    codec_float_field(codec, load->hertz);
}

static bool is_used(const PhysdWorld *world, uint32_t joint) {
    return joint_edges(world, joint)->bodies[0] != NONE;
}

// The same in both directions.
static void exact_movers(Codec *codec, const PhysdWorld *world) {
    for (uint32_t body = 0; body < world->state.bodies.count; body++) {
        EACH_MOVER(world, body, mover) {
            codec_float_field(codec, world_mover(world, mover)->force);
        }
    }
}

void joints_export(Codec *codec, const PhysdWorld *world) {
    const State *state = &world->state;
    uint64_t generated = state->joint_names.generated;
    codec_count(codec, state->joints.count);
    for (uint32_t i = 0; i < state->joints.count; i++) {
        codec_number(codec, state->joints.items[i].generation);
    }
    codec_count(codec, state->spare_joints.count);
    for (uint32_t i = 0; i < state->spare_joints.count; i++) {
        codec_number(codec, state->spare_joints.items[i]);
    }
    codec_number(codec, generated);
    for (uint32_t i = 0; i < state->joints.count; i++) {
        if (is_used(world, i)) {
            exact_load(codec, &joint_bond(world, i)->load);
        }
    }
    exact_movers(codec, world);
}

// Leaves every slot free, and in the order that makes joints added now land where the exporter had them.
static bool read_slots(PhysdWorld *world, Codec *codec, uint32_t joint_count) {
    State *state = &world->state;
    uint32_t slot_count = codec_count(codec, 0);
    bool *listed = (bool *)array_resize(world, world->scratch.bytes, 0);
    for (uint32_t i = 0; i < slot_count && codec_require(codec, i < PHYSD_MAX_JOINTS); i++) {
        joints_make_slots(world, i + 1);
        listed = (bool *)array_resize(world, world->scratch.bytes, (i + 1) * sizeof(bool));
        listed[i] = false;
        codec_number(codec, state->joints.items[i].generation);
        codec_require(codec, state->joints.items[i].generation > 0);
    }
    uint32_t spare_count = codec_count(codec, 0);
    codec_require(codec, (uint64_t)spare_count + joint_count == slot_count);
    for (uint32_t i = 0; i < spare_count && !codec->failed; i++) {
        uint32_t spare = 0;
        codec_number(codec, spare);
        if (codec_require(codec, spare < slot_count && !listed[spare])) {
            listed[spare] = true;
            *array_push(world, state->spare_joints) = spare;
        }
    }
    for (uint32_t i = state->joints.count; i-- > 0;) {
        if (!listed[i]) {
            state->joints.items[i].generation--;
            *array_push(world, state->spare_joints) = i;
        }
    }
    return !codec->failed;
}

static bool add_rebuilt(PhysdWorld *world, const PhysdWorld *rebuilt, const PhysdBodyId *ids,
                        PhysdError *error) {
    uint32_t count = rebuilt->state.joints.count;
    PhysdJointDef *defs =
        (PhysdJointDef *)array_resize(world, world->scratch.bytes, count * sizeof(PhysdJointDef));
    for (uint32_t i = 0; i < count; i++) {
        defs[i] = physd_joint_get(rebuilt, physd_joint_from(rebuilt, i));
        defs[i].a = ids[defs[i].a.index];
        defs[i].b = defs[i].b.generation != 0 ? ids[defs[i].b.index] : defs[i].b;
    }
    for (uint32_t body = 0; body < rebuilt->state.bodies.count; body++) {
        PhysdMover movers[PHYSD_MAX_MOVERS];
        uint32_t mover_count = physd_body_movers(rebuilt, world_body_id(rebuilt, body), movers);
        movers_replace(world, ids[body].index, movers, mover_count);
    }
    return joints_add(world, defs, count, NULL, error);
}

bool joints_import(PhysdWorld *world, Codec *codec, const PhysdWorld *rebuilt, const PhysdBodyId *ids,
                   PhysdError *error) {
    State *state = &world->state;
    if (!codec_require(codec, rebuilt->state.spare_joints.count == 0) ||
        !read_slots(world, codec, rebuilt->state.joints.count)) {
        return true;
    }
    if (!add_rebuilt(world, rebuilt, ids, error)) {
        return false;
    }
    codec_number(codec, state->joint_names.generated);
    for (uint32_t i = 0; i < state->joints.count && !codec->failed; i++) {
        if (is_used(world, i)) {
            state->resting_hash -= joint_hash(world, i);
            exact_load(codec, &joint_bond(world, i)->load);
            state->resting_hash += joint_hash(world, i);
        }
    }
    exact_movers(codec, world);
    return true;
}
