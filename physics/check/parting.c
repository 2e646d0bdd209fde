// Curing an overlap. Assemblies are placed one by one, lowest first, each clear of those before it. What one
// then pushes into joins the queue, so a stack rises with its base.
#include "physd/geometry.h"
#include "physics/check/survey.h"

#include <string.h>

#define CLEAR_DEPTH 5e-4f // m: what is left of an overlap once it is cured
#define MAX_PUSHES 8

// What pushing cannot free goes to the next free cell of a lattice. For a few bodies that is straight up, in
// steps of this share of their size.
#define FEW_BODIES 8
#define LIFT_SHARE 0.25
#define CELL_SHARE 1.05
#define SPARE_CELLS 4096
#define CELLS_FOR_A_BODY 16

#define EACH_IN_ASSEMBLY(survey, root, body)     \
    for (uint32_t body = (root); (body) != NONE; \
         (body) = survey_note(survey, body)->next != (root) ? survey_note(survey, body)->next : NONE)

typedef struct Parting {
    Survey *survey;
    Stand stand;     // the body that is being tried
    Meeting deepest; // so far
    uint32_t visits;
    uint32_t side;      // of the lattice, in cells
    uint64_t next_cell; // of the lattice, which never goes back
    double pitch;
} Parting;

static Berth *berth_of(const Survey *survey, uint32_t body) {
    return &survey->berths.items[bunch_root(survey, BUNCH_ASSEMBLY, body)];
}

static bool is_placed(const Survey *survey, uint32_t body) {
    return berth_of(survey, body)->round == survey->round && berth_of(survey, body)->placed;
}

static bool is_immovable(const Survey *survey, uint32_t body) {
    return body_is_firm(survey, body) || assembly_note(survey, body)->anchored;
}

static Bounds stand_outline(const Survey *survey, Stand stand) {
    return bounds_at(body_outline(survey->world, stand.body), stand.offset);
}

static void enqueue(Survey *survey, uint32_t body) {
    if (berth_of(survey, body)->round != survey->round) {
        *berth_of(survey, body) = (Berth){.round = survey->round};
        *array_push(survey, survey->queue) =
            (Queued){survey_height(survey, world_body_center(survey->world, body)),
                     bunch_root(survey, BUNCH_ASSEMBLY, body)};
    }
}

static void measure(Parting *parting, Stand other) {
    Meeting meeting;
    if (stands_meet(parting->survey, parting->stand, other, NULL, &meeting) &&
        meeting.depth > parting->deepest.depth) {
        parting->deepest = meeting;
    }
}

static bool measure_placed(void *context, uint32_t body) {
    Parting *parting = context;
    measure(parting, (Stand){body, berth_of(parting->survey, body)->offset});
    return ++parting->visits < MAX_NEIGHBOURS;
}

// Whether the assembly would be clear there. If not, `deepest` says how to push it.
static bool is_clear(Parting *parting, uint32_t root, Point offset) {
    Survey *survey = parting->survey;
    parting->deepest = (Meeting){0};
    EACH_IN_ASSEMBLY(survey, root, body) {
        parting->stand = (Stand){body, offset};
        parting->visits = 0;
        Bounds outline = stand_outline(survey, parting->stand);
        tree_overlap(world_tree(&survey->placed), survey->world->runtime.isa, outline, measure_placed,
                     parting);
        Neighbours near;
        near.count = 0;
        if (parting->deepest.depth <= CLEAR_DEPTH) {
            neighbours_find(survey->world, outline, &near);
        }
        for (uint32_t i = 0; i < near.count; i++) {
            if (is_immovable(survey, near.bodies[i])) {
                measure(parting, (Stand){.body = near.bodies[i]});
            }
        }
    }
    return parting->deepest.depth <= CLEAR_DEPTH;
}

static bool has_ground(Survey *survey, uint32_t root, Point offset) {
    EACH_IN_ASSEMBLY(survey, root, body) {
        Stand stand = {body, offset};
        if (stand_sweep(survey, stand, survey_drop(survey, stand), SWEEP_FIXED | SWEEP_ANY_SIDE)
                .blocked.body != NONE) {
            return true;
        }
    }
    return false;
}

// Keeps it on the side of each placed neighbour on which it was, however far that one has gone.
static Point follow_neighbours(Survey *survey, uint32_t root) {
    Point offset = {0};
    EACH_IN_ASSEMBLY(survey, root, body) {
        Neighbours near;
        neighbours_find(survey->world, body_outline(survey->world, body), &near);
        for (uint32_t i = 0; i < near.count && !near.crowded; i++) {
            Meeting meeting;
            if (is_placed(survey, near.bodies[i]) &&
                stands_meet(survey, (Stand){.body = body}, (Stand){.body = near.bodies[i]}, NULL, &meeting) &&
                meeting.depth < world_body_compound(survey->world, body)->inner_radius) {
                Point normal = point_from(meeting.normal);
                double gained =
                    point_dot(point_sub(offset, berth_of(survey, near.bodies[i])->offset), normal);
                offset = point_add_scaled(offset, normal, double_max(meeting.depth - gained, 0.0));
            }
        }
    }
    return offset;
}

static bool push_clear(Parting *parting, uint32_t root, Point *offset) {
    *offset = follow_neighbours(parting->survey, root);
    for (int push = 0; push < MAX_PUSHES; push++) {
        if (is_clear(parting, root, *offset)) {
            return true;
        }
        *offset = point_add_scaled(*offset, point_from(parting->deepest.normal), parting->deepest.depth);
    }
    return false;
}

// Below the floor, or beside it, is clear but no cure.
static bool keeps_ground(Survey *survey, uint32_t root, Point offset, bool had_ground) {
    // Lowered a little, or the floor's underside, which it touches, would count.
    Point lowered = point_add_scaled(offset, point_from(survey->up), -4.0 * CLEAR_DEPTH);
    return !had_ground || has_ground(survey, root, lowered);
}

static bool find_cell(Parting *parting, uint32_t root, bool had_ground, Point *offset) {
    Survey *survey = parting->survey;
    Bounds outline = BOUNDS_EMPTY;
    EACH_IN_ASSEMBLY(survey, root, body) {
        outline = bounds_union(outline, body_level_outline(survey, body));
    }
    uint64_t side = parting->side;
    double size = 2.0f * vec3_largest(bounds_half(outline));
    parting->pitch = double_max(parting->pitch, size * (side > 1 ? CELL_SHARE : LIFT_SHARE));
    parting->next_cell = side > 1 ? parting->next_cell : 0;
    uint64_t cells = SPARE_CELLS + (uint64_t)CELLS_FOR_A_BODY * survey->queue.count;
    while (parting->next_cell < 2 * cells) {
        uint64_t cell = parting->next_cell++;
        uint64_t row = cell / side % side;
        uint64_t layer = cell / side / side;
        uint64_t middle = side / 2;
        Point place = {(double)(cell % side) - (double)middle, (double)layer, (double)row - (double)middle};
        *offset = quat_rotate_point(survey->level, point_scale(place, parting->pitch));
        if (is_clear(parting, root, *offset) &&
            keeps_ground(survey, root, *offset, had_ground && cell < cells)) {
            return true;
        }
    }
    return false;
}

// To the micrometre, for the person who reads it.
static Point tidied(Point point) {
    return (Point){floor(point.x * 1e6 + 0.5) / 1e6, floor(point.y * 1e6 + 0.5) / 1e6,
                   floor(point.z * 1e6 + 0.5) / 1e6};
}

static void settle(Survey *survey, uint32_t root, Point offset) {
    const PhysdWorld *world = survey->world;
    survey->berths.items[root].placed = true;
    survey->berths.items[root].offset = offset;
    bool moved = !point_equal(offset, (Point){0});
    EACH_IN_ASSEMBLY(survey, root, body) {
        Stand stand = {body, offset};
        array_resize(survey, survey->placed.nodes, survey->placed.header.node_count + TREE_INSERT_NODES);
        tree_insert(world_tree(&survey->placed), body, stand_outline(survey, stand));
        if (!moved) {
            continue;
        }
        *array_push(survey, survey->moves) = (PhysdMove){
            world_body_id(world, body), tidied(point_add(world_body_pose(world, body)->position, offset))};
        Neighbours near;
        neighbours_find(world, stand_outline(survey, stand), &near);
        for (uint32_t i = 0; i < near.count; i++) {
            uint32_t other = near.bodies[i];
            Meeting meeting;
            if (!is_immovable(survey, other) && berth_of(survey, other)->round != survey->round &&
                stands_meet(survey, stand, (Stand){.body = other}, NULL, &meeting) &&
                meeting.depth > CLEAR_DEPTH) {
                enqueue(survey, other);
            }
        }
    }
}

static int compare_queued(const void *left, const void *right) {
    const Queued *a = left;
    const Queued *b = right;
    return a->height != b->height ? (a->height > b->height) - (a->height < b->height)
                                  : compare_numbers(a->root, b->root);
}

static bool move_apart(Survey *survey, const PhysdFinding *overlap) {
    if (survey->round++ == 0) {
        memset(array_resize(survey, survey->berths, survey->notes.count), 0,
               survey->notes.count * sizeof(Berth));
        array_resize(survey, survey->placed.places, survey->notes.count);
    }
    survey->placed.header = (TreeHeader){0};
    survey->queue.count = survey->moves.count = 0;
    for (uint32_t i = 0; i < overlap->member_count; i++) {
        enqueue(survey, overlap->members[i].index);
    }
    array_sort(survey->queue, compare_queued);
    Parting parting = {.survey = survey, .side = 1};
    while (survey->queue.count > FEW_BODIES &&
           parting.side * parting.side * parting.side < survey->queue.count) {
        parting.side++;
    }
    for (uint32_t i = 0; i < survey->queue.count; i++) {
        uint32_t root = survey->queue.items[i].root;
        bool had_ground = survey->gravity > 0.0f && has_ground(survey, root, (Point){0});
        Point offset;
        if (!(push_clear(&parting, root, &offset) && keeps_ground(survey, root, offset, had_ground)) &&
            !find_cell(&parting, root, had_ground, &offset)) {
            return false;
        }
        settle(survey, root, offset);
    }
    return true;
}

static void build_exact(Survey *survey, const PhysdCollider *collider) {
    PhysdCollider exact = *collider;
    PhysdGeometrySource source = *physd_geometry_source(collider->shape.geometry);
    source.fit = PHYSD_FIT_EXACT;
    if (survey->exact != NULL) {
        compound_release(survey->exact);
    }
    PhysdError error;
    exact.shape.geometry = physd_geometry_create(NULL, &source, &error);
    survey->exact = exact.shape.geometry != NULL ? compound_build(&exact, 1) : NULL;
    survey->tried = collider;
    physd_geometry_release(exact.shape.geometry);
}

// A room or a bowl that was left to collide as its hull: the body is clear of its triangles.
static bool only_hull_is_in_the_way(Survey *survey, const PhysdFinding *overlap) {
    uint32_t other = overlap->bodies[1].index;
    const PhysdCollider *collider =
        &world_body_compound(survey->world, other)->colliders[overlap->colliders[1]];
    if (world_body(survey->world, other)->type == PHYSD_DYNAMIC || collider->shape.kind != PHYSD_MESH ||
        physd_geometry_source(collider->shape.geometry)->fit != PHYSD_FIT_HULL) {
        return false;
    }
    if (survey->tried != collider) {
        build_exact(survey, collider);
    }
    Meeting meeting;
    return survey->exact != NULL && (!stands_meet(survey, (Stand){.body = overlap->bodies[0].index},
                                                  (Stand){.body = other}, survey->exact, &meeting) ||
                                     meeting.depth <= CLEAR_DEPTH);
}

bool physd_check_part(PhysdCheck *check, const PhysdFinding *overlap, PhysdParting *parting) {
    *parting = (PhysdParting){0};
    if (setjmp(check->escape.target) != 0) {
        return false;
    }
    check->tests_left = INT64_MAX;
    parting->refit = only_hull_is_in_the_way(check, overlap);
    if (!parting->refit && !overlap->stuck && move_apart(check, overlap)) {
        parting->moves = check->moves.items;
        parting->move_count = check->moves.count;
    }
    return true;
}
