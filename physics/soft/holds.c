// Making and releasing pins and attachments.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/sleep.h"
#include "physics/soft/softs.h"

#include <stdio.h>
#include <string.h>

Point soft_hold_center(const PhysdWorld *world, const Soft *soft, uint32_t *tie) {
    uint32_t first = *tie;
    Point sum = {0};
    for (; *tie < soft->ties.count && soft->ties.items[*tie].hold == soft->ties.items[first].hold; ++*tie) {
        sum = point_offset(sum, soft->particles.items[soft->ties.items[*tie].particle].position);
    }
    return point_add_scaled(world_body_pose(world, soft->body)->position, sum, 1.0 / (*tie - first));
}

void hold_tie(PhysdWorld *world, Soft *soft, uint32_t index, const Vec3 *anchors) {
    SoftHold *hold = &soft->holds.items[index];
    const IndexArray *selected = &world->scratch.soft.items;
    hold->seen = *world_body_pose(world, hold_is_pin(hold) ? soft->body : hold->def.body.index);
    for (uint32_t i = 0; i < selected->count; i++) {
        Point at = point_offset(world_body_pose(world, soft->body)->position,
                                soft->particles.items[selected->items[i]].position);
        *array_push(world, soft->ties) =
            (SoftTie){index, selected->items[i],
                      anchors != NULL ? anchors[i] : vec3_from(pose_unapply(hold->seen, at))};
    }
}

static bool has_pin(const Soft *soft, const char *name) {
    for (uint32_t i = 0; i < soft->holds.count; i++) {
        if (strcmp(soft->holds.items[i].def.name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_target(const PhysdWorld *world, uint32_t body, Point target, PhysdError *error) {
    double distance = point_length(point_sub(target, world_body_pose(world, body)->position));
    return error_check_vector(error, "target", target, PHYSD_MAX_COORDINATE) &&
           (distance <= PHYSD_MAX_SOFT_SIZE ||
            error_set(error, PHYSD_INVALID, "target", "must be within %g m of the body, and is %g m away",
                      PHYSD_MAX_SOFT_SIZE, distance));
}

static bool check_pin(const PhysdWorld *world, const Soft *soft, const PhysdSoftHold *pin,
                      PhysdError *error) {
    if (memchr(pin->name, 0, sizeof pin->name) == NULL) {
        return error_set(error, PHYSD_INVALID, "name", "may have at most %d bytes", PHYSD_MAX_PIN_NAME_BYTES);
    }
    if (pin->name[0] != 0 && has_pin(soft, pin->name)) {
        return error_set(error, PHYSD_DUPLICATE, "name", "the body already has a pin named \"%s\"",
                         pin->name);
    }
    return !pin->has_target || check_target(world, soft->body, pin->target, error);
}

static bool check_attachment(const PhysdWorld *world, const PhysdSoftHold *hold, PhysdError *error) {
    if (!body_check_id(world, hold->body, error)) {
        return false;
    }
    if (world_soft(world, hold->body.index) != NULL) {
        return error_set(error, PHYSD_INVALID, "target",
                         "\"%s\" is soft; a joint holds two soft bodies together",
                         physd_body_name(world, hold->body));
    }
    return (hold->name[0] == 0 && !hold->has_target) ||
           error_set(error, PHYSD_INVALID, "name", "an attachment has no name and no target position");
}

static bool check_anchors(const SoftHold *hold, uint32_t particles, PhysdError *error) {
    uint32_t count = hold->def.anchor_count;
    if (count > 0 && (count != particles || hold_is_pin(hold))) {
        return error_set(error, PHYSD_INVALID, "anchors",
                         "must have one point for each of an attachment's %u particles, got %u", particles,
                         count);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!error_check_vector(error, "anchors", point_from(hold->def.anchors[i]), PHYSD_MAX_COORDINATE)) {
            return false;
        }
    }
    return true;
}

typedef struct HoldCall {
    PhysdBodyId id;
    uint32_t index;
    const PhysdSoftHold *hold;
    const Point *target;
} HoldCall;

static bool add_hold(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const HoldCall *call = arguments;
    SoftHold hold = {.def = *call->hold};
    if (!physd_region_check(world, call->id, &hold.def.region, error)) {
        return false;
    }
    Soft *soft = world_soft(world, call->id.index);
    if (!(hold_is_pin(&hold) ? check_pin(world, soft, &hold.def, error)
                             : check_attachment(world, &hold.def, error))) {
        return false;
    }
    if (soft->holds.count >= PHYSD_MAX_SOFT_HOLDS) {
        return error_set(error, PHYSD_LIMIT, "", "a soft body has at most %d pins and attachments",
                         PHYSD_MAX_SOFT_HOLDS);
    }
    uint32_t selected = physd_soft_select(world, call->id, &hold.def.region, NULL, 0);
    if (selected == 0) {
        return error_set(error, PHYSD_INVALID, "region", "holds none of the body's particles%s",
                         hold.def.region.in_world ? ""
                                                  : "; its unit box runs from -0.5 to 0.5 along each axis");
    }
    if (!check_anchors(&hold, selected, error) ||
        !world_check_room(world, selected * (sizeof(SoftTie) + sizeof(SoftKnot)), error)) {
        return false;
    }
    bool unnamed = hold_is_pin(&hold) && hold.def.name[0] == 0;
    for (uint32_t number = 1; unnamed; number++) {
        (void)snprintf(hold.def.name, sizeof hold.def.name, "pin%u", number);
        unnamed = has_pin(soft, hold.def.name);
    }
    hold.def.target = hold.def.has_target ? hold.def.target : (Point){0};
    hold.def.region.particles = (PhysdParticleList){0}; // state holds no pointers
    hold.def.anchors = NULL;
    hold.def.anchor_count = 0;
    *array_push(world, soft_own(world, call->id.index)->holds) = hold;
    soft_select(world, soft, &call->hold->region);
    hold_tie(world, soft, soft->holds.count - 1, call->hold->anchor_count > 0 ? call->hold->anchors : NULL);
    soft_note_edit(world, soft);
    return true;
}

bool physd_soft_hold(PhysdWorld *world, PhysdBodyId id, const PhysdSoftHold *hold, PhysdError *error) {
    return world_change(world, add_hold, &(HoldCall){.id = id, .hold = hold}, error);
}

// What hung from an attachment may be asleep in an island of its own.
static void wake_target(PhysdWorld *world, const SoftHold *hold) {
    if (hold_is_attached(world, hold) && world_body(world, hold->def.body.index)->type == PHYSD_DYNAMIC) {
        motion_wake(world, world_body(world, hold->def.body.index)->motion);
    }
}

void holds_wake_targets(PhysdWorld *world, const Soft *soft) {
    for (uint32_t i = 0; i < soft->holds.count; i++) {
        wake_target(world, &soft->holds.items[i]);
    }
}

static void hold_remove(PhysdWorld *world, uint32_t body, uint32_t index) {
    Soft *soft = soft_own(world, body);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < soft->ties.count; i++) {
        SoftTie tie = soft->ties.items[i];
        if (tie.hold != index) {
            tie.hold -= tie.hold > index;
            soft->ties.items[kept++] = tie;
        }
    }
    soft->ties.count = kept;
    SoftHold *hold = &soft->holds.items[index];
    memmove(hold, hold + 1, (--soft->holds.count - index) * sizeof *hold);
    soft_note_edit(world, soft);
}

static bool check_hold(const PhysdWorld *world, const HoldCall *call, PhysdError *error) {
    return soft_check_id(world, call->id, error) &&
           (call->index < world_soft(world, call->id.index)->holds.count ||
            error_set(error, PHYSD_NOT_FOUND, "", "the body has no hold number %u", call->index));
}

static bool release(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const HoldCall *call = arguments;
    if (!check_hold(world, call, error)) {
        return false;
    }
    wake_target(world, &world_soft(world, call->id.index)->holds.items[call->index]);
    hold_remove(world, call->id.index, call->index);
    return true;
}

bool physd_soft_release(PhysdWorld *world, PhysdBodyId id, uint32_t hold, PhysdError *error) {
    return world_change(world, release, &(HoldCall){.id = id, .index = hold}, error);
}

static bool aim(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const HoldCall *call = arguments;
    if (!check_hold(world, call, error) ||
        (call->target != NULL && !check_target(world, call->id.index, *call->target, error))) {
        return false;
    }
    Soft *soft = world_soft(world, call->id.index);
    if (!hold_is_pin(&soft->holds.items[call->index])) {
        return error_set(error, PHYSD_INVALID, "target",
                         "only a pin has one; an attachment follows its body");
    }
    soft_own_moving(world, soft);
    PhysdSoftHold *pin = &soft->holds.items[call->index].def;
    pin->has_target = call->target != NULL;
    pin->target = call->target != NULL ? *call->target : (Point){0};
    soft_note_edit(world, soft);
    return true;
}

bool physd_soft_aim(PhysdWorld *world, PhysdBodyId id, uint32_t hold, const PhysdPoint *target,
                    PhysdError *error) {
    return world_change(world, aim, &(HoldCall){.id = id, .index = hold, .target = target}, error);
}

void holds_forget(PhysdWorld *world, uint32_t body) {
    for (uint32_t i = 0; i < world->state.softs.count; i++) {
        const Soft *soft = &world->state.softs.items[i];
        for (uint32_t hold = soft->holds.count; hold-- > 0;) {
            if (!hold_is_pin(&soft->holds.items[hold]) && soft->holds.items[hold].def.body.index == body) {
                hold_remove(world, soft->body, hold);
            }
        }
    }
}
