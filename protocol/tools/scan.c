// scene_scan.
#include "protocol/query/scan.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct ScanArguments {
    Target target;
    ScanSpec scan;
} ScanArguments;

static const Field argument_fields[] = {
    WORLD_FIELD,
    {"scan", &scan_type, AT(ScanArguments, scan), .flags = FIELD_INLINE | FIELD_REQUIRED},
    {0},
};

static CallStatus scan_run(Job *job) {
    const ScanArguments *arguments = job->arguments;
    if (!job->state &&
        (!job_begin_state(job, sizeof(Scan), NULL) ||
         !scan_begin(job->state, &arguments->scan, job->world->physics, job->arena, job->json, job->fault))) {
        return CALL_FAILED;
    }
    Scan *scan = job->state;
    while (scan_continue(scan, job->json)) {
        job->done = scan->done;
        job->total = scan->total;
        if (job_slice_is_over(job)) {
            return CALL_RUNNING;
        }
    }
    return CALL_DONE;
}

const Tool scene_scan_tool = {
    .name = "scene_scan",
    .about = "Cast many rays at one tick and return the distance to each one's first hit, or -1. Give one "
             "of: rays, a lidar pattern, a depth camera.",
    .details = "Rays and patterns are in the sensor's frame, which is the world's unless position, rotation, "
               "direction or body moves it. A scan has at most 1,000,000 rays. A long one sees the world as "
               "it was when the call began, and holds up no other client.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(ScanArguments, argument_fields)},
    .result = scan_result_fields,
    .example = "{\"position\":[0,2,10],\"lidar\":{\"columns\":8,\"rows\":2,\"elevation\":[-0.1,-0.5]}}",
    .run = scan_run,
};
