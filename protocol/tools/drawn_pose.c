// drawn_pose.
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct DrawnArguments {
    Target target;
    const char *body, *match;
    double alpha;
    Page page;
} DrawnArguments;

static const Field drawn_fields[] = {
    WORLD_FIELD,
    {"body", &type_name, "One body's name", AT(DrawnArguments, body)},
    {"match", &type_name, "Or a glob; with neither, every body", AT(DrawnArguments, match)},
    {"alpha", &type_double, "0 is the tick before the last, 1 the last; default where the clock stands",
     AT(DrawnArguments, alpha), .flags = FIELD_OPTIONAL, .max = 1},
    {"page", &page_type, AT(DrawnArguments, page), .flags = FIELD_INLINE},
    {0},
};

static bool finish_drawn(Reader *reader, void *record) {
    const DrawnArguments *drawn = record;
    return !drawn->body || !(drawn->match || is_given(drawn, &drawn->page)) ||
           fault_set(reader->fault, FAULT_INVALID, "body", "cannot be given with match, limit or cursor");
}

static const Field pose_fields[] = {
    {"name", &type_name, .about = "Of the body"},
    {"position", &type_point, "Where to draw it", .unit = "m"},
    {"rotation", &type_quat, .about = "How to turn it"},
    {"simulated_position", &type_point, "Where the last tick left it", .unit = "m"},
    {"simulated_rotation", &type_quat, .about = "Likewise"},
    {"interpolated", &type_bool, .about = "False if the last tick did not move it, or it was placed since"},
    {0},
};

static void write_pose(JsonWriter *json, const World *world, PhysdBodyId id, double alpha) {
    PhysdBodyDef simulated = physd_body_get(world->physics, id);
    PhysdBodyDef drawn = simulated;
    bool interpolated = drawn_blend(world, id, alpha, &drawn);
    json_begin_object(json, NULL);
    json_string(json, "name", drawn.name);
    json_point(json, "position", drawn.position);
    json_quat(json, "rotation", drawn.rotation);
    json_point(json, "simulated_position", simulated.position);
    json_quat(json, "simulated_rotation", simulated.rotation);
    json_bool(json, "interpolated", interpolated);
    json_end_object(json);
}

static bool read_drawn_poses(Job *job) {
    const DrawnArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    double alpha = is_given(arguments, &arguments->alpha) ? arguments->alpha : drawn_alpha(job->world);
    PhysdBodyId id;
    if (arguments->body && !body_need(physics, arguments->body, "body", &id, job->fault)) {
        return false;
    }
    json_double(job->json, "alpha", alpha);
    json_begin_array(job->json, "bodies");
    if (arguments->body) {
        write_pose(job->json, job->world, id, alpha);
        json_end_array(job->json);
        page_write(job->json, 1, false, 0);
        return true;
    }
    id = body_next_match(physics, arguments->match, arguments->page.cursor);
    for (uint32_t listed = 0; id.generation && listed < arguments->page.limit; listed++) {
        write_pose(job->json, job->world, id, alpha);
        id = body_next_match(physics, arguments->match, id.index + 1);
    }
    json_end_array(job->json);
    page_write(job->json, bodies_count_matches(physics, arguments->match), id.generation != 0, id.index);
    return true;
}

const Tool drawn_pose_tool = {
    .name = "drawn_pose",
    .about =
        "Where to draw bodies right now: blended between the last two ticks, as far as the clock has got.",
    .details = "For cameras and markers that must move smoothly at a frame rate other than the tick rate. "
               "Game logic wants the simulated pose. Pausing holds the blend where it is, and after sim_step "
               "it stands at 1.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE,
    .arguments = &(const Type){RECORD(DrawnArguments, drawn_fields), .finish = finish_drawn},
    .result =
        (const Field[]){
            {"alpha", &type_double, .about = "How far into the gap between the two ticks, from 0 to 1"},
            {"bodies", LIST_OF(OBJECT_OF(pose_fields)), .about = "In the world's own order"},
            {"page", &page_result_type, .flags = FIELD_INLINE},
            {0},
        },
    .setup = "[{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":30}}]",
    .example = "{\"body\":\"crate\",\"alpha\":0.5}",
    .handle = read_drawn_poses,
};
