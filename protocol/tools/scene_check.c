// scene_check: what will make a scene misbehave, worked out on a copy of the world and on another thread.
#include "protocol/base/names.h"
#include "protocol/check/findings.h"
#include "protocol/tools/fix.h"
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"

#include <stdio.h>

enum {
    DEFAULT_LIMIT = 20, // a finding takes many more tokens than a name
    MAX_LIMIT = 1000,
    MAX_NAMED = 8,            // bodies in one finding
    MAX_PAGE_BYTES = 1 << 20, // a page ends early with the finding that passes this
};

typedef struct CheckArguments {
    Target target;
    const char *match;
    PhysdSeverity severity;
    uint32_t limit, cursor;
} CheckArguments;

static const Type severity_type = {CHOICE(finding_severity_names)};

static const Field check_fields[] = {
    WORLD_FIELD,
    {"match", &type_name, "Only about bodies that match this glob", AT(CheckArguments, match)},
    {"severity", &severity_type, "The least to list", AT(CheckArguments, severity),
     .initial = PHYSD_SEVERITY_NOTE},
    {"limit", &type_u32, "The most to list", AT(CheckArguments, limit), .initial = DEFAULT_LIMIT, .min = 1,
     .max = MAX_LIMIT},
    {"cursor", &type_u32, "The last reply's next_cursor", AT(CheckArguments, cursor),
     .flags = FIELD_OPTIONAL},
    {0},
};

typedef struct Checking {
    PhysdWorld *physics;
    char world[PHYSD_MAX_NAME_BYTES + 1];
    Buffer findings;
    uint32_t total, listed;
} Checking;

static void checking_release(void *state) {
    physd_world_destroy(((Checking *)state)->physics);
    buffer_free(&((Checking *)state)->findings);
}

// The two that it is about, and then its members; none for a place that is empty or a repeat.
static PhysdBodyId involved(const PhysdFinding *finding, uint32_t place) {
    PhysdBodyId id = place < 2 ? finding->bodies[place] : finding->members[place - 2];
    for (uint32_t earlier = 0; earlier < place && earlier < 2; earlier++) {
        if (finding->bodies[earlier].generation && finding->bodies[earlier].index == id.index) {
            return (PhysdBodyId){0};
        }
    }
    return id;
}

static bool is_wanted(const CheckArguments *arguments, const PhysdWorld *physics,
                      const PhysdFinding *finding) {
    for (uint32_t i = 0; finding->severity <= arguments->severity && i < 2 + finding->member_count; i++) {
        PhysdBodyId id = involved(finding, i);
        if (id.generation && name_matches(arguments->match, physd_body_name(physics, id))) {
            return true;
        }
    }
    return false;
}

static void write_finding(JsonWriter *json, const PhysdWorld *physics, const PhysdFinding *finding) {
    json_string(json, "kind", finding_kind_names[finding->kind]);
    json_string(json, "severity", finding_severity_names[finding->severity]);
    json_begin_array(json, "bodies");
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 + finding->member_count; i++) {
        PhysdBodyId id = involved(finding, i);
        if (id.generation && count++ < MAX_NAMED) {
            json_string(json, NULL, physd_body_name(physics, id));
        }
    }
    json_end_array(json);
    json_uint(json, "body_count", count);
    if (finding->joint.generation) {
        json_string(json, "joint", physd_joint_name(physics, finding->joint));
    }
    json_point(json, "point", finding->point);
    Buffer detail = {0};
    finding_explain(&detail, physics, finding);
    json_take_string(json, "detail", &detail);
}

static bool run_check(Job *job) {
    const CheckArguments *arguments = job->arguments;
    Checking *checking = job->state;
    PhysdCheck *check = physd_check_create(checking->physics, false);
    if (!check) {
        return fault_no_memory(job->fault);
    }
    JsonWriter json = {.buffer = &checking->findings};
    uint32_t count = 0;
    const PhysdFinding *findings = physd_check_findings(check, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (is_wanted(arguments, checking->physics, &findings[i]) && checking->total++ >= arguments->cursor &&
            checking->listed < arguments->limit && checking->findings.size < MAX_PAGE_BYTES) {
            json_begin_object(&json, NULL);
            write_finding(&json, checking->physics, &findings[i]);
            finding_write_fix(&json, check, checking->physics, checking->world, &findings[i]);
            json_end_object(&json);
            checking->listed++;
        }
    }
    physd_check_destroy(check);
    return !checking->findings.failed || fault_no_memory(job->fault);
}

static CallStatus scene_check(Job *job) {
    Checking *checking = job->state;
    if (!checking) {
        if (!(checking = job_begin_state(job, sizeof *checking, checking_release))) {
            return CALL_FAILED;
        }
        if (!(checking->physics = physd_world_copy(job->world->physics))) {
            fault_no_memory(job->fault);
            return CALL_FAILED;
        }
        snprintf(checking->world, sizeof checking->world, "%s", job->world->name);
        job_leave_world(job);
        job->work = run_check;
        return CALL_WORK;
    }
    uint32_t next = ((const CheckArguments *)job->arguments)->cursor + checking->listed;
    json_array_of(job->json, "findings", &checking->findings);
    page_write(job->json, checking->total, next < checking->total, next);
    return CALL_DONE;
}

static const Field finding_fields[] = {
    {"kind", &(const Type){CHOICE(finding_kind_names)}, .about = "What is wrong"},
    {"severity", &severity_type,
     .about = "An error will go wrong, a warning is likely to, and a note may be meant"},
    {"bodies", LIST_OF(&type_name), .about = "Up to 8, starting with those that `detail` is about"},
    {"body_count", &type_u32, .about = "How many it involves, named or not"},
    {"joint", &type_name, "If it is about one", .flags = FIELD_OPTIONAL},
    {"point", &type_point, "Where", .unit = "m"},
    {"detail", &type_string, .about = "In words, with its figures"},
    {"advice", &type_string, .about = "What the fix does"},
    {"fix", &fix_type, "A call that cures it; null if that would pass a batch's limit",
     .flags = FIELD_NULLABLE},
    {0},
};

const Tool scene_check_tool = {
    .name = "scene_check",
    .about = "Find what will make the scene misbehave (overlaps, gaps, falls, mass ratios, bad joints, wrong "
             "units), worst first, each with a ready fix.",
    .details =
        "It changes nothing, and works in any mode. Each fix is for the world as it stands, so check again "
        "after sending one.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(CheckArguments, check_fields)},
    .result =
        (const Field[]){
            {"findings", LIST_OF(OBJECT_OF(finding_fields)), .about = "Worst first"},
            {"page", &page_result_type, .flags = FIELD_INLINE},
            {0},
        },
    .example = "{\"limit\":5}",
    .run = scene_check,
};
