// Comparing motion.
#include "protocol/replay/comparison.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef enum Side { SIDE_EXPECTED, SIDE_ACTUAL } Side;

typedef struct Pair {
    const char *name;
    bool present[2];
    BodyMotion motion[2];
    bool touched;
    const Field *field; // the first that disagrees; NULL if the body is on one side only
    double distance;    // how far that puts the body from where it should be, m
} Pair;

enum { POSITION, ROTATION, VELOCITY, ANGULAR_VELOCITY, SLEEPING };

static const Field motion_fields[] = {
    [POSITION] = {"position", &type_point, AT(BodyMotion, position)},
    [ROTATION] = {"rotation", &type_quat, AT(BodyMotion, rotation)},
    [VELOCITY] = {"velocity", &type_vec3, AT(BodyMotion, velocity)},
    [ANGULAR_VELOCITY] = {"angular_velocity", &type_vec3, AT(BodyMotion, angular_velocity)},
    [SLEEPING] = {"sleeping", &type_bool, AT(BodyMotion, sleeping)},
};

static int compare_pairs(const void *a, const void *b) {
    return strcmp(((const Pair *)a)->name, ((const Pair *)b)->name);
}

void comparison_free(Comparison *comparison) {
    tdestroy(comparison->pairs, free);
    buffer_free(&comparison->touched);
}

static Pair *pair_need(Comparison *comparison, const char *name) {
    Pair **found = (Pair **)tfind(&(Pair){.name = name}, &comparison->pairs, compare_pairs);
    if (found) {
        return *found;
    }
    size_t name_size = strlen(name) + 1;
    Pair *pair = calloc(1, sizeof *pair + name_size);
    if (pair) {
        pair->name = memcpy(pair + 1, name, name_size);
    }
    if (pair && !tsearch(pair, &comparison->pairs, compare_pairs)) {
        free(pair);
        return NULL;
    }
    return pair;
}

// NULL is a body that has gone.
static void set_motion(Comparison *comparison, Side side, const char *name, const BodyMotion *motion) {
    Pair *pair = pair_need(comparison, name);
    if (!pair) {
        comparison->touched.failed = true;
        return;
    }
    pair->present[side] = motion != NULL;
    pair->motion[side] = motion ? *motion : (BodyMotion){0};
    if (!pair->touched) {
        pair->touched = true;
        buffer_append(&comparison->touched, (const void *)&pair, sizeof(Pair *));
    }
}

static double length(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

// How far the difference of two rotations moves a point that is one metre from their axis.
static double turn_between(PhysdQuat a, PhysdQuat b) {
    double apart = hypot(length((double)a.x - b.x, (double)a.y - b.y, (double)a.z - b.z), (double)a.w - b.w);
    double together =
        hypot(length((double)a.x + b.x, (double)a.y + b.y, (double)a.z + b.z), (double)a.w + b.w);
    // For a turn of t these are 2 sin(t/4) and 2 cos(t/4), and the chord is 2 sin(t/2).
    return apart * together;
}

// From a body's origin to the farthest corner of its bounds.
static double reach_of(const Pair *pair, const PhysdWorld *physics) {
    PhysdBodyState state = physd_body_state(physics, physd_body_find(physics, pair->name));
    PhysdPoint at = pair->motion[SIDE_ACTUAL].position, low = state.bounds_min, high = state.bounds_max;
    return length(fmax(high.x - at.x, at.x - low.x), fmax(high.y - at.y, at.y - low.y),
                  fmax(high.z - at.z, at.z - low.z));
}

static bool pair_differs(Comparison *comparison, Pair *pair, const PhysdWorld *physics) {
    if (!pair->present[SIDE_EXPECTED] || !pair->present[SIDE_ACTUAL]) {
        pair->field = NULL;
        pair->distance = INFINITY;
        return pair->present[SIDE_EXPECTED] != pair->present[SIDE_ACTUAL];
    }
    const BodyMotion *a = &pair->motion[SIDE_EXPECTED], *b = &pair->motion[SIDE_ACTUAL];
    double shift =
        length(a->position.x - b->position.x, a->position.y - b->position.y, a->position.z - b->position.z);
    double turn = turn_between(a->rotation, b->rotation);
    double swing = turn > 0 ? turn * reach_of(pair, physics) : 0;
    comparison->deviation = fmax(comparison->deviation, fmax(shift, swing));
    bool strict = !comparison->tolerant;
    double allowed = strict ? 0 : comparison->tolerance;
    const bool differs[] = {
        [POSITION] = shift > allowed,
        [ROTATION] = strict ? turn > 0 : swing > allowed,
        [VELOCITY] = strict && !vectors_are_equal(a->velocity, b->velocity),
        [ANGULAR_VELOCITY] = strict && !vectors_are_equal(a->angular_velocity, b->angular_velocity),
        [SLEEPING] = strict && a->sleeping != b->sleeping,
    };
    for (int field = POSITION; field <= SLEEPING; field++) {
        if (differs[field]) {
            pair->field = &motion_fields[field];
            pair->distance = field == POSITION ? shift : swing;
            return true;
        }
    }
    return false;
}

bool comparison_update(Comparison *comparison, const RecordedLine *expected, const Tracker *actual,
                       const PhysdWorld *physics) {
    for (uint32_t i = 0; i < expected->removed.count; i++) {
        set_motion(comparison, SIDE_EXPECTED, ((const char *const *)expected->removed.items)[i], NULL);
    }
    for (uint32_t i = 0; i < expected->bodies.count; i++) {
        const RecordedBody *body = (const RecordedBody *)expected->bodies.items + i;
        set_motion(comparison, SIDE_EXPECTED, body->name, &body->motion);
    }
    for (const char *name = NULL; (name = tracker_next_removed(actual, name));) {
        set_motion(comparison, SIDE_ACTUAL, name, NULL);
    }
    for (size_t i = 0; i < tracker_changed_count(actual); i++) {
        const TrackedBody *body = tracker_changed(actual, i);
        set_motion(comparison, SIDE_ACTUAL, body->name, &body->motion);
    }
    if (comparison->touched.failed) {
        return false;
    }
    for (size_t i = 0; i < comparison->touched.size / sizeof(Pair *); i++) {
        Pair *pair = ((Pair **)comparison->touched.data)[i];
        pair->touched = false;
        if (pair_differs(comparison, pair, physics) &&
            (comparison->differing++ == 0 || pair->distance > comparison->worst->distance)) {
            comparison->worst = pair;
        }
    }
    buffer_truncate(&comparison->touched, 0);
    return true;
}

void comparison_write(JsonWriter *json, const Comparison *comparison) {
    static const char *const side_names[] = {"expected", "actual"};
    const Pair *pair = comparison->worst;
    const Field *field = pair->field;
    json_string(json, "body", pair->name);
    json_string(json, "field", field ? field->name : "present");
    for (Side side = SIDE_EXPECTED; side <= SIDE_ACTUAL; side++) {
        if (field) {
            field->type->write(json, side_names[side], field,
                               (const char *)&pair->motion[side] + field->offset);
        } else {
            json_bool(json, side_names[side], pair->present[side]);
        }
    }
    if (field && pair->distance > 0) {
        json_double(json, "distance", pair->distance);
    }
    json_uint(json, "bodies", comparison->differing);
}
