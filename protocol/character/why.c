// Why a character is still, and the call that would get it going.
#include "protocol/character/format.h"
#include "protocol/tools/fix.h"

#include <math.h>

#define DEGREES 57.29577951308232
#define WALK_SPEED 1.45f // m/s
#define FIX_MARGIN 1.02f // a raised limit clears what it was raised for by this factor

typedef struct Case {
    JsonWriter *json;
    const World *world;
    const char *name, *other;
    const PhysdCharacterDef *def;
    PhysdCharacterState state;
} Case;

// Leaves the character's fields open.
static void begin_fix(const Case *subject) {
    fix_begin(subject->json, "fix", subject->world, "body_set", subject->name);
    json_begin_object(subject->json, "character");
}

static void end_fix(const Case *subject) {
    json_end_object(subject->json);
    fix_end(subject->json);
}

static void fix_by_raising(const Case *subject, const char *field, double most) {
    float value = subject->state.excess * FIX_MARGIN;
    if (value > most) {
        json_null(subject->json, "fix");
        return;
    }
    begin_fix(subject);
    json_float(subject->json, field, value);
    end_fix(subject);
}

static void explain_hindrance(const Case *subject) {
    JsonWriter *json = subject->json;
    const PhysdCharacterDef *def = subject->def;
    float excess = subject->state.excess;
    switch (subject->state.hindrance) {
    case PHYSD_HINDRANCE_TOO_STEEP:
        json_format(json, "detail", "\"%s\" is too steep: %.3g degrees, and its slope_limit is %.3g degrees",
                    subject->other, excess * DEGREES, def->slope_limit * DEGREES);
        fix_by_raising(subject, "slope_limit", PHYSD_MAX_CHARACTER_SLOPE);
        return;
    case PHYSD_HINDRANCE_TOO_HIGH:
        json_format(json, "detail",
                    "it is blocked by \"%s\", whose top is %.3g m up, and its step_height is %g m",
                    subject->other, excess, def->step_height);
        if (def->climb) {
            fix_by_raising(subject, "step_height", 0.5 * subject->state.height);
        } else {
            fix_write(json, subject->world, "body_set", subject->name, "character", "{\"climb\":true}");
        }
        return;
    case PHYSD_HINDRANCE_TOO_HEAVY:
        json_format(json, "detail", "it is blocked by \"%s\", of %.3g kg, and its push_mass is %g kg",
                    subject->other, excess, def->push_mass);
        fix_by_raising(subject, "push_mass", PHYSD_MAX_MASS);
        return;
    case PHYSD_HINDRANCE_NO_ROOM:
        json_format(json, "detail", "it does not fit on the ledge of \"%s\", or on the way there",
                    subject->other);
        break;
    case PHYSD_HINDRANCE_LEDGE_END:
        json_format(json, "detail",
                    "it hangs at the end of the ledge of \"%s\"; a jump crosses a gap in reach",
                    subject->other);
        break;
    default:
        json_format(json, "detail",
                    subject->state.mode == PHYSD_CHARACTER_WEDGED
                        ? "it is wedged in \"%s\", with no free space nearby; set its position"
                        : "it is blocked by \"%s\", which its move leads into",
                    subject->other);
    }
    json_null(json, "fix");
}

// The way that it faces: its rotation applied to -Z.
static void fix_by_walking(const Case *subject, PhysdQuat q) {
    begin_fix(subject);
    json_vec3(subject->json, "move",
              (PhysdVec3){0 - 2 * WALK_SPEED * (q.x * q.z + q.w * q.y),
                          2 * WALK_SPEED * (q.w * q.x - q.y * q.z),
                          WALK_SPEED * (2 * (q.x * q.x + q.y * q.y) - 1)});
    end_fix(subject);
}

void character_explain(JsonWriter *json, const World *world, PhysdBodyId id) {
    const PhysdWorld *physics = world->physics;
    PhysdBodyDef body = physd_body_get(physics, id);
    Case subject = {
        json, world, body.name, NULL, physd_character_get(physics, id), physd_character_state(physics, id)};
    const PhysdCharacterState *state = &subject.state;
    PhysdBodyId other = state->blocker.generation ? state->blocker : state->support;
    subject.other = other.generation ? physd_body_name(physics, other) : "nothing";
    PhysdVec3 move = subject.def->move;
    double rise =
        fabs((double)move.x * state->up.x + (double)move.y * state->up.y + (double)move.z * state->up.z);
    double speed = sqrt((double)move.x * move.x + (double)move.y * move.y + (double)move.z * move.z);
    if (state->mode == PHYSD_CHARACTER_SEATED) {
        json_format(json, "detail", "it is seated on \"%s\", which is still", subject.other);
        fix_write(json, world, "body_set", body.name, "character", "{\"seat\":null}");
    } else if (state->pending) {
        json_string(json, "detail", "it has been added, changed or woken since the last tick");
        fix_write(json, world, "sim_step", NULL, "ticks", "1");
    } else if (state->hindrance != PHYSD_HINDRANCE_NONE) {
        explain_hindrance(&subject);
    } else if (state->mode == PHYSD_CHARACTER_HANGING) {
        json_format(json, "detail", "it hangs from \"%s\"; a move toward it or a jump mantles",
                    subject.other);
        fix_write(json, world, "body_set", body.name, "character", "{\"jump\":true}");
    } else if (speed == 0 || (state->grounded && rise >= 0.999 * speed)) {
        const char *quote = other.generation ? "\"" : "";
        json_format(json, "detail", "it is a character that stands on %s%s%s, and %s", quote, subject.other,
                    quote,
                    speed == 0 ? "has no move" : "its move is straight up or down, which only a jump can do");
        fix_by_walking(&subject, body.rotation);
    } else {
        json_format(json, "detail", "its move of %.3g m/s is too slow to count, or \"%s\" cancels it", speed,
                    subject.other);
        json_null(json, "fix");
    }
}
