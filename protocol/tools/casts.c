// scene_raycast and scene_shapecast.
#include "protocol/observe/body_view.h"
#include "protocol/query/filter.h"
#include "protocol/query/probe.h"
#include "protocol/scene/material.h"
#include "protocol/soft/view.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#define MAX_HITS 256

// What both casts take.
typedef struct PathSpec {
    Given given;
    PhysdPoint direction;
    double max_distance;
    uint32_t max_hits;
    FilterSpec filter;
} PathSpec;

static const Field path_fields[] = {
    {"direction", &type_direction, "Of any length", AT(PathSpec, direction)},
    MAX_DISTANCE_FIELD(PathSpec),
    {"max_hits", &type_u32, "The nearest this many are returned", AT(PathSpec, max_hits), .initial = 8,
     .min = 1, .max = MAX_HITS},
    {"filter", &filter_type, AT(PathSpec, filter), .flags = FIELD_INLINE},
    {0},
};

static void path_defaults(void *record) {
    ((PathSpec *)record)->direction.y = -1.0;
}

static const Type path_type = {RECORD(PathSpec, path_fields), .defaults = path_defaults};

static const Field hit_fields[] = {
    {"entity", &type_string, .about = "The body's handle"},
    {"name", &type_string, .about = "The body's name"},
    {"collider", &type_u32, .about = "Its index among the body's colliders"},
    {"collider_name", &type_string, .about = "If the collider has one", .flags = FIELD_OPTIONAL},
    {"distance", &type_double, .about = "Travelled until the hit", .unit = "m"},
    {"point", &type_point, .unit = "m"},
    {"normal", &type_vec3, .about = "Out of what was hit; from inside it, the direction reversed"},
    {"material", &type_string, .flags = FIELD_NULLABLE},
    {"soft", &soft_spot_type, "Where on a soft body it landed", .flags = FIELD_OPTIONAL},
    {0},
};

static const Field hits_fields[] = {
    {"origin", &type_point, .about = "Where the cast started"},
    {"direction", &type_point, .about = "As given"},
    {"hit_count", &type_u32, .about = "How many are listed"},
    {"hits", LIST_OF(OBJECT_OF(hit_fields)), .about = "Nearest first, one for each collider"},
    {"more", &type_bool, .about = "Whether max_hits left any out"},
    {0},
};

static void hit_write(JsonWriter *json, const PhysdWorld *physics, const PhysdHit *hit) {
    PhysdBodyDef def = physd_body_get(physics, hit->body);
    const PhysdCollider *collider = &def.colliders[hit->collider];
    json_begin_object(json, NULL);
    body_write_entity(json, "entity", hit->body);
    json_string(json, "name", def.name);
    json_uint(json, "collider", hit->collider);
    if (collider->name) {
        json_string(json, "collider_name", collider->name);
    }
    json_double(json, "distance", hit->distance);
    json_point(json, "point", hit->point);
    json_vec3(json, "normal", hit->normal);
    json_string(json, "material", material_name(&collider->material));
    soft_write_spot(json, "soft", physics, hit->body, hit->point);
    json_end_object(json);
}

// The casts look for one hit more than is wanted, to learn whether the list is cut.
static void hits_write(Job *job, PhysdPoint origin, const PathSpec *path, const PhysdHit *hits,
                       uint32_t count) {
    uint32_t listed = count < path->max_hits ? count : path->max_hits;
    json_point(job->json, "origin", origin);
    json_point(job->json, "direction", path->direction);
    json_uint(job->json, "hit_count", listed);
    json_begin_array(job->json, "hits");
    for (uint32_t i = 0; i < listed; i++) {
        hit_write(job->json, job->world->physics, &hits[i]);
    }
    json_end_array(job->json);
    json_bool(job->json, "more", count > listed);
}

static bool path_filter(Job *job, const PathSpec *path, PhysdFilter *filter) {
    return filter_resolve(&path->filter, job->world->physics, (PhysdBodyId){0}, job->arena, filter,
                          job->fault);
}

typedef struct RaycastArguments {
    Target target;
    PhysdPoint origin;
    PathSpec path;
} RaycastArguments;

static const Field raycast_fields[] = {
    WORLD_FIELD,
    {"origin", &type_point, "Where the ray starts", "m", AT(RaycastArguments, origin), WITHIN_WORLD},
    {"path", &path_type, AT(RaycastArguments, path), .flags = FIELD_INLINE},
    {0},
};

static bool raycast(Job *job) {
    const RaycastArguments *arguments = job->arguments;
    const PathSpec *path = &arguments->path;
    PhysdFilter filter;
    if (!path_filter(job, path, &filter)) {
        return false;
    }
    PhysdRay ray = {arguments->origin, path->direction, path->max_distance};
    PhysdHit hits[MAX_HITS + 1];
    uint32_t count = physd_raycast(job->world->physics, &ray, &filter, hits, path->max_hits + 1);
    hits_write(job, ray.origin, path, hits, count);
    return true;
}

const Tool scene_raycast_tool = {
    .name = "scene_raycast",
    .about = "Cast a ray and list the colliders that it hits, nearest first. Use it for ground height and "
             "line of sight. It sees every edit at once, in any mode.",
    .details = "A ray that starts inside a solid, or on its surface, hits it at distance 0. Meshes and "
               "heightfields are hit from either side. Triggers, colliders with can_collide off and disabled "
               "bodies are passed through. For many rays use scene_scan.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(RaycastArguments, raycast_fields)},
    .result = hits_fields,
    .example = "{\"origin\":[0,20,0],\"direction\":[0,-1,0],\"max_hits\":4}",
    .handle = raycast,
};

typedef struct ShapecastArguments {
    Target target;
    PathSpec path;
    ProbeSpec probe;
} ShapecastArguments;

static const Field shapecast_fields[] = {
    WORLD_FIELD,
    {"probe", &probe_type, AT(ShapecastArguments, probe), .flags = FIELD_INLINE | FIELD_REQUIRED},
    {"path", &path_type, AT(ShapecastArguments, path), .flags = FIELD_INLINE},
    {0},
};

static bool shapecast(Job *job) {
    const ShapecastArguments *arguments = job->arguments;
    const PathSpec *path = &arguments->path;
    PhysdFilter filter;
    if (!path_filter(job, path, &filter)) {
        return false;
    }
    PhysdShapeCast cast = {arguments->probe.probe, path->direction, path->max_distance};
    PhysdHit hits[MAX_HITS + 1];
    uint32_t count;
    PhysdError error;
    if (!physd_shapecast(job->world->physics, &cast, &filter, hits, path->max_hits + 1, &count, &error)) {
        return probe_fault(job->fault, error);
    }
    hits_write(job, cast.probe.position, path, hits, count);
    return true;
}

const Tool scene_shapecast_tool = {
    .name = "scene_shapecast",
    .about = "Slide a shape along a direction and list the colliders that it would hit, nearest first. Use "
             "it to learn whether something fits through, or where it would land.",
    .details = "The shape does not turn. A hit's distance is how far the shape has moved, and its point is "
               "where the two touch. What the shape overlaps or touches at the start is hit at distance 0. "
               "The shape must be a solid, so not an exact mesh or a heightfield.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(ShapecastArguments, shapecast_fields)},
    .result = hits_fields,
    .example = "{\"shape\":\"sphere\",\"radius\":0.5,\"position\":[0,20,0],\"direction\":[0,-1,0]}",
    .handle = shapecast,
};
