// scene_raycast.
#include "physd/query.h"
#include "protocol/observe/body_view.h"
#include "protocol/scene/material.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

enum { MAX_HITS = 256 };

typedef struct RaycastArguments {
    Target target;
    PhysdRay ray;
    uint32_t max_hits, mask;
    List exclude;
} RaycastArguments;

static const Field raycast_fields[] = {
    WORLD_FIELD,
    {"origin", &type_point, "Where the ray starts", "m", AT(RaycastArguments, ray.origin),
     .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE},
    {"direction", &type_direction, "Of any length", AT(RaycastArguments, ray.direction)},
    {"max_distance", &type_double, "How far to look", "m", AT(RaycastArguments, ray.max_distance),
     .initial = 1000, .flags = FIELD_ABOVE_MIN, .max = 4 * PHYSD_MAX_COORDINATE},
    {"max_hits", &type_u32, "The most to list", AT(RaycastArguments, max_hits), .initial = 8, .min = 1,
     .max = MAX_HITS},
    {"mask", &type_bits, "Sees colliders whose group shares a bit with it", AT(RaycastArguments, mask),
     .initial = UINT32_MAX},
    {"exclude", &type_names, "Bodies to pass through", AT(RaycastArguments, exclude)},
    {0},
};

static void set_defaults(void *record) {
    ((RaycastArguments *)record)->ray.direction.y = -1;
}

static const Field hit_fields[] = {
    {"entity", &type_string, .about = "The body's handle"},
    {"name", &type_name, .about = "The body's name"},
    {"collider", &type_u32, .about = "Its index among the body's"},
    {"collider_name", &type_name, "If it has one", .flags = FIELD_OPTIONAL},
    {"distance", &type_double, "From the origin", .unit = "m"},
    {"point", &type_point, "In the world", .unit = "m"},
    {"normal", &type_vec3, .about = "Of the surface, outward"},
    {"material", &type_string, "The collider's preset", .flags = FIELD_NULLABLE},
    {0},
};

static void write_hit(JsonWriter *json, const PhysdWorld *physics, const PhysdHit *hit) {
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
    json_end_object(json);
}

static bool raycast(Job *job) {
    const RaycastArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    PhysdBodyId *excluded = job_alloc(job, arguments->exclude.count, sizeof *excluded);
    if (!excluded || !bodies_need(physics, arguments->exclude, "exclude", excluded, job->fault)) {
        return false;
    }
    PhysdFilter filter = {arguments->mask, excluded, arguments->exclude.count};
    PhysdHit hits[MAX_HITS];
    uint32_t count = physd_raycast(physics, &arguments->ray, &filter, hits, arguments->max_hits);
    json_point(job->json, "origin", arguments->ray.origin);
    json_point(job->json, "direction", arguments->ray.direction);
    json_uint(job->json, "hit_count", count);
    json_begin_array(job->json, "hits");
    for (uint32_t i = 0; i < count; i++) {
        write_hit(job->json, physics, &hits[i]);
    }
    json_end_array(job->json);
    return true;
}

const Tool scene_raycast_tool = {
    .name = "scene_raycast",
    .about =
        "Cast a ray, and list what it hits, nearest first. It sees every edit at once, with no step needed.",
    .details = "There is one hit for each collider. A ray that starts inside a solid hits it at distance 0. "
               "Triggers, "
               "disabled bodies and colliders that cannot collide are passed through.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(RaycastArguments, raycast_fields), .defaults = set_defaults},
    .result =
        (const Field[]){
            {"origin", &type_point, .about = "As given"},
            {"direction", &type_point, .about = "As given"},
            {"hit_count", &type_u32, .about = "How many are listed"},
            {"hits", LIST_OF(OBJECT_OF(hit_fields)), .about = "Nearest first"},
            {0},
        },
    .example = "{\"origin\":[0,20,0],\"direction\":[0,-1,0]}",
    .handle = raycast,
};
