// Splitting a part along a plane into two bodies that have its mass and both of its momenta.
#include "physics/body/edit.h"
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/contact/pairs.h"
#include "physics/damage/damage.h"
#include "physics/geometry/geometry.h"
#include "physics/joints/bonds.h"
#include "physics/world/events.h"

#include <stdio.h>
#include <string.h>

// Each fragment reaches at least this far from the crack, in m.
#define MIN_FRAGMENT 0.05f

// A piece that reaches less than this across the crack, in m, stays whole.
#define MIN_SLIVER 1e-3f

// Equal fragments each leave the crack at this speed, in m/s.
#define OPENING_SPEED 0.35

#define NUMBER_BYTES 16 // of a dot and a number after a name

// In the body's frame. Side 0 is behind it.
typedef struct Crack {
    Vec3 normal;
    float offset;
    double energy; // that it takes, J
} Crack;

// How far a piece reaches to one side.
static float reach_past(const Piece *piece, const Crack *crack, int side) {
    return side == 1 ? piece_reach(piece, crack->normal) - crack->offset
                     : piece_reach(piece, vec3_negate(crack->normal)) + crack->offset;
}

// The side that a piece goes to whole, or -1 if the crack runs through it.
static int piece_side(const Piece *piece, const Crack *crack) {
    float behind = reach_past(piece, crack, 0), ahead = reach_past(piece, crack, 1);
    return piece->trigger || float_min(behind, ahead) < MIN_SLIVER ? ahead > behind : -1;
}

// Sums its energy. False if a fragment would be too small.
static bool crack_weigh(const Compound *compound, Crack *crack) {
    float reaches[2] = {0.0f, 0.0f};
    crack->energy = 0.0;
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        for (int side = 0; side < 2 && !piece->trigger; side++) {
            reaches[side] = float_max(reaches[side], reach_past(piece, crack, side));
        }
        crack->energy += piece_side(piece, crack) < 0 ? piece_crack_energy(compound, piece) : 0.0;
    }
    return float_min(reaches[0], reaches[1]) >= 0.9999f * MIN_FRAGMENT;
}

// Of the planes that hold the direction of the blow, the one most nearly across the piece's length.
static Vec3 crack_normal(Gauge gauge, Vec3 direction) {
    Mat3 m = mat3_from_quat(gauge.axes);
    const Vec3 axes[3] = {m.x, m.y, m.z};
    Vec3 best = vec3_perpendicular(direction);
    float longest = 0.0f;
    for (int i = 0; i < 3; i++) {
        Vec3 across = vec3_add_scaled(axes[i], direction, -vec3_dot(axes[i], direction));
        float length = vec3_length(across) * vec3_axis(gauge.size, i);
        if (length > 1.001f * longest && vec3_length_squared(across) > 0.01f) {
            longest = length;
            best = vec3_normalize_or(across, best);
        }
    }
    return best;
}

// It runs through the point of impact; or, where that would only chip the part, through the piece's middle.
static bool crack_plan(const PhysdWorld *world, const Blow *blow, Crack *crack) {
    const Compound *compound = world_body_compound(world, blow->body);
    const Piece *struck = &compound->pieces[blow->piece];
    double least = piece_crack_energy(compound, struck);
    if (!(blow->driving > least) || !world_body(world, blow->body)->enabled) {
        return false;
    }
    crack->normal = crack_normal(piece_gauge(compound, struck), blow->normal);
    crack->offset = vec3_dot(crack->normal, blow->point);
    if (!crack_weigh(compound, crack)) {
        crack->offset += 0.5f * (reach_past(struck, crack, 1) - reach_past(struck, crack, 0));
        if (!crack_weigh(compound, crack)) {
            return false;
        }
    }
    crack->energy = double_max(crack->energy, least);
    return blow->driving > crack->energy;
}

bool fracture_is_due(const PhysdWorld *world, const Blow *blow) {
    return crack_plan(world, blow, &(Crack){0});
}

static void points_list(PhysdWorld *world, DamageScratch *scratch, Facets facets) {
    scratch->points.count = 0;
    for (uint32_t i = facets.first; i < facets.end; i++) {
        Point at = scratch->pile.corners.items[i].at;
        uint32_t place = scratch->points.count;
        while (place > 0 && !point_equal(scratch->points.items[place - 1], at)) {
            place--;
        }
        if (place == 0) {
            *array_push(world, scratch->points) = at;
        }
    }
}

// Lists a hull for what a piece has on one side, unless that is too thin to be one.
static void hull_list(PhysdWorld *world, DamageScratch *scratch, const Compound *compound, const Piece *piece,
                      const Crack *crack, int side) {
    scratch->pile.corners.count = 0;
    Facets facets = facets_of_shape(&scratch->pile, &piece->shape, FACETS_INSCRIBED);
    facets_move(&scratch->pile, facets, piece_pose(piece));
    if (piece_side(piece, crack) < 0) {
        HalfSpace behind = {point_from(crack->normal), crack->offset};
        facets = facets_cut(&scratch->pile, facets, side == 0 ? behind : half_space_opposite(behind), 0);
    }
    points_list(world, scratch, facets);
    array_reserve(world, scratch->colliders, scratch->colliders.count + 1);
    PhysdGeometrySource source = {
        .kind = PHYSD_HULL, .vertices = scratch->points.items, .vertex_count = scratch->points.count};
    PhysdError error = {0};
    PhysdGeometry *geometry = physd_geometry_create(NULL, &source, &error);
    if (geometry != NULL) {
        PhysdCollider *collider = array_push(world, scratch->colliders);
        *collider = compound->colliders[piece->collider];
        collider->name = collider->shape.geometry == NULL || collider->shape.geometry->part_count == 1
                             ? collider->name
                             : NULL;
        collider->shape = (PhysdShape){.kind = PHYSD_HULL, .geometry = geometry};
        collider->position = vec3_splat(0.0f);
        collider->rotation = QUAT_IDENTITY;
    } else if (error.status == PHYSD_NO_MEMORY) {
        escape_now(&world->escape);
    }
}

// A collider that is all on this side stays as it is.
static void colliders_list(PhysdWorld *world, DamageScratch *scratch, const Compound *compound,
                           const Crack *crack, int side) {
    const Piece *end = compound->pieces + compound->piece_count;
    for (const Piece *first = compound->pieces, *next = first; first < end; first = next) {
        bool whole = true;
        for (; next < end && next->collider == first->collider; next++) {
            whole &= piece_side(next, crack) == side;
        }
        if (whole) {
            *array_push(world, scratch->colliders) = compound->colliders[first->collider];
            physd_geometry_retain(compound->colliders[first->collider].shape.geometry);
        }
        for (const Piece *piece = first; piece < next && !whole; piece++) {
            if (piece_side(piece, crack) != 1 - side) {
                hull_list(world, scratch, compound, piece, crack, side);
            }
        }
    }
}

typedef struct Fragments {
    PhysdBodyDef defs[2];
    MassProperties masses[2]; // in the part's frame
    Vec3 origins[2];          // likewise
    char names[2][PHYSD_MAX_NAME_BYTES + 1];
    PhysdBodyId ids[2];
} Fragments;

// The angular momentum about `center` of a mass that turns about it at `spin`.
static Point momentum_about(const MassProperties *mass, Point center, Point spin) {
    Point principal = quat_unrotate_point(mass->axes, spin);
    Point own = {principal.x * mass->gyration.x, principal.y * mass->gyration.y,
                 principal.z * mass->gyration.z};
    Point arm = point_sub(point_from(mass->center), center);
    return point_scale(
        point_add(quat_rotate_point(mass->axes, own), point_cross(arm, point_cross(spin, arm))), mass->mass);
}

// The spin with which the two together have this angular momentum, by Cramer's rule. It differs from the
// part's only where hulls stand in for a round shape, or the part's inertia was pinned.
static Point spin_for(const MassProperties masses[2], Point center, Point momentum) {
    Point columns[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        columns[i] = point_add(momentum_about(&masses[0], center, columns[i]),
                               momentum_about(&masses[1], center, columns[i]));
    }
    Point rows[3] = {point_cross(columns[1], columns[2]), point_cross(columns[2], columns[0]),
                     point_cross(columns[0], columns[1])};
    Point solved = {point_dot(rows[0], momentum), point_dot(rows[1], momentum), point_dot(rows[2], momentum)};
    return point_scale(solved, 1.0 / point_dot(rows[0], columns[0]));
}

// The opening push is along the line between their centres and opposite in momentum, so it adds none of
// either kind.
static void fragments_move(Fragments *fragments, const PhysdBodyDef *part, const MassProperties *whole) {
    const MassProperties *masses = fragments->masses;
    Point apart = point_sub(point_from(masses[1].center), point_from(masses[0].center));
    Point center = point_add_scaled(point_from(masses[0].center), apart, masses[1].mass / whole->mass);
    Point old_spin = quat_unrotate_point(part->rotation, point_from(part->angular_velocity));
    Point spin = spin_for(masses, center, momentum_about(whole, point_from(whole->center), old_spin));
    Point opening = point_scale(apart, 2.0 * OPENING_SPEED / double_max(point_length(apart), PHYSD_MIN_SIZE));
    for (int side = 0; side < 2; side++) {
        Point swing = point_cross(spin, point_sub(point_from(masses[side].center), center));
        Point own =
            point_add_scaled(swing, opening, (side == 1 ? masses[0].mass : -masses[1].mass) / whole->mass);
        PhysdBodyDef *def = &fragments->defs[side];
        def->position =
            pose_apply((Pose){part->position, part->rotation}, point_from(fragments->origins[side]));
        def->velocity = vec3_add(part->velocity, vec3_from(quat_rotate_point(part->rotation, own)));
        def->angular_velocity = vec3_from(quat_rotate_point(part->rotation, spin));
        def->mass = (float)masses[side].mass;
    }
}

// The part's name, a dot and the first free numbers; generated ones if that would be too long.
static void fragments_name(const PhysdWorld *world, Fragments *fragments, const char *part) {
    uint32_t number = 0;
    for (int side = 0; side < 2; side++) {
        char *name = fragments->names[side];
        fragments->defs[side].name = strlen(part) + NUMBER_BYTES <= PHYSD_MAX_NAME_BYTES ? name : NULL;
        do {
            snprintf(name, sizeof fragments->names[side], "%s.%u", part, ++number);
        } while (fragments->defs[side].name != NULL && physd_body_find(world, name).generation != 0);
    }
}

// Finds a fragment's mass, and moves its colliders so that its origin is its centre of mass.
static MassProperties colliders_center(PhysdWorld *world, PhysdCollider *colliders, uint32_t count) {
    Compound *compound = compound_build(colliders, count);
    if (compound == NULL) {
        escape_now(&world->escape);
    }
    MassProperties mass = compound->mass;
    compound_release(compound);
    for (uint32_t i = 0; i < count; i++) {
        colliders[i].position = vec3_sub(colliders[i].position, mass.center);
    }
    return mass;
}

// A pinned centre of mass moves both of theirs alike, so that together they have it.
static void fragments_pin(Fragments *fragments, const PhysdBodyDef *part, const MassProperties *whole) {
    MassProperties *masses = fragments->masses;
    Vec3 apart = vec3_sub(masses[1].center, masses[0].center);
    float share = (float)(masses[1].mass / whole->mass);
    Vec3 shift = vec3_sub(whole->center, vec3_add_scaled(masses[0].center, apart, share));
    for (int side = 0; side < 2 && part->center.given; side++) {
        fragments->defs[side].center = (PhysdCenter){true, shift};
        masses[side].center = vec3_add(masses[side].center, shift);
    }
}

static bool fragments_add(PhysdWorld *world, DamageScratch *scratch, uint32_t body, const Crack *crack,
                          Fragments *fragments) {
    const Compound *compound = world_body_compound(world, body);
    PhysdBodyDef part = physd_body_get(world, world_body_id(world, body));
    uint32_t ends[3] = {0};
    for (int side = 0; side < 2; side++) {
        colliders_list(world, scratch, compound, crack, side);
        ends[side + 1] = scratch->colliders.count;
    }
    for (int side = 0; side < 2; side++) {
        PhysdBodyDef *def = &fragments->defs[side];
        *def = part;
        def->type = PHYSD_DYNAMIC;
        def->sleeping = false;
        def->center = (PhysdCenter){0};
        def->inertia = (PhysdInertia){0};
        def->collider_count = ends[side + 1] - ends[side];
        if (def->collider_count == 0) {
            return false;
        }
        def->colliders = scratch->colliders.items + ends[side];
        fragments->masses[side] =
            colliders_center(world, scratch->colliders.items + ends[side], def->collider_count);
        fragments->origins[side] = fragments->masses[side].center;
        if (!(fragments->masses[side].mass > 0.0)) {
            return false;
        }
    }
    MassProperties whole = compound->mass;
    whole.mass = body_mass(world_body(world, body), compound);
    double scale = whole.mass / (fragments->masses[0].mass + fragments->masses[1].mass);
    fragments->masses[0].mass *= scale;
    fragments->masses[1].mass *= scale;
    fragments_pin(fragments, &part, &whole);
    fragments_move(fragments, &part, &whole);
    fragments_name(world, fragments, part.name);
    return bodies_add(world, fragments->defs, 2, fragments->ids, &(PhysdError){0});
}

static void velocity_add(Motion *motion, Vec3 change) {
    motion->now.velocity =
        vec3_add(motion->now.velocity, motion_unlocked(motion, change, LOCK_TRANSLATION_SHIFT));
}

// A part that forces could not move has stopped what struck it, but its fragments are loose. So the three go
// on together, with the momentum that the impactor had left once the crack had taken its energy.
static void impactor_carry_on(PhysdWorld *world, const Blow *blow, const Crack *crack,
                              const Fragments *fragments) {
    Motion *impactor = blow->other != NONE ? world_body_motion(world, blow->other) : NULL;
    uint32_t pair = impactor != NULL ? pair_find(world, blow->body, blow->other) : NONE;
    if (pair == NONE || world_pair(world, pair)->soft || impactor->awake == NONE ||
        impactor->inverse_mass == 0.0f || world_body(world, blow->body)->type == PHYSD_DYNAMIC) {
        return;
    }
    const Motion *part = world_body_motion(world, blow->body);
    Vec3 inward = quat_rotate(world_body_pose(world, blow->body)->rotation, vec3_negate(blow->normal));
    double now = vec3_dot(impactor->now.velocity, inward) -
                 (part != NULL ? vec3_dot(part->now.velocity, inward) : 0.0);
    double before = double_clamp(now + pair_impulse(world, world_pair(world, pair)) * impactor->inverse_mass,
                                 0.0, blow->speed);
    double left = sqrt(double_max(before * before - 2.0 * crack->energy * impactor->inverse_mass, 0.0));
    double shared =
        left / (1.0 + (fragments->masses[0].mass + fragments->masses[1].mass) * impactor->inverse_mass);
    if (shared <= now) {
        return;
    }
    velocity_add(impactor, vec3_scale(inward, (float)(shared - now)));
    for (int side = 0; side < 2; side++) {
        velocity_add(world_body_motion(world, fragments->ids[side].index), vec3_scale(inward, (float)shared));
    }
}

// Each joint goes to the fragment on its anchor's side of the crack.
static void joints_hand_over(PhysdWorld *world, DamageScratch *scratch, uint32_t body, const Crack *crack,
                             const Fragments *fragments) {
    scratch->joints.count = 0;
    EACH_JOINT_EDGE(world, body, edge) {
        *array_push(world, scratch->joints) = edge;
    }
    array_sort(scratch->joints, compare_indices);
    for (uint32_t i = 0; i < scratch->joints.count; i++) {
        uint32_t joint = scratch->joints.items[i] >> 1, end = scratch->joints.items[i] & 1U;
        PhysdJointDef def =
            physd_joint_get(world, (PhysdJointId){joint, world->state.joints.items[joint].generation});
        Point *anchor = end == 0 ? &def.anchor_a : &def.anchor_b;
        int side = point_dot(*anchor, point_from(crack->normal)) > crack->offset;
        *(end == 0 ? &def.a : &def.b) = fragments->ids[side];
        *anchor = point_sub(*anchor, point_from(fragments->origins[side]));
        joint_redefine(world, joint, &def);
    }
}

static void ignored_hand_over(PhysdWorld *world, uint32_t body, const Fragments *fragments) {
    for (uint32_t entry = world_body(world, body)->first_ignored; entry != NONE;
         entry = world->state.ignored.items[entry].next) {
        ignored_add(world, fragments->ids[0].index, world->state.ignored.items[entry].other);
        ignored_add(world, fragments->ids[1].index, world->state.ignored.items[entry].other);
    }
}

bool fracture_make(PhysdWorld *world, const Blow *blow) {
    Crack crack;
    if (!crack_plan(world, blow, &crack)) {
        return false;
    }
    DamageScratch *scratch = part_scratch(world, PART_DAMAGE);
    scratch->pile.escape = &world->escape;
    Fragments fragments;
    bool added = fragments_add(world, scratch, blow->body, &crack, &fragments);
    while (scratch->colliders.count > 0) {
        physd_geometry_release(scratch->colliders.items[--scratch->colliders.count].shape.geometry);
    }
    if (!added) {
        return false;
    }
    events_deliver(world); // or the touch that broke it would be told to end before it began
    impactor_carry_on(world, blow, &crack, &fragments);
    joints_hand_over(world, scratch, blow->body, &crack, &fragments);
    ignored_hand_over(world, blow->body, &fragments);
    PhysdBodyDef part = physd_body_get(world, world_body_id(world, blow->body));
    part.enabled = part.sleeping = false;
    part.velocity = part.angular_velocity = vec3_splat(0.0f);
    body_redefine(world, blow->body, &part);

    Damage *damage = part_write(world, PART_DAMAGE, blow->body);
    damage->broken = true;
    memcpy(damage->fragments, fragments.ids, sizeof fragments.ids);
    PhysdEvent *event = blow_announce(world, PHYSD_EVENT_FRACTURE, blow);
    if (event != NULL) {
        event->damage.driving = blow->driving;
        event->damage.threshold = (float)crack.energy;
        event_name_fragments(world, fragments.ids);
    }
    return true;
}
