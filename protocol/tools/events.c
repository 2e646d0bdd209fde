// events_read.
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct EventsArguments {
    Target target;
    uint64_t since;
    uint32_t limit;
    List types;
    const char *match;
} EventsArguments;

static const Field events_fields[] = {
    WORLD_FIELD,
    {"since", &type_u64, "The last reply's next_cursor; default the oldest kept", AT(EventsArguments, since),
     .flags = FIELD_OPTIONAL},
    {"limit", &type_u32, "The most to list", AT(EventsArguments, limit), .initial = PAGE_DEFAULT_LIMIT,
     .min = 1, .max = PAGE_MAX_LIMIT},
    {"types", LIST_OF(&event_name_type), "Only these types", AT(EventsArguments, types), .min = 1, .max = 64},
    {"match", &type_name, "Only those of bodies that match this glob", AT(EventsArguments, match)},
    {0},
};

static bool is_wanted(const EventsArguments *arguments, const PhysdEvent *event) {
    bool typed = arguments->types.count == 0;
    for (uint32_t i = 0; i < arguments->types.count; i++) {
        typed |= ((const PhysdEventType *)arguments->types.items)[i] == event->type;
    }
    return typed && event_matches(event, arguments->match);
}

static bool read_events(Job *job) {
    const EventsArguments *arguments = job->arguments;
    const EventLog *log = &job->world->events;
    bool reset =
        arguments->since != 0 && (arguments->since < log->origin || arguments->since > log->end.serial);
    uint64_t since = reset || arguments->since == 0 ? log->origin : arguments->since;
    uint64_t next = log->end.serial;
    uint64_t total = 0;
    json_begin_array(job->json, "events");
    for (uint64_t serial = event_log_from(log, since); serial < log->end.serial; serial++) {
        PhysdEvent event = event_log_get(log, serial);
        if (!is_wanted(arguments, &event)) {
            continue;
        }
        if (total < arguments->limit) {
            event_write(job->json, &event);
        }
        next = total++ == arguments->limit ? serial : next;
    }
    json_end_array(job->json);
    json_uint(job->json, "total", total);
    json_uint(job->json, "next_cursor", next);
    json_uint(job->json, "dropped", event_log_from(log, since) - since);
    json_bool(job->json, "reset", reset);
    return true;
}

const Tool events_read_tool = {
    .name = "events_read",
    .about = "What has happened, in order: touch_begin, touch_end, trigger_enter, trigger_exit, joint_break, "
             "tear, dent, fracture, sleep, wake. Reading consumes nothing.",
    .details =
        "A world keeps at least its last 32,768 events. Each begin has exactly one end, also when a body is "
        "removed; falling asleep ends nothing. Load, stop and restore empty the log.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(EventsArguments, events_fields)},
    .result =
        (const Field[]){
            {"events", LIST_OF(&event_type), .about = "Oldest first"},
            {"total", &type_u64, .about = "How many there are since the cursor, listed or not"},
            {"next_cursor", &type_u64, .about = "Give it as `since` to read on, now or later"},
            {"dropped", &type_u64, .about = "Events since the cursor that the log no longer holds"},
            {"reset", &type_bool, .about = "The cursor is of an earlier epoch, so the list starts afresh"},
            {0},
        },
    .setup = "[{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":120}}]",
    .example = "{\"types\":[\"touch_begin\"],\"match\":\"crate\"}",
    .handle = read_events,
};
