// Drives a call that draws, so that it holds up no other client.
#include "protocol/picture/sitting.h"

#include <string.h>

static const char *const overlay_names[] = {"contacts", "joints", "wheels", "load",
                                            "bones",    "trails", "names",  NULL};
static const Type overlay_type = {CHOICE(overlay_names)};

static const Field subject_fields[] = {
    {"match", &type_name, "Draw only the bodies that match this glob", AT(Subject, match)},
    {"show", LIST_OF(&overlay_type), "Drawn over the colliders; load is that of soft bodies",
     AT(Subject, show)},
    {"trail_ticks", &type_u32, "How far back trails reach", AT(Subject, trail_ticks), .initial = 120,
     .min = 1, .max = 10000},
    {0},
};

static bool subject_finish(Reader *reader, void *record) {
    Subject *subject = record;
    for (uint32_t i = 0; i < subject->show.count; i++) {
        subject->shows[((const Overlay *)subject->show.items)[i]] = true;
    }
    return subject->shows[OVERLAY_TRAILS] || !is_given(subject, &subject->trail_ticks) ||
           fault_set(reader->fault, FAULT_INVALID, "trail_ticks", "needs \"trails\" in show");
}

const Type subject_type = {RECORD(Subject, subject_fields), .finish = subject_finish};

static void sitting_release(void *state) {
    Sitting *sitting = state;
    drawing_free(&sitting->drawing);
    trails_free(&sitting->trails);
    buffer_free(&sitting->members);
    if (sitting->physics) {
        physd_world_destroy(sitting->physics);
    }
}

static bool sitting_begin(Job *job, const Subject *subject) {
    Sitting *sitting = job_begin_state(job, sizeof *sitting, sitting_release);
    if (!sitting || !(sitting->physics = physd_world_copy(job->world->physics))) {
        return fault_no_memory(job->fault);
    }
    uint32_t ticks = subject->shows[OVERLAY_TRAILS] ? subject->trail_ticks : 0;
    if (!trails_begin(&sitting->trails, job->world, ticks, subject->match, job->fault)) {
        return false;
    }
    job->total = sitting->trails.rewind.target - sitting->trails.rewind.moment.tick;
    return true;
}

CallStatus sitting_run(Job *job, const Subject *subject, bool (*work)(Job *job)) {
    if (!job->state && !sitting_begin(job, subject)) {
        return CALL_FAILED;
    }
    Sitting *sitting = job->state;
    const Rewind *rewind = &sitting->trails.rewind;
    while (!trails_are_done(&sitting->trails)) {
        if (!trails_step(&sitting->trails, job->fault)) {
            return CALL_FAILED;
        }
        job->done = job->total - (rewind->target - rewind->moment.tick);
        if (job_slice_is_over(job)) {
            return CALL_RUNNING;
        }
    }
    if (!sitting->worked) {
        sitting->worked = true;
        job->work = work;
        return CALL_WORK;
    }
    if (sitting->members.failed) {
        fault_no_memory(job->fault);
        return CALL_FAILED;
    }
    json_raw(job->json, NULL, sitting->members.data, sitting->members.size);
    return CALL_DONE;
}

bool sitting_draw(Job *job, const Subject *subject, DrawingSpec spec) {
    Sitting *sitting = job->state;
    spec.match = subject->match;
    memcpy(spec.shows, subject->shows, sizeof spec.shows);
    return drawing_build(&sitting->drawing, sitting->physics, &spec, &sitting->trails) ||
           fault_no_memory(job->fault);
}

void sitting_write(JsonWriter *json, const Sitting *sitting) {
    if (sitting->drawing.spec.shows[OVERLAY_TRAILS]) {
        json_uint(json, "trail_ticks", sitting->trails.ticks);
    }
    if (sitting->drawing.strokes_cut > 0) {
        json_uint(json, "lines_cut", sitting->drawing.strokes_cut);
    }
}
