// Flesh as a kind of part: its presets, the order of its step, and its rest.
#include "physics/rig/flesh.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

const char *const physd_flesh_presets[] = {"pouch", "seat",       "belly",      "thigh",
                                           "jelly", "flesh_soft", "flesh_firm", NULL};

// What the presets differ in.
typedef struct Look {
    float frequency, damping, reach, meat, rigid, hold, sag, rise;
} Look;

static const Look looks[] = {
    {2.2f, 0.22f, 0.6f, 0.5f, 0.7f, 0.6f, 0.004f, 0.012f},
    {3.2f, 0.30f, 0.3f, 0.5f, 0.4f, 0.7f, 0.002f, 0.008f},
    {2.0f, 0.28f, 0.5f, 0.5f, 0.3f, 0.5f, 0.005f, 0.010f},
    {3.8f, 0.32f, 0.2f, 0.5f, 0.1f, 0.3f, 0.001f, 0.005f},
    {2.5f, 0.08f, 1.0f, 0.1f, 0.2f, 0.0f, 0.002f, 0.000f},
    {1.7f, 0.18f, 0.8f, 0.5f, 0.5f, 0.4f, 0.006f, 0.010f},
    {4.5f, 0.35f, 0.3f, 0.5f, 0.5f, 0.6f, 0.001f, 0.005f},
};

static void flesh_preset(PhysdRigPart *def, uint32_t preset) {
    static const char *const presses[] = {"arm*", "lowerArm*", "forearm*", "hand*", "steve*"};
    Look look = looks[preset < sizeof looks / sizeof *looks ? preset : 0];
    def->collides_with = PHYSD_ALL_LAYERS & ~RIG_LAYER(LIMB);
    def->presses = (PhysdNames){presses, sizeof presses / sizeof *presses};
    def->flesh = (PhysdFlesh){.frequency = look.frequency,
                              .softness = 1.0f,
                              .firmness = 1.0f,
                              .meat = look.meat,
                              .limit = 0.15625f,
                              .reach = look.reach,
                              .anchor_from = 0.6f,
                              .anchor_full = 1.0f,
                              .anchor_hold = look.hold,
                              .anchor_depth = {0.05f, 0.7f},
                              .lump_damping = look.damping,
                              .lump_inertia = 1.0f,
                              .lump_share = 0.7f,
                              .lump_side = 1.3f,
                              .lump_stiffen = 0.5f,
                              .node_damping = look.damping,
                              .node_shape = 0.3f,
                              .node_link = 0.5f,
                              .node_gravity = look.sag,
                              .squeeze_in = 0.7f,
                              .squeeze_out = 0.2f,
                              .squeeze_k = 0.3f,
                              .squeeze_rim = 1.0f,
                              .volume = 1.0f,
                              .bulge = 1.0f,
                              .rigid = look.rigid,
                              .turn = 1.0f,
                              .step_rise = look.rise,
                              .step_sway = 0.5f * look.rise,
                              .dressed_stiff = 1.5f,
                              .dressed_limit = 0.5f,
                              .dressed_couple = 0.6f};
}

static void flesh_start(const RigStep *step, void *block) {
    const Flesh *flesh = step->part->data;
    FleshState *state = block;
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        state->lobes[i].frame = step->frames[flesh->lobes[i].bone];
    }
}

static void flesh_kick(const RigPart *part, void *block, uint32_t bone, Vec3 velocity) {
    const Flesh *flesh = part->data;
    FleshState *state = block;
    state->still = 0.0f;
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        LobeState *lobe = &state->lobes[i];
        if (bone == NONE || bone == flesh->lobes[i].bone) {
            lobe->lump_velocity =
                vec3_add(lobe->lump_velocity, quat_unrotate(lobe->frame.rotation, velocity));
        }
    }
}

static RigShapes flesh_surroundings(const RigStep *step) {
    const Flesh *flesh = step->part->data;
    Bounds bounds = BOUNDS_EMPTY;
    for (const Lobe *lobe = flesh->lobes; lobe < flesh->lobes + flesh->lobe_count; lobe++) {
        Vec3 center = frame_apply(step->frames[lobe->bone], lobe->center);
        bounds = bounds_union(bounds, bounds_grow((Bounds){center, center}, FLESH_REACH * lobe->outer));
    }
    return rig_shapes_near(step, bounds);
}

#define STAMP(value) (stamp = XXH3_64bits_withSeed(&(value), sizeof(value), stamp))

// Whether anything that a step depends on differs from the last time.
static bool flesh_is_disturbed(const RigStep *step, const RigShapes *shapes, FleshState *state) {
    const Flesh *flesh = step->part->data;
    uint64_t stamp = step->model->hash + step->layers;
    STAMP(*step->controls);
    STAMP(step->velocity);
    for (const Lobe *lobe = flesh->lobes; lobe < flesh->lobes + flesh->lobe_count; lobe++) {
        Medium medium =
            rig_medium(step, frame_apply(step->frames[lobe->bone], lobe->center), 1.0f, 0.0f, 1.0f);
        STAMP(step->frames[lobe->bone]);
        STAMP(medium);
    }
    for (const RigShape *shape = shapes->items; shape < shapes->items + shapes->count; shape++) {
        STAMP(shape->pose);
        STAMP(shape->bounds);
    }
    float halves[2] = {(float)(stamp >> 40), (float)(stamp & 0xffffff)};
    bool same = halves[0] == state->stamp[0] && halves[1] == state->stamp[1];
    memcpy(state->stamp, halves, sizeof halves);
    return !same;
}

static uint32_t lobes_step(const RigStep *step, const RigShapes *shapes, FleshState *state) {
    const Flesh *flesh = step->part->data;
    const PhysdFlesh *def = &step->part->def->flesh;
    const PhysdRigControls *controls = step->controls;
    float firmness = def->firmness * controls->firmness * (controls->dressed ? def->dressed_stiff : 1.0f);
    LobeWork *works = rig_scratch(step, flesh->lobe_count * sizeof *works);
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        LobeWork *work = &works[i];
        Frame frame = step->frames[flesh->lobes[i].bone];
        *work = (LobeWork){step,
                           def,
                           flesh,
                           &flesh->lobes[i],
                           &state->lobes[i],
                           .frequency = def->frequency * firmness /
                                        sqrtf(float_max(def->softness * controls->softness, 1e-4f)),
                           .space = {frame_apply(frame, flesh->lobes[i].center), frame.rotation}};
        lobe_swing(work);
    }
    for (LobeWork *work = works; flesh->lobe_count > 1 && work < works + flesh->lobe_count; work++) {
        lobe_squeeze(work, &works[work->lobe->partner]);
        if (controls->dressed) {
            lobes_couple(work, &works[work->lobe->partner]);
        }
    }
    uint32_t flags = 0;
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        flags |= lobe_press(&works[i], shapes);
    }
    return flags;
}

static uint32_t flesh_step(RigStep *step, void *block) {
    FleshState *state = block;
    RigShapes shapes = flesh_surroundings(step);
    if (flesh_is_disturbed(step, &shapes, state)) {
        state->still = 0.0f;
    }
    if (state->still < FLESH_REST_SECONDS) {
        uint32_t flags = lobes_step(step, &shapes, state);
        state->flags = (float)flags;
        state->still = (flags & PART_MOVING) != 0 ? 0.0f : state->still + step->seconds;
    }
    return (uint32_t)float_clamp(state->flags, 0.0f, PART_MOVING | PART_TOUCHING | PART_TRAPPED);
}

const RigKind flesh_kind = {.preset = flesh_preset,
                            .feels_geometry = true,
                            .build = flesh_build,
                            .start = flesh_start,
                            .step = flesh_step,
                            .kick = flesh_kick};
