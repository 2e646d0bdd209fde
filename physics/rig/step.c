// One step of one rig: what its parts are given, and what becomes of the bones that they move.
#include "physics/liquid/sample.h"
#include "physics/rig/rig.h"

#include <string.h>

#define EARTH_GRAVITY 9.81f // m/s^2

// Of every part, in kg/m^3: a little under water's, so that hair drifts up.
#define PART_DENSITY 900.0f

// Liquid lifts a part by at most this many times its weight, so that lava is heavy rather than violent.
#define MOST_BUOYANCY 1.5f

// A particle is wholly in a liquid this far below its surface, in m. Floating needs the ramp to settle.
#define WETTING_DEPTH 0.05f

// Flesh feels its own rig out to this distance from the viewpoint, in m.
#define MIDDLE_RANGE 12.0

// Ticks that are slower than this, in Hz, are split.
#define SUBSTEP_RATE 60.0

// Past this, in m, a bone has run away, and the parts start again.
#define RUNAWAY_REACH 1e7f

// By quality.
static const double most_substeps[] = {3.0, 5.0, 8.0};
static const float efforts[] = {0.5f, 1.0f, 1.5f};

void *rig_scratch(const RigStep *step, size_t bytes) {
    RigScratch *scratch = part_scratch(step->world, PART_RIG);
    scratch->bytes.count = 0;
    return array_resize(step->world, scratch->bytes, bytes + 1);
}

Medium rig_medium(const RigStep *step, Vec3 position, float gravity, float drag, float inertia) {
    Vec3 weight = vec3_scale(step->gravity, gravity);
    Medium medium = {vec3_add_scaled(weight, vec3_add_scaled(step->wind, step->velocity, -inertia), drag),
                     drag};
    LiquidSample liquid;
    if (!step->wet || !liquid_at(step->world, point_offset(step->origin, position), &liquid)) {
        return medium;
    }
    float heaviness = liquid.density / PART_DENSITY;
    float rate = liquid.drag * heaviness;
    Vec3 sinking = vec3_scale(weight, 1.0f - float_min(heaviness, MOST_BUOYANCY));
    Vec3 push = vec3_add_scaled(sinking, vec3_add_scaled(liquid.velocity, step->velocity, -inertia), rate);
    float wet = float_min(liquid.depth / WETTING_DEPTH, 1.0f);
    return (Medium){vec3_between(medium.push, push, wet), drag + (rate - drag) * wet};
}

void rig_bone_place(const RigStep *step, uint32_t bone, Frame frame) {
    step->frames[bone] = frame;
    step->placed[bone] = true;
}

// The stretch of the model's order that a part which moves bones can change.
static void part_span(const RigStep *step, uint32_t *first, uint32_t *end) {
    const RigBone *root = &step->model->bones[step->part->bones[0]];
    bool whole = step->part->def->kind == PHYSD_RIG_RAGDOLL;
    *first = whole ? 0 : root->first;
    *end = whole ? step->model->def.bone_count : root->end;
}

// A part starts from its bones as animated, or as the ragdoll has just left them. The ragdoll starts from the
// bare animation.
static void release_bones(const RigStep *step, Quat rotation) {
    Rig *rig = step->rig;
    bool whole = step->part->def->kind == PHYSD_RIG_RAGDOLL;
    bool loose = !whole && rig->model->ragdoll != NONE && rig->parts.items[rig->model->ragdoll].active;
    for (uint32_t i = 0; i < (whole ? rig->bones.count : step->part->bone_count); i++) {
        uint32_t bone = whole ? i : step->part->bones[i];
        if (!loose || !rig->model->bones[bone].in_ragdoll) {
            rig->bones.items[bone].offset = FRAME_IDENTITY;
        }
    }
    uint32_t first, end;
    part_span(step, &first, &end);
    rig_show_some(rig, rotation, first, end);
}

static void keep_bones(const RigStep *step, Quat rotation) {
    Rig *rig = step->rig;
    uint32_t place, end;
    for (part_span(step, &place, &end); place < end; place++) {
        uint32_t bone = rig->model->order[place];
        if (step->placed[bone]) {
            rig_bone_offset_to(rig, rotation, bone, step->frames[bone]);
            step->placed[bone] = false;
        }
        rig_show_some(rig, rotation, place, place + 1);
    }
}

// Sets the step's `part`, `weight` and `layers`. False if the part is left out.
static bool choose_part(RigStep *step, uint32_t index, double distance) {
    const PhysdRigSettings *settings = &step->world->state.settings.rigs;
    const PhysdRigPart *def = &step->model->def.parts[index];
    step->part = &step->model->parts[index];
    step->weight = def->weight * step->rig->parts.items[index].weight;
    step->layers = def->collides_with & settings->layers;
    if (def->kind == PHYSD_RIG_RAGDOLL) {
        step->weight *= ragdoll_share(&step->rig->status);
    } else if (def->kind == PHYSD_RIG_FLESH) {
        step->layers &= distance <= NEAR_RANGE     ? PHYSD_ALL_LAYERS
                        : distance <= MIDDLE_RANGE ? 1U << PHYSD_LAYER_BODY
                                                   : 0;
        return step->weight > 0.0f && settings->flesh && distance <= rig_range(settings, true);
    }
    return step->weight > 0.0f && (def->kind != PHYSD_RIG_CLOTH || settings->cloth);
}

static void step_part(RigStep *step, uint32_t index, Quat rotation, double distance) {
    Rig *rig = step->rig;
    PartStatus *status = &rig->parts.items[index];
    if (!choose_part(step, index, distance)) {
        if (status->active) {
            rig_part_stop(rig, index);
            rig_show(rig, rotation);
            rig_stir(rig);
        }
        return;
    }
    bool moves_bones = rig_part_stage(step->part) != STAGE_MESHES;
    rig_part_start(rig, index);
    if (moves_bones) {
        release_bones(step, rotation);
    }
    status->result = rig_kinds[step->part->def->kind]->step(step, rig_part_state(rig, step->part));
    if (moves_bones) {
        keep_bones(step, rotation);
    }
}

static double step_seconds(const PhysdWorld *world, const Rig *rig) {
    return (rig->status.waited + 1) / world->state.settings.tick_rate;
}

static Vec3 step_velocity(const PhysdWorld *world, const Rig *rig, const Pose *pose) {
    Point travel = point_sub(pose->position, rig->status.seen.position);
    return vec3_from(point_scale(travel, 1.0 / step_seconds(world, rig)));
}

static RigStep begin_stage(PhysdWorld *world, Rig *rig, const Pose *pose) {
    const PhysdSettings *settings = &world->state.settings;
    const RigStatus *status = &rig->status;
    RigScratch *scratch = part_scratch(world, PART_RIG);
    Vec3 velocity = step_velocity(world, rig, pose);
    double substeps =
        double_min(ceil(SUBSTEP_RATE / settings->tick_rate), most_substeps[settings->rigs.quality]);
    return (RigStep){
        .world = world,
        .rig = rig,
        .model = rig->model,
        .controls = &rig->controls,
        .seconds = (float)step_seconds(world, rig),
        .substeps = (uint32_t)substeps,
        .effort = efforts[settings->rigs.quality],
        .origin = pose->position,
        .velocity = velocity,
        .jolt = vec3_sub(velocity, status->velocity),
        .turn = quat_mul(pose->rotation, quat_conjugate(status->seen.rotation)),
        .gravity = vec3_scale(settings->gravity, 1.0f / EARTH_GRAVITY),
        .wind = vec3_add(settings->wind, rig->controls.wind),
        .frames = rig->shown.items,
        .before = rig->before.items,
        .placed = memset(array_resize(world, scratch->placed, rig->bones.count), 0, rig->bones.count),
        .wet = settings->rigs.liquids && liquids_near(world, bounds_at(status->bounds, pose->position))};
}

static void check_bones(Rig *rig, Quat rotation) {
    bool sound = true;
    for (uint32_t bone = 0; bone < rig->shown.count; bone++) {
        Frame frame = rig->shown.items[bone];
        sound &= vec3_within(frame.position, RUNAWAY_REACH) && vec3_within(quat_vector(frame.rotation), 2.0f);
    }
    if (!sound) {
        rig_restart(rig, rotation);
        memset(rig->states.items, 0, rig->states.count * sizeof(uint32_t));
    }
    rig_bound(rig);
}

void rig_step_stage(PhysdWorld *world, uint32_t body, RigStage stage) {
    const uint32_t *starts = world_rig(world, body)->model->stage_starts;
    if (starts[stage] == starts[stage + 1]) {
        return;
    }
    Rig *rig = rig_write(world, body);
    const Pose *pose = world_body_pose(world, body);
    RigStep step = begin_stage(world, rig, pose);
    step.body = body;
    double distance = rig_distance(world, body);
    for (uint32_t i = starts[stage]; i < starts[stage + 1]; i++) {
        step_part(&step, rig->model->sequence[i], pose->rotation, distance);
    }
    if (stage != STAGE_MESHES) {
        check_bones(rig, pose->rotation);
    }
}

void rig_step_end(PhysdWorld *world, uint32_t body) {
    Rig *rig = rig_write(world, body);
    RigStatus *status = &rig->status;
    const Pose *pose = world_body_pose(world, body);
    bool moving = false;
    for (uint32_t i = 0; i < rig->parts.count; i++) {
        moving |= (rig->parts.items[i].result & PART_MOVING) != 0;
    }
    status->steps++;
    status->still = status->still_seconds > 0.0f && !moving;
    status->velocity = step_velocity(world, rig, pose);
    status->seen = *pose;
    status->still_seconds += (float)step_seconds(world, rig);
    if (moving) {
        rig_stir(rig);
    }
}
