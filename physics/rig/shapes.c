// Finding the shapes near a part: on its own rig, on other rigs, and in the world.
#include "physics/contact/filter.h"
#include "physics/contact/pieces.h"
#include "physics/liquid/sample.h"
#include "physics/rig/rig.h"
#include "physics/rig/settings.h"
#include "physics/world/hash.h"

#include <string.h>

#define BODY_LAYERS (RIG_LAYER(WORLD) | RIG_LAYER(PLAYERS) | RIG_LAYER(MOBS))
#define RIG_LAYERS (RIG_LAYER(OTHER) | RIG_LAYER(LIMB))

// By quality: the most shapes that a part meets, the nearest first.
static const uint32_t most_shapes[] = {256, 512, 1024};

typedef struct Search {
    PhysdWorld *world;
    RigScratch *scratch;
    uint32_t body, layers;
    Bounds bounds; // in the world
    uint64_t stamp;

    // For gathering shapes.
    const RigStep *step;
    Bounds local; // in the step's space
    uint32_t other;
} Search;

static Bounds rig_bounds(const PhysdWorld *world, uint32_t body) {
    return bounds_at(world_rig(world, body)->status.bounds, world_body_pose(world, body)->position);
}

static Tree rigs_tree(PhysdWorld *world, RigScratch *scratch) {
    if (!scratch->has_tree) {
        scratch->leaves.count = 0;
        for (uint32_t place = 0; place < parts_count(world, PART_RIG); place++) {
            uint32_t body = parts_body(world, PART_RIG, place);
            if (world_body(world, body)->enabled) {
                *array_push(world, scratch->leaves) = (TreeLeaf){rig_bounds(world, body), body};
            }
        }
        uint32_t count = scratch->leaves.count;
        Tree tree = {&scratch->header, array_resize(world, scratch->nodes, tree_node_limit(count)), NULL};
        tree_build(tree, scratch->leaves.items, count, TREE_QUICK,
                   array_resize(world, scratch->building, tree_scratch_size(count)));
        scratch->has_tree = true;
    }
    return (Tree){&scratch->header, scratch->nodes.items, NULL};
}

static void search_run(Search *search, TreeVisitor *visit_body, TreeVisitor *visit_rig) {
    PhysdWorld *world = search->world;
    if (search->layers & BODY_LAYERS) {
        world_overlap(world, search->bounds, visit_body, search);
    }
    if (search->layers & RIG_LAYERS && parts_count(world, PART_RIG) > 1) {
        tree_overlap(rigs_tree(world, search->scratch), world->runtime.isa, search->bounds, visit_rig,
                     search);
    }
}

static bool is_stranger(const Search *search, uint32_t body) {
    return body != search->body && !bodies_ignore(search->world, search->body, body);
}

static PhysdRigLayer layer_of_body(const PhysdWorld *world, uint32_t body) {
    return body_has_part(world, body, PART_CHARACTER) ? PHYSD_LAYER_PLAYERS
           : body_has_part(world, body, PART_RIG)     ? PHYSD_LAYER_MOBS
                                                      : PHYSD_LAYER_WORLD;
}

// The trees' leaves are roomier than the bodies, by an amount that must not show.
static bool feels_body(const Search *search, uint32_t body) {
    const PhysdWorld *world = search->world;
    return search->layers >> layer_of_body(world, body) & 1 && !world_body(world, body)->soft &&
           world_body_compound(world, body)->has_solid && is_stranger(search, body) &&
           bounds_overlap(world_body_bounds(world, body), search->bounds);
}

static bool stamp_body(void *context, uint32_t body) {
    Search *search = context;
    search->stamp += feels_body(search, body) ? body_hash(search->world, body) : 0;
    return true;
}

static bool stamp_rig(void *context, uint32_t body) {
    Search *search = context;
    const Rig *rig = world_rig(search->world, body);
    if (rig->model->shape_count > 0 && is_stranger(search, body)) {
        search->stamp += hash_bytes(world_body_pose(search->world, body), sizeof(Pose), rig->status.stirs);
    }
    return true;
}

uint64_t rig_surroundings(PhysdWorld *world, uint32_t body) {
    const PhysdSettings *settings = &world->state.settings;
    Search search = {.world = world,
                     .scratch = part_scratch(world, PART_RIG),
                     .body = body,
                     .layers = world_rig(world, body)->model->layers & settings->rigs.layers,
                     .bounds = rig_bounds(world, body)};
    search_run(&search, stamp_body, stamp_rig);
    Vec3 fields[] = {settings->gravity, settings->wind};
    uint64_t seed = search.stamp + liquids_stamp(world, search.bounds) + settings->sleep;
    return rig_settings_hash(&settings->rigs, hash_bytes(fields, sizeof fields, seed));
}

static bool note_found(void *context, uint32_t body) {
    (void)body;
    *(bool *)context = true;
    return false;
}

bool rigs_near_awake_bodies(PhysdWorld *world) {
    RigScratch *scratch = part_scratch(world, PART_RIG);
    bool found = world->state.awake_motions.count > parts_count(world, PART_RIG);
    for (uint32_t i = 0; !found && i < world->state.awake_motions.count; i++) {
        const Motion *motion = world_awake_motion(world, i);
        Bounds bounds = bounds_union(motion->fat, world_body_bounds(world, motion->body));
        found = body_has_part(world, motion->body, PART_RIG);
        tree_overlap(rigs_tree(world, scratch), world->runtime.isa, bounds, note_found, &found);
    }
    return found;
}

// NULL if it is not near. Its key is for the caller to set.
static RigShape *add_shape(const Search *search, const Shape *shape, Pose pose) {
    Bounds bounds = bounds_transform((Bounds){vec3_negate(shape->half), shape->half}, pose);
    if (shape->kind == SHAPE_SURFACE) {
        bounds.min.y = -INFINITY; // a heightfield lifts what is under it
    }
    if (!bounds_overlap(bounds, search->local)) {
        return NULL;
    }
    RigShape *added = array_push(search->world, search->scratch->shapes);
    *added = (RigShape){.shape = shape, .pose = pose, .bounds = bounds, .body = search->other, .bone = NONE};
    return added;
}

static bool add_piece(void *context, uint32_t index) {
    const Search *search = context;
    const PhysdWorld *world = search->world;
    const Piece *piece = &world_body_compound(world, search->other)->pieces[index];
    Pose pose = piece_world_pose(piece, world_body_pose(world, search->other));
    Pose local = {point_sub(pose.position, search->step->origin), pose.rotation};
    RigShape *shape = piece_is_solid(piece) ? add_shape(search, &piece->shape, local) : NULL;
    if (shape != NULL) {
        const Motion *motion = world_body_motion(world, search->other);
        Kinematics now = motion != NULL ? motion->now : (Kinematics){0};
        Vec3 lever = vec3_from(point_sub(pose.position, world_body_center(world, search->other)));
        shape->key = (uint64_t)search->other << 32 | index;
        shape->layer = layer_of_body(world, search->other);
        shape->spin = now.angular_velocity;
        shape->velocity =
            vec3_sub(vec3_add(now.velocity, vec3_cross(shape->spin, lever)), search->step->velocity);
    }
    return true;
}

static bool add_body(void *context, uint32_t body) {
    Search *search = context;
    const PhysdWorld *world = search->world;
    if (feels_body(search, body)) {
        search->other = body;
        Pose space =
            pose_relative(*world_body_pose(world, body), (Pose){search->step->origin, QUAT_IDENTITY});
        compound_overlap(world_body_compound(world, body), world->runtime.isa,
                         bounds_transform(search->local, space), add_piece, search);
    }
    return true;
}

// One of the shapes of the rig on `search->other`.
static void add_bone_shape(const Search *search, const Rig *rig, uint32_t index, PhysdRigLayer layer) {
    const PhysdWorld *world = search->world;
    const BoneShape *source = &rig->model->shapes[index];
    Point origin = point_sub(world_body_pose(world, search->other)->position, search->step->origin);
    Frame now = frame_compose(rig->shown.items[source->bone], source->frame);
    RigShape *shape =
        add_shape(search, &source->shape, (Pose){point_offset(origin, now.position), now.rotation});
    if (shape == NULL) {
        return;
    }
    bool own = search->other == search->body;
    Frame before = frame_compose(rig->before.items[source->bone], source->frame);
    float rate = (float)world->state.settings.tick_rate / (float)(rig->status.waited + 1);
    Vec3 drift =
        own ? vec3_splat(0.0f) : vec3_sub(rig_body_velocity(world, search->other), search->step->velocity);
    Quat turn = quat_mul(now.rotation, quat_conjugate(before.rotation));
    shape->key = (uint64_t)search->other << 32 | 1U << 31 | index;
    shape->layer = layer;
    shape->bone = own ? source->bone : NONE;
    shape->geometry = source->geometry;
    shape->velocity = vec3_add_scaled(drift, vec3_sub(now.position, before.position), rate);
    shape->spin = vec3_scale(quat_vector(turn), turn.w < 0.0f ? -2.0f * rate : 2.0f * rate);
}

static bool add_rig(void *context, uint32_t body) {
    Search *search = context;
    const Rig *rig = world_rig(search->world, body);
    ShapeSource unfelt =
        rig_kinds[search->step->part->def->kind]->feels_geometry ? SOURCE_MADE : SOURCE_GEOMETRY;
    uint32_t count = is_stranger(search, body) ? rig->model->shape_count : 0;
    search->other = body;
    for (uint32_t i = 0; i < count; i++) {
        const BoneShape *shape = &rig->model->shapes[i];
        PhysdRigLayer layer = shape->layer == PHYSD_LAYER_BODY ? PHYSD_LAYER_OTHER : shape->layer;
        if (shape->source != unfelt && search->layers >> layer & 1) {
            add_bone_shape(search, rig, i, layer);
        }
    }
    return true;
}

// Sorted by key already, so a shape's place settles a tie.
static void keep_nearest(RigScratch *scratch, Vec3 center, uint32_t most) {
    for (uint32_t i = 0; i < scratch->shapes.count; i++) {
        RigShape *shape = &scratch->shapes.items[i];
        Vec3 nearest = vec3_min(vec3_max(center, shape->bounds.min), shape->bounds.max);
        float distance = vec3_length_squared(vec3_sub(nearest, center));
        uint32_t bits;
        memcpy(&bits, &distance, sizeof bits); // floats that are not negative sort as their bits do
        shape->key = (uint64_t)bits << 32 | i;
    }
    array_sort(scratch->shapes, compare_keys);
    scratch->shapes.count = most;
}

RigShapes rig_shapes_near(const RigStep *step, Bounds bounds) {
    PhysdWorld *world = step->world;
    RigScratch *scratch = part_scratch(world, PART_RIG);
    Search search = {.world = world,
                     .scratch = scratch,
                     .body = step->body,
                     .layers = step->layers,
                     .bounds = bounds_at(bounds, step->origin),
                     .step = step,
                     .local = bounds,
                     .other = step->body};
    scratch->shapes.count = 0;
    for (uint32_t i = 0; i < step->part->felt_count; i++) {
        PhysdRigLayer layer = step->model->shapes[step->part->felt[i]].layer;
        if (step->layers >> layer & 1) {
            add_bone_shape(&search, step->rig, step->part->felt[i], layer);
        }
    }
    search_run(&search, add_body, add_rig);
    array_sort(scratch->shapes, compare_keys);
    uint32_t most = most_shapes[world->state.settings.rigs.quality];
    if (scratch->shapes.count > most) {
        keep_nearest(scratch, bounds_center(bounds), most);
    }
    return (RigShapes){scratch->shapes.items, scratch->shapes.count, world->runtime.isa};
}
