// Where a soft body's skin meets a rigid piece: at its points, and wherever the piece reaches between them.
#include "physics/contact/pieces.h"
#include "physics/geometry/surface.h"
#include "physics/soft/face.h"
#include "physics/soft/surface.h"
#include "physics/soft/tick.h"

// A piece is flat under a face if it strays from one plane by less than this share of the spacing.
#define BETWEEN_SHARE 0.005f

// A place on a face that has more than this share of one corner is left to that corner.
#define CORNER_SHARE 0.97f

// An edge of a mesh that falls away by more than this sine is a ridge, which can reach between corners.
#define RIDGE_SINE 0.3f

// Inner particles may be met once a body's strain and the tick's travel come to this share of a cell.
#define CRUSHED_SHARE 0.6f

// All in the piece's frame.
typedef struct Meeting {
    PhysdWorld *world;
    Skin skin;
    const Piece *own, *piece;
    uint32_t piece_index;
    Quat axes;    // of the piece, in the world
    Point origin; // of the soft body
    float radius, reach;
    Shape ball;        // a point's skin
    SoftProbe *probes; // by point
    Vec3 center;       // of the soft body's mass
} Meeting;

static SoftContact *add_contact(const Meeting *meeting, Vec3 on_skin, Vec3 normal, float separation) {
    SoftContact *contact = array_push(meeting->world, meeting->world->scratch.soft.contacts);
    Vec3 local =
        vec3_from(point_sub(point_from(vec3_add_scaled(on_skin, normal, -meeting->radius)), meeting->origin));
    *contact = (SoftContact){.normal = quat_rotate(meeting->axes, normal),
                             .separation = separation,
                             .point = quat_rotate(meeting->axes, local),
                             .own = SOFT_CONTACT_PARTICLES,
                             .piece = meeting->piece_index};
    contact_mix(contact, meeting->own, meeting->piece);
    return contact;
}

static void add_point_contact(const Meeting *meeting, uint32_t point, SoftProbe probe) {
    if (probe.separation < meeting->reach) {
        skin_weigh_point(&meeting->skin, point, 1.0f,
                         add_contact(meeting, meeting->skin.points[point], probe.normal, probe.separation));
    }
}

static SoftProbe probe_convex(const Meeting *meeting, Vec3 point) {
    Manifold manifold;
    Pose pose = {point_from(point), QUAT_IDENTITY};
    collide_convex(&meeting->piece->shape, &meeting->ball, &pose, 2.0f * MAX_PARTICLE_REACH, &manifold);
    return manifold.count > 0 ? (SoftProbe){manifold.normal, manifold.separations[0]}
                              : (SoftProbe){{0.0f, 1.0f, 0.0f}, MAX_PARTICLE_REACH};
}

// `shape` lies in the piece's frame as `convex` says.
static void meet_face(const Meeting *meeting, uint32_t face, const Convex *convex) {
    const uint32_t *at = meeting->skin.faces[face].corners;
    const Vec3 *points = meeting->skin.points;
    Vec3 corners[3] = {points[at[0]], points[at[1]], points[at[2]]};
    bool solid = piece_is_solid(meeting->piece); // a trigger notices a face however it crosses it
    Manifold manifold = face_collide(corners, convex, meeting->reach + meeting->radius,
                                     solid && meeting->skin.soft->facts.closed);
    for (uint32_t i = 0; i < manifold.count; i++) {
        Vec3 on_face = vec3_from(point_offset(
            convex->origin, vec3_add_scaled(manifold.points[i], manifold.normal, -manifold.separations[i])));
        Vec3 shares = triangle_shares(on_face, corners[0], corners[1], corners[2]);
        if (vec3_largest(shares) <= CORNER_SHARE || !solid) {
            SoftContact *contact = add_contact(meeting, on_face, vec3_negate(manifold.normal),
                                               manifold.separations[i] - meeting->radius);
            skin_weigh_face(&meeting->skin, face, shares, 1.0f, contact);
        }
    }
}

// A convex piece lies wholly behind each corner's plane, so it is no nearer the face than any of those is.
// If all three corners are over one plane of it, they speak for the face.
static bool may_reach_between(const Meeting *meeting, const uint32_t at[3]) {
    float tolerance = BETWEEN_SHARE * meeting->skin.soft->facts.spacing;
    for (int i = 0; i < 3; i++) {
        SoftProbe probe = meeting->probes[at[i]];
        float nearest = probe.separation;
        bool level = true;
        for (int step = 1; step < 3; step++) {
            uint32_t other = at[(i + step) % 3];
            Vec3 span = vec3_sub(meeting->skin.points[other], meeting->skin.points[at[i]]);
            float height = probe.separation + vec3_dot(probe.normal, span);
            nearest = float_min(nearest, height);
            level &= meeting->probes[other].separation < height + tolerance;
        }
        if (level || nearest >= meeting->reach) {
            return false;
        }
    }
    return true;
}

static Bounds convex_reach(const Meeting *meeting) {
    Vec3 half = meeting->piece->shape.half;
    return bounds_grow((Bounds){vec3_negate(half), half}, meeting->reach + meeting->radius);
}

static void meet_convex(const Meeting *meeting) {
    const Shape *shape = &meeting->piece->shape;
    Bounds near = convex_reach(meeting);
    Convex convex = convex_at(shape, (Point){0});
    for (uint32_t face = 0; face < meeting->skin.face_count; face++) {
        if (!bounds_overlap(skin_face_bounds(&meeting->skin, face), near)) {
            continue;
        }
        const uint32_t *at = meeting->skin.faces[face].corners;
        for (int i = 0; i < 3; i++) {
            if (meeting->probes[at[i]].separation == INFINITY) {
                meeting->probes[at[i]] = probe_convex(meeting, meeting->skin.points[at[i]]);
                add_point_contact(meeting, at[i], meeting->probes[at[i]]);
            }
        }
        if (may_reach_between(meeting, at)) {
            meet_face(meeting, face, &convex);
        }
    }
}

// A piece whose middle is inside a closed body may meet no face at all. It is led out through the nearest.
static void meet_enclosed(const Meeting *meeting, Vec3 middle) {
    const Soft *soft = meeting->skin.soft;
    if (!bounds_contain(world_body_motion(meeting->world, soft->body)->extent, (Bounds){middle, middle}) ||
        !soft_encloses(soft, point_from(middle))) {
        return;
    }
    Closest exit = soft_closest(soft, middle, INFINITY);
    const uint32_t *at = meeting->skin.faces[exit.face].corners;
    const Vec3 *points = meeting->skin.points;
    float depth = exit.distance + meeting->radius + meeting->piece->shape.inner_radius;
    SoftContact *contact =
        add_contact(meeting, shares_mix(exit.shares, points[at[0]], points[at[1]], points[at[2]]),
                    vec3_negate(skin_face_normal(&meeting->skin, exit.face)), -depth);
    skin_weigh_face(&meeting->skin, exit.face, exit.shares, 1.0f, contact);
}

static uint32_t point_on_surface(const Meeting *meeting, uint32_t point, Manifold manifolds[MAX_MANIFOLDS]) {
    Pose pose = {point_from(meeting->skin.points[point]), QUAT_IDENTITY};
    return collide_surface(&meeting->piece->shape, &meeting->ball, &pose, meeting->reach,
                           meeting->world->runtime.isa, manifolds);
}

// Keeps the nearest contact as the point's probe.
static void probe_surface(const Meeting *meeting, uint32_t point) {
    Manifold manifolds[MAX_MANIFOLDS];
    uint32_t count = point_on_surface(meeting, point, manifolds);
    SoftProbe *nearest = &meeting->probes[point];
    *nearest = (SoftProbe){.separation = meeting->reach};
    for (uint32_t i = 0; i < count; i++) {
        SoftProbe probe = {manifolds[i].normal, manifolds[i].separations[0]};
        add_point_contact(meeting, point, probe);
        *nearest = probe.separation < nearest->separation ? probe : *nearest;
    }
}

// Returns the box around the points that it had to probe.
static Bounds probe_points(const Meeting *meeting) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t corner = 0; corner < 3 * meeting->skin.face_count; corner++) {
        uint32_t point = meeting->skin.faces[corner / 3].corners[corner % 3];
        if (meeting->probes[point].separation == INFINITY) {
            probe_surface(meeting, point);
            bounds = bounds_include(bounds, meeting->skin.points[point]);
        }
    }
    return bounds;
}

// Lists, in order, the triangles that may be in a box.
static const IndexArray *triangles_near(const Meeting *meeting, Bounds bounds) {
    IndexList triangles = index_list_start(meeting->world, &meeting->world->scratch.soft.items);
    surface_overlap(meeting->piece->shape.surface, meeting->world->runtime.isa, bounds, index_list_add,
                    &triangles);
    array_sort(*triangles.indices, compare_indices);
    return triangles.indices;
}

// Whether an edge runs from a point that touches a mesh to one behind the plane of that contact.
static bool edge_dives(const Meeting *meeting, uint32_t point, uint32_t other) {
    SoftProbe probe = meeting->probes[point];
    Vec3 run = vec3_sub(meeting->skin.points[other], meeting->skin.points[point]);
    return probe.separation < meeting->reach &&
           probe.separation + meeting->radius + vec3_dot(probe.normal, run) < 0.0f;
}

// If an edge passes through a mesh, the end that is on the other side from the body's centre has strayed. It
// is listed with the triangle.
static void note_crossing(const Meeting *meeting, uint32_t point, uint32_t other) {
    Vec3 from = meeting->skin.points[point], to = meeting->skin.points[other];
    const IndexArray *near = triangles_near(meeting, bounds_include((Bounds){from, from}, to));
    for (uint32_t i = 0; i < near->count; i++) {
        Triangle triangle = surface_triangle(meeting->piece->shape.surface, near->items[i]);
        if (segment_crosses(from, to, triangle.vertices)) {
            bool center_in_front =
                vec3_dot(vec3_sub(meeting->center, triangle.vertices[0]), triangle.normal) >= 0.0f;
            bool from_in_front = vec3_dot(vec3_sub(from, triangle.vertices[0]), triangle.normal) >= 0.0f;
            uint64_t stray = from_in_front == center_in_front ? other : point;
            *array_push(meeting->world, meeting->world->scratch.soft.keys) = stray << 32 | near->items[i];
            return;
        }
    }
}

// A mesh is solid from both sides, so it would keep a point that had passed through it. Such points are led
// back instead, and the contacts since `first` are made again without them.
static void untangle(const Meeting *meeting, uint32_t first) {
    SoftScratch *scratch = &meeting->world->scratch.soft;
    scratch->keys.count = 0;
    for (uint32_t corner = 0; corner < 3 * meeting->skin.face_count; corner++) {
        const uint32_t *at = meeting->skin.faces[corner / 3].corners;
        uint32_t from = at[corner % 3], to = at[(corner + 1) % 3];
        if (meeting->skin.soft->facts.tangled > 0 || edge_dives(meeting, from, to)) {
            note_crossing(meeting, from, to);
        }
    }
    if (scratch->keys.count == 0) {
        return;
    }
    scratch->contacts.count = first;
    probes_clear(meeting->probes, meeting->skin.point_count);
    for (uint32_t i = 0; i < scratch->keys.count; i++) {
        uint32_t point = (uint32_t)(scratch->keys.items[i] >> 32);
        if (meeting->probes[point].separation == INFINITY) {
            Triangle triangle =
                surface_triangle(meeting->piece->shape.surface, (uint32_t)scratch->keys.items[i]);
            float height =
                vec3_dot(vec3_sub(meeting->skin.points[point], triangle.vertices[0]), triangle.normal);
            meeting->probes[point] =
                (SoftProbe){height < 0.0f ? triangle.normal : vec3_negate(triangle.normal),
                            -fabsf(height) - meeting->radius};
            add_point_contact(meeting, point, meeting->probes[point]);
            scratch->contacts.items[scratch->contacts.count - 1].untangles = true;
        }
    }
    probe_points(meeting);
}

// A ridge is met as a capsule with no radius.
static void meet_ridge(const Meeting *meeting, Vec3 from, Vec3 to) {
    Vec3 run = vec3_sub(to, from);
    float half = 0.5f * vec3_length(run);
    Vec3 up = vec3_scale(run, (run.y < 0.0f ? -0.5f : 0.5f) / half);
    Shape rod = {.kind = SHAPE_CAPSULE,
                 .half = {0.0f, half, 0.0f},
                 .half_height = half,
                 .inner_radius = meeting->radius,
                 .outer_radius = half};
    Convex convex = convex_turned(&rod, quat_normalize((Quat){up.z, 0.0f, -up.x, 1.0f + up.y}));
    convex.origin = point_from(vec3_add_scaled(from, run, 0.5f));
    Bounds near = bounds_grow(bounds_include((Bounds){from, from}, to), meeting->reach + meeting->radius);
    for (uint32_t face = 0; face < meeting->skin.face_count; face++) {
        if (bounds_overlap(skin_face_bounds(&meeting->skin, face), near)) {
            meet_face(meeting, face, &convex);
        }
    }
}

static void meet_surface(const Meeting *meeting) {
    PhysdWorld *world = meeting->world;
    const Surface *surface = meeting->piece->shape.surface;
    uint32_t first = world->scratch.soft.contacts.count;
    Bounds bounds = probe_points(meeting);
    if (world->state.settings.soft.tangle_detection && surface_is_two_sided(surface)) {
        untangle(meeting, first);
    }
    const IndexArray *near = triangles_near(meeting, bounds_grow(bounds, meeting->reach + meeting->radius));
    for (uint32_t i = 0; i < near->count; i++) {
        Triangle triangle = surface_triangle(surface, near->items[i]);
        for (int edge = 0; edge < 3; edge++) {
            Vec3 from = triangle.vertices[edge], to = triangle.vertices[(edge + 1) % 3];
            bool open = triangle.edge_sine[edge] == 0.0f && triangle.edge_cosine[edge] < 0.0f;
            bool ridge = triangle.edge_sine[edge] > RIDGE_SINE ||
                         (triangle.edge_sine[edge] > 0.0f && triangle.edge_cosine[edge] < 0.0f);
            // Of the two triangles at an edge, the one that runs along it forward speaks for it.
            bool forward = from.x != to.x ? from.x < to.x : from.y != to.y ? from.y < to.y : from.z < to.z;
            if (open || (ridge && forward)) {
                meet_ridge(meeting, from, to);
            }
        }
    }
}

// One that has slipped to the far side of something thin is left to be pulled back.
static void add_inner_contact(const Meeting *meeting, uint32_t point, SoftProbe probe) {
    Vec3 inward = vec3_sub(meeting->center, meeting->skin.points[point]);
    if (probe.separation + meeting->radius + vec3_dot(probe.normal, inward) > 0.0f) {
        add_point_contact(meeting, point, probe);
    }
}

// A hard hit or a heavy load can drive a solid's inner particles out through its skin.
static void meet_inner_particles(const Meeting *meeting) {
    const Soft *soft = meeting->skin.soft;
    const Shape *shape = &meeting->piece->shape;
    if (soft->cells.count == 0 || meeting->skin.carried ||
        meeting->reach / soft->facts.spacing + soft->facts.peak_strain < CRUSHED_SHARE) {
        return;
    }
    for (uint32_t corner = 0; corner < 3 * meeting->skin.face_count; corner++) {
        meeting->probes[meeting->skin.faces[corner / 3].corners[corner % 3]].separation = 0.0f;
    }
    for (uint32_t i = 0; i < meeting->skin.point_count; i++) {
        Vec3 point = meeting->skin.points[i];
        if (meeting->probes[i].separation != INFINITY) {
            continue;
        }
        if (shape->kind == SHAPE_SURFACE) {
            Manifold manifolds[MAX_MANIFOLDS];
            for (uint32_t found = point_on_surface(meeting, i, manifolds); found-- > 0;) {
                add_inner_contact(meeting, i,
                                  (SoftProbe){manifolds[found].normal, manifolds[found].separations[0]});
            }
        } else if (bounds_overlap((Bounds){point, point}, convex_reach(meeting))) {
            add_inner_contact(meeting, i, probe_convex(meeting, point));
        }
    }
}

// What is tied into a body, such as a bone, may stay inside it.
static bool soft_is_attached_to(const Soft *soft, uint32_t body) {
    for (uint32_t i = 0; i < soft->holds.count; i++) {
        if (!hold_is_pin(&soft->holds.items[i]) && soft->holds.items[i].def.body.index == body) {
            return true;
        }
    }
    return false;
}

void contacts_with_piece(PhysdWorld *world, uint32_t body, uint32_t other, uint32_t piece, float reach) {
    const Soft *soft = world_soft(world, body);
    float radius = soft->facts.radius;
    Meeting meeting = {.world = world,
                       .skin = skin_of(world, soft, soft_shows_carried(soft), 0),
                       .own = world_body_compound(world, body)->pieces,
                       .piece = &world_body_compound(world, other)->pieces[piece],
                       .piece_index = piece,
                       .radius = radius,
                       .reach = reach,
                       .ball = {.kind = SHAPE_SPHERE,
                                .half = vec3_splat(radius),
                                .radius = radius,
                                .inner_radius = radius,
                                .outer_radius = radius}};
    Pose pose = piece_world_pose(meeting.piece, world_body_pose(world, other));
    Mat3 axes = mat3_from_quat(pose.rotation);
    meeting.axes = pose.rotation;
    meeting.origin = pose_unapply(pose, world_body_pose(world, body)->position);
    meeting.probes = array_resize(world, world->scratch.soft.probes, meeting.skin.point_count);
    for (uint32_t i = 0; i < meeting.skin.point_count; i++) {
        meeting.skin.points[i] =
            vec3_from(point_offset(meeting.origin, mat3_apply_transposed(axes, meeting.skin.points[i])));
    }
    probes_clear(meeting.probes, meeting.skin.point_count);
    meeting.center = vec3_from(pose_unapply(pose, world_body_center(world, body)));
    if (meeting.piece->shape.kind == SHAPE_SURFACE) {
        meet_surface(&meeting);
    } else {
        meet_convex(&meeting);
        bool expels = world->state.settings.soft.overlap_constraints && !soft_is_attached_to(soft, other);
        if (soft->facts.closed && (expels || !piece_is_solid(meeting.piece))) {
            meet_enclosed(&meeting,
                          vec3_from(point_sub(pose.position, world_body_pose(world, body)->position)));
        }
    }
    meet_inner_particles(&meeting);
}
