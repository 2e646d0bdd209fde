// What liquid is at a point, from where an upright line through it enters and leaves each piece.
#include "physics/liquid/sample.h"

#include "physics/body/motion.h"
#include "physics/contact/filter.h"
#include "physics/contact/pieces.h"
#include "physics/liquid/liquids.h"
#include "physics/query/ray.h"
#include "physics/world/hash.h"

// A line heeds this many pieces of liquid, the densest first.
#define MAX_STRETCHES 4

// Where the line is in one piece, in m above its middle.
typedef struct Stretch {
    float density;
    uint32_t body, piece;
    double bottom, top;
} Stretch;

typedef struct Sounding {
    const PhysdWorld *world;
    uint32_t asker, liquid;
    Point point, up;
    float reach;
    uint32_t count;
    Stretch stretches[MAX_STRETCHES + 1];
} Sounding;

static bool stretch_precedes(const Stretch *a, const Stretch *b) {
    if (a->density != b->density) {
        return a->density > b->density;
    }
    return a->body != b->body ? a->body < b->body : a->piece < b->piece;
}

static bool sound_piece(void *context, uint32_t index) {
    Sounding *sounding = context;
    const PhysdWorld *world = sounding->world;
    const Piece *piece = &world_body_compound(world, sounding->liquid)->pieces[index];
    if (!piece->trigger || (sounding->asker != NONE &&
                            !pieces_match(piece, world_body_compound(world, sounding->asker)->pieces))) {
        return true;
    }
    Pose pose = piece_world_pose(piece, world_body_pose(world, sounding->liquid));
    Ray line = {pose_unapply(pose, sounding->point), quat_unrotate_point(pose.rotation, sounding->up), 0.0};
    Stretch stretch = {world_liquid(world, sounding->liquid)->density, sounding->liquid, index, 0.0, 0.0};
    if (line_cross_convex(&line, &piece->shape, &stretch.bottom, &stretch.top) &&
        stretch.bottom <= sounding->reach && stretch.top >= -sounding->reach) {
        uint32_t place = sounding->count;
        for (; place > 0 && stretch_precedes(&stretch, &sounding->stretches[place - 1]); place--) {
            sounding->stretches[place] = sounding->stretches[place - 1];
        }
        sounding->stretches[place] = stretch;
        sounding->count += sounding->count < MAX_STRETCHES;
    }
    return true;
}

static Bounds bounds_around(Point point, float reach) {
    return bounds_at((Bounds){vec3_splat(-reach), vec3_splat(reach)}, point);
}

static bool sound_liquid(void *context, uint32_t liquid) {
    Sounding *sounding = context;
    const PhysdWorld *world = sounding->world;
    if (sounding->asker == NONE || !bodies_ignore(world, sounding->asker, liquid)) {
        Point local = pose_unapply(*world_body_pose(world, liquid), sounding->point);
        sounding->liquid = liquid;
        compound_overlap(world_body_compound(world, liquid), world->runtime.isa,
                         bounds_around(local, sounding->reach), sound_piece, sounding);
    }
    return true;
}

static Sounding sound(const PhysdWorld *world, uint32_t asker, Point point, float reach) {
    Sounding sounding = {
        .world = world, .asker = asker, .point = point, .up = world_up(world), .reach = reach};
    liquids_visit(world, bounds_around(point, reach), sound_liquid, &sounding);
    return sounding;
}

bool liquid_at(const PhysdWorld *world, Point point, LiquidSample *sample) {
    Sounding sounding = sound(world, NONE, point, 0.0f);
    if (sounding.count == 0) {
        return false;
    }
    const Stretch *densest = sounding.stretches;
    *sample = (LiquidSample){densest->density, world_liquid(world, densest->body)->drag,
                             liquid_velocity(world, densest->body, point), (float)densest->top};
    return true;
}

LiquidColumn liquid_column(const PhysdWorld *world, uint32_t body, Point point, float height) {
    Sounding sounding = sound(world, body, point, 0.5f * height);
    LiquidColumn column = {.liquid = sounding.count > 0 ? sounding.stretches->body : NONE};
    double wet_bottom = 0.0, wet_top = 0.0; // of what the denser liquids have taken
    for (const Stretch *stretch = sounding.stretches; stretch < sounding.stretches + sounding.count;
         stretch++) {
        double bottom = double_max(stretch->bottom, -sounding.reach);
        double top = double_min(stretch->top, sounding.reach);
        double taken = double_max(double_min(top, wet_top) - double_max(bottom, wet_bottom), 0.0);
        float share = (float)((top - bottom - taken) / height);
        if (!(share > 0.0f)) {
            continue;
        }
        wet_bottom = column.share > 0.0f ? double_min(wet_bottom, bottom) : bottom;
        wet_top = column.share > 0.0f ? double_max(wet_top, top) : top;
        column.share += share;
        float weight = share / column.share;
        column.density += weight * (stretch->density - column.density);
        column.drag += weight * (world_liquid(world, stretch->body)->drag - column.drag);
        column.velocity = vec3_add_scaled(
            column.velocity, vec3_sub(liquid_velocity(world, stretch->body, point), column.velocity), weight);
    }
    return column;
}

typedef struct Stamping {
    const PhysdWorld *world;
    uint64_t sum;
} Stamping;

static bool stamp_liquid(void *context, uint32_t liquid) {
    Stamping *stamping = context;
    const PhysdWorld *world = stamping->world;
    stamping->sum += hash_bytes(world_liquid(world, liquid), sizeof(PhysdLiquid), body_hash(world, liquid));
    return true;
}

uint64_t liquids_stamp(const PhysdWorld *world, Bounds bounds) {
    Stamping stamping = {world, 0};
    liquids_visit(world, bounds, stamp_liquid, &stamping);
    return stamping.sum;
}

static bool note_found(void *context, uint32_t liquid) {
    (void)liquid;
    *(bool *)context = true;
    return false;
}

bool liquids_near(const PhysdWorld *world, Bounds bounds) {
    bool found = false;
    liquids_visit(world, bounds, note_found, &found);
    return found;
}
