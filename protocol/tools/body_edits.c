// body_add, body_remove and body_push.
#include "physd/joint.h"
#include "protocol/base/names.h"
#include "protocol/scene/body.h"
#include "protocol/scene/shape_report.h"
#include "protocol/soft/region.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct AddArguments {
    Target target;
    NewBodies bodies;
} AddArguments;

static const Field add_fields[] = {
    WORLD_FIELD,
    {"bodies", &new_bodies_type,
     "Each like {name, type, shape, size or radius, position, velocity, material}", AT(AddArguments, bodies),
     .flags = FIELD_REQUIRED, .max = PHYSD_MAX_BODIES},
    {0},
};

static bool add_bodies(Job *job) {
    const NewBodies *bodies = &((const AddArguments *)job->arguments)->bodies;
    PhysdBodyId *ids = job_alloc(job, bodies->count, sizeof *ids);
    if (!ids || (bodies->linked && !world_guard(job->world, job->fault))) {
        return false;
    }
    if (!new_bodies_add(job->world->physics, bodies, ids, job->fault)) {
        return fault_in_key(job->fault, "bodies");
    }
    json_begin_array(job->json, "names");
    for (uint32_t i = 0; i < bodies->count; i++) {
        json_string(job->json, NULL, physd_body_name(job->world->physics, ids[i]));
    }
    json_end_array(job->json);
    json_begin_array(job->json, "warnings");
    geometry_write_warnings(job->json, bodies->defs, bodies->count);
    new_bodies_warn(job->json, bodies);
    json_end_array(job->json);
    return true;
}

const Tool body_add_tool = {
    .name = "body_add",
    .about =
        "Add bodies, all or none. type is dynamic (default), static or kinematic. A box takes size [x,y,z] "
        "(full extents), a sphere radius, a capsule, cylinder or cone radius and height. For hull, mesh and "
        "heightfield see describe \"shape\". With no material or mass, "
        "density is 1 kg/m^3.",
    .kind = TOOL_EDIT,
    .flags = TOOL_ADDITIVE,
    .arguments = &(const Type){RECORD(AddArguments, add_fields)},
    .result = (const Field[]){{"names", LIST_OF(&type_name), .about = "Given or generated, in order"},
                              {"warnings", LIST_OF(&type_string),
                               .about = "On geometry that was mended, and on rigs"},
                              {0}},
    .example = "{\"bodies\":[{\"name\":\"marble\",\"shape\":\"sphere\",\"radius\":0.2,\"position\":[0,3,6],"
               "\"material\":\"glass\"}]}",
    .handle = add_bodies,
};

typedef struct RemoveArguments {
    Target target;
    const char *body, *match;
} RemoveArguments;

static const Field remove_fields[] = {
    WORLD_FIELD,
    {"body", &type_name, "A body's name", AT(RemoveArguments, body)},
    {"match", &type_name, "Or a glob, such as \"brick*\"", AT(RemoveArguments, match)},
    {0},
};

static bool finish_remove(Reader *reader, void *record) {
    const RemoveArguments *remove = record;
    return !remove->body != !remove->match ||
           fault_set(reader->fault, FAULT_INVALID, "body",
                     remove->body ? "cannot be given with match" : "is required, or else match");
}

static bool remove_one(Job *job, PhysdBodyId id, uint32_t *removed) {
    PhysdError error;
    ++*removed;
    return physd_body_remove(job->world->physics, id, &error) || fault_from_physics(job->fault, &error);
}

static bool remove_matches(Job *job, const char *glob, uint32_t *removed) {
    const PhysdWorld *physics = job->world->physics;
    FOR_EACH_BODY(physics, id) {
        if (name_matches(glob, physd_body_name(physics, id)) &&
            !(world_guard(job->world, job->fault) && remove_one(job, id, removed))) {
            return false;
        }
    }
    return true;
}

static bool remove_bodies(Job *job) {
    const RemoveArguments *arguments = job->arguments;
    uint32_t joints = physd_world_joint_counts(job->world->physics).joints;
    uint32_t removed = 0;
    PhysdBodyId id;
    bool done = arguments->match ? remove_matches(job, arguments->match, &removed)
                                 : body_need(job->world->physics, arguments->body, "body", &id, job->fault) &&
                                       remove_one(job, id, &removed);
    json_uint(job->json, "removed", removed);
    json_uint(job->json, "joints_removed", joints - physd_world_joint_counts(job->world->physics).joints);
    return done;
}

const Tool body_remove_tool = {
    .name = "body_remove",
    .about = "Remove a body, or all that match a glob, with their joints. What rested on them wakes.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(RemoveArguments, remove_fields), .finish = finish_remove},
    .result = (const Field[]){{"removed", &type_u32, .about = "How many bodies"},
                              {"joints_removed", &type_u32, .about = "And how many joints went with them"},
                              {0}},
    .example = "{\"body\":\"crate\"}",
    .handle = remove_bodies,
};

typedef struct Radial {
    Given given;
    PhysdPoint center;
    float radius, impulse;
} Radial;

#define COORDINATES .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE

static const Field radial_fields[] = {
    {"center", &type_point, "Of the blast", "m", AT(Radial, center), .flags = FIELD_REQUIRED, COORDINATES},
    {"radius", &type_float, "Where it fades to nothing", "m", AT(Radial, radius),
     .flags = FIELD_REQUIRED | FIELD_ABOVE_MIN, .max = PHYSD_MAX_COORDINATE},
    {"impulse", &type_float, "At the centre", "N s", AT(Radial, impulse), .flags = FIELD_REQUIRED},
    {0},
};

typedef struct PushSpec {
    Given given;
    const char *body;
    PhysdPush push;
    PhysdRegion region;
    float radius;
} PushSpec;

#define PUSH(member) AT(PushSpec, push.member), .flags = FIELD_OPTIONAL
enum { MAX_PUSH_TICKS = 1000000 };

static const Field push_spec_fields[] = {
    {"body", &type_name, "A dynamic body's name", AT(PushSpec, body)},
    {"impulse", &type_vec3, "At once: mass times the change of velocity", "N s", PUSH(impulse)},
    {"angular_impulse", &type_vec3, "At once", "N m s", PUSH(angular_impulse)},
    {"force", &type_vec3, "For `ticks` ticks", "N", PUSH(force)},
    {"torque", &type_vec3, "For `ticks` ticks", "N m", PUSH(torque)},
    {"point", &type_point, "Where in the world it acts; default the centre of mass", PUSH(point),
     COORDINATES},
    {"radius", &type_float, "Soft body: how far from `point` it reaches", "m", AT(PushSpec, radius),
     .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_SIZE},
    {"region", &region_type, "Soft body: the particles that it pushes", AT(PushSpec, region)},
    {"ticks", &type_u32, "How long force and torque last", AT(PushSpec, push.ticks), .initial = 1, .min = 1,
     .max = MAX_PUSH_TICKS},
    {0},
};

static bool finish_push_spec(Reader *reader, void *record) {
    PushSpec *spec = record;
    spec->push.at_point = is_given(spec, &spec->push.point);
    bool lasting = is_given(spec, &spec->push.force) || is_given(spec, &spec->push.torque);
    if (!lasting && !is_given(spec, &spec->push.impulse) && !is_given(spec, &spec->push.angular_impulse)) {
        return fault_set(reader->fault, FAULT_INVALID, NULL,
                         "give impulse, angular_impulse, force or torque; or radial alone");
    }
    if (spec->push.at_point && !is_given(spec, &spec->push.force) && !is_given(spec, &spec->push.impulse)) {
        return fault_set(reader->fault, FAULT_INVALID, "point",
                         "applies to force and impulse; a torque or angular_impulse acts on the whole body");
    }
    return lasting || spec->push.ticks == 1 ||
           fault_set(reader->fault, FAULT_INVALID, "ticks",
                     "applies to force and torque; an impulse acts once");
}

typedef struct PushArguments {
    Target target;
    Radial radial;
    PushSpec spec;
} PushArguments;

static const Field push_fields[] = {
    WORLD_FIELD,
    {"spec", &(const Type){RECORD(PushSpec, push_spec_fields), .finish = finish_push_spec},
     AT(PushArguments, spec), .flags = FIELD_INLINE},
    {"radial", &(const Type){RECORD(Radial, radial_fields)},
     "In place of a body: a blast that pushes all near it", AT(PushArguments, radial)},
    {0},
};

static bool finish_push(Reader *reader, void *record) {
    const PushArguments *push = record;
    if (is_given(push, &push->radial)) {
        return !is_given(push, &push->spec) ||
               fault_set(reader->fault, FAULT_INVALID,
                         record_first_given(push_spec_fields, &push->spec)->name,
                         "cannot be given with radial");
    }
    return push->spec.body || fault_set(reader->fault, FAULT_INVALID, "body", "is required, or else radial");
}

static bool push_part(Job *job, PhysdBodyId id, const PushSpec *spec) {
    const PhysdPush *push = &spec->push;
    bool by_region = is_given(spec, &spec->region);
    const char *field = by_region ? "region" : "radius";
    if (by_region == push->at_point || (by_region && is_given(spec, &spec->radius))) {
        return fault_set(job->fault, FAULT_INVALID, field,
                         by_region ? "cannot be given with point or radius" : "needs point");
    }
    if (is_given(spec, &push->torque) || is_given(spec, &push->angular_impulse)) {
        return fault_set(job->fault, FAULT_INVALID, field,
                         "takes impulse and force; torque and angular_impulse act on a whole body");
    }
    PhysdSoftPush part = {push->force,    push->impulse, push->ticks, spec->region,
                          push->at_point, push->point,   spec->radius};
    PhysdError error;
    return soft_need(job->world->physics, id, field, job->fault) &&
           (physd_soft_push(job->world->physics, id, &part, &error) ||
            fault_from_physics(job->fault, &error));
}

static bool push_bodies(Job *job) {
    const PushArguments *arguments = job->arguments;
    const Radial *radial = &arguments->radial;
    PhysdWorld *physics = job->world->physics;
    PhysdError error;
    PhysdBodyId id;
    uint32_t pushed = 1;
    if (is_given(arguments, radial)) {
        if (!physd_world_push_radial(physics, radial->center, radial->radius, radial->impulse, &pushed,
                                     &error)) {
            fault_from_physics(job->fault, &error);
            return fault_in_key(job->fault, "radial");
        }
    } else if (!body_need(physics, arguments->spec.body, "body", &id, job->fault)) {
        return false;
    } else if (is_given(&arguments->spec, &arguments->spec.region) ||
               is_given(&arguments->spec, &arguments->spec.radius)) {
        if (!push_part(job, id, &arguments->spec)) {
            return false;
        }
    } else if (!physd_body_push(physics, id, &arguments->spec.push, &error)) {
        return fault_from_physics(job->fault, &error);
    }
    json_uint(job->json, "pushed", pushed);
    return true;
}

const Tool body_push_tool = {
    .name = "body_push",
    .about = "Push a body with an impulse or a force, or many with a blast. It moves once the world steps.",
    .kind = TOOL_EDIT,
    .flags = TOOL_ADDITIVE,
    .arguments = &(const Type){RECORD(PushArguments, push_fields), .finish = finish_push},
    .result = (const Field[]){{"pushed", &type_u32, .about = "How many bodies"}, {0}},
    .example = "{\"body\":\"crate\",\"impulse\":[1400,0,0]}",
    .handle = push_bodies,
};
