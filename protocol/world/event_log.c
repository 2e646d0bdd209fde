// Two pages of events: when the newer fills, the older is forgotten and its memory reused.
#include "protocol/world/event_log.h"

#include "protocol/base/names.h"

#include <string.h>

#define NO_NAME UINT32_MAX

typedef struct EventRecord {
    PhysdEvent event;
    uint32_t a, b, joint, fragments[2]; // offsets among the page's names
} EventRecord;

void event_log_free(EventLog *log) {
    buffer_free(&log->older.records);
    buffer_free(&log->older.names);
    buffer_free(&log->newer.records);
    buffer_free(&log->newer.names);
}

static void page_restart(EventPage *page, uint64_t first) {
    page->first = first;
    buffer_truncate(&page->records, 0);
    buffer_truncate(&page->names, 0);
}

static void forget_all(EventLog *log) {
    page_restart(&log->older, log->end.serial);
    page_restart(&log->newer, log->end.serial);
}

static void swap_pages(EventLog *log) {
    EventPage older = log->older;
    log->older = log->newer;
    log->newer = older;
}

void event_log_reset(EventLog *log) {
    log->origin = ++log->end.serial;
    forget_all(log);
}

static uint32_t keep_name(EventPage *page, const char *name) {
    if (!name) {
        return NO_NAME;
    }
    uint32_t offset = (uint32_t)page->names.size;
    buffer_append(&page->names, name, strlen(name) + 1);
    return offset;
}

void event_log_add(void *context, const PhysdEvent *event) {
    EventLog *log = context;
    EventPage *page = &log->newer;
    if (log->end.serial - page->first == EVENT_PAGE_SIZE) {
        swap_pages(log);
        page_restart(page, log->end.serial);
    }
    EventRecord record = {.event = *event};
    record.a = keep_name(page, event->a);
    record.b = keep_name(page, event->b);
    record.joint = keep_name(page, event->joint);
    record.fragments[0] = keep_name(page, event->damage.fragments[0]);
    record.fragments[1] = keep_name(page, event->damage.fragments[1]);
    buffer_append(&page->records, &record, sizeof record);
    log->end.serial++;
    log->end.counts[event->type]++;
    if (page->records.failed || page->names.failed) {
        forget_all(log); // readers see these as dropped
    }
}

void event_log_append(EventLog *log, const EventLog *other) {
    EventMark before = log->end;
    if (other->older.first > other->origin) {
        log->end.serial += other->older.first - other->origin;
        forget_all(log);
    }
    for (uint64_t serial = other->older.first; serial < other->end.serial; serial++) {
        PhysdEvent event = event_log_get(other, serial);
        event_log_add(log, &event);
    }
    for (int type = 0; type < PHYSD_EVENT_TYPE_COUNT; type++) {
        log->end.counts[type] = before.counts[type] + other->end.counts[type];
    }
}

void event_log_truncate(EventLog *log, const EventMark *mark) {
    log->end = *mark;
    if (mark->serial < log->older.first) {
        forget_all(log);
        return;
    }
    if (mark->serial < log->newer.first) {
        swap_pages(log);
        page_restart(&log->older, log->newer.first);
    }
    size_t kept = (size_t)(mark->serial - log->newer.first);
    if ((kept + 1) * sizeof(EventRecord) <= log->newer.records.size) {
        buffer_truncate(&log->newer.names, ((const EventRecord *)log->newer.records.data)[kept].a);
        buffer_truncate(&log->newer.records, kept * sizeof(EventRecord));
    }
}

uint64_t event_log_from(const EventLog *log, uint64_t serial) {
    return serial > log->older.first ? serial : log->older.first;
}

static const char *name_at(const EventPage *page, uint32_t offset) {
    return offset == NO_NAME ? NULL : page->names.data + offset;
}

PhysdEvent event_log_get(const EventLog *log, uint64_t serial) {
    const EventPage *page = serial >= log->newer.first ? &log->newer : &log->older;
    const EventRecord *record = (const EventRecord *)page->records.data + (serial - page->first);
    PhysdEvent event = record->event;
    event.a = name_at(page, record->a);
    event.b = name_at(page, record->b);
    event.joint = name_at(page, record->joint);
    event.damage.fragments[0] = name_at(page, record->fragments[0]);
    event.damage.fragments[1] = name_at(page, record->fragments[1]);
    return event;
}

size_t event_log_bytes(const EventLog *log) {
    return log->older.records.capacity + log->older.names.capacity + log->newer.records.capacity +
           log->newer.names.capacity;
}

static bool read_event_name(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    const char *names[PHYSD_EVENT_TYPE_COUNT + 1] = {0};
    for (int type = 0; type < PHYSD_EVENT_TYPE_COUNT; type++) {
        names[type] = physd_event_name((PhysdEventType)type);
    }
    return schema_read(reader, &(Type){CHOICE(names)}, json, value);
}

const Type event_name_type = {.label = "event type",
                              .schema = "\"type\":\"string\"",
                              .size = sizeof(PhysdEventType),
                              .read = read_event_name};

static const Field event_fields[] = {
    {"tick", &type_u64, .about = "The world's tick once the step or edit that raised it was done"},
    {"type", &event_name_type,
     .about = "touch_begin, touch_end, trigger_enter, trigger_exit, joint_break, tear, dent, fracture, "
              "sleep, wake or non_finite"},
    {"a", &type_name, .about = "A body: the one with the trigger, or the one that is damaged"},
    {"b", &type_name, "The other body; in a tear, a piece that came off", .flags = FIELD_OPTIONAL},
    {"joint", &type_name, "joint_break: the joint", .flags = FIELD_OPTIONAL},
    {"point", &type_point, "touch_begin, joint_break, tear, dent and fracture: where",
     .flags = FIELD_OPTIONAL},
    {"kind", &type_string, "tear: load, cut or tear", .flags = FIELD_OPTIONAL},
    {"normal", &type_vec3, "touch_begin, dent and fracture: from a to b", .flags = FIELD_OPTIONAL},
    {"speed", &type_float, "touch_begin, dent and fracture: of approach", "m/s", .flags = FIELD_OPTIONAL},
    {"impulse", &type_float, "touch_begin: over the tick", "N s", .flags = FIELD_OPTIONAL},
    {"force", &type_float, "joint_break: the load", "N", .flags = FIELD_OPTIONAL},
    {"torque", &type_float, "joint_break: the load", "N m", .flags = FIELD_OPTIONAL},
    {"energy", &type_float, "dent and fracture: of the impact", "J", .flags = FIELD_OPTIONAL},
    {"yield_energy", &type_float, "dent: above which it is permanent", "J", .flags = FIELD_OPTIONAL},
    {"permanent", &type_bool, "dent: false if it springs back", .flags = FIELD_OPTIONAL},
    {"depth", &type_float, "dent: at its centre", "m", .flags = FIELD_OPTIONAL},
    {"radius", &type_float, "dent: of its crater", "m", .flags = FIELD_OPTIONAL},
    {"driving_energy", &type_float, "fracture: the part that drove the crack", "J", .flags = FIELD_OPTIONAL},
    {"crack_energy", &type_float, "fracture: what the crack took", "J", .flags = FIELD_OPTIONAL},
    {"fragments", LIST_OF(&type_name), "fracture: the two bodies that replace a", .flags = FIELD_OPTIONAL},
    {0},
};
const Type event_type = {.label = "event", .fields = event_fields};

bool event_matches(const PhysdEvent *event, const char *glob) {
    return name_matches(glob, event->a) || (event->b && name_matches(glob, event->b));
}

static void write_damage(JsonWriter *json, const PhysdEvent *event) {
    const PhysdDamageEvent *damage = &event->damage;
    json_point(json, "point", event->point);
    json_vec3(json, "normal", event->normal);
    json_float(json, "speed", event->speed);
    json_float(json, "energy", damage->energy);
    if (event->type == PHYSD_EVENT_FRACTURE) {
        json_float(json, "driving_energy", damage->driving);
        json_float(json, "crack_energy", damage->threshold);
        json_begin_array(json, "fragments");
        json_string(json, NULL, damage->fragments[0]);
        json_string(json, NULL, damage->fragments[1]);
        json_end_array(json);
        return;
    }
    json_float(json, "yield_energy", damage->threshold);
    json_bool(json, "permanent", damage->permanent);
    json_float(json, "depth", damage->depth);
    json_float(json, "radius", damage->radius);
}

void event_write(JsonWriter *json, const PhysdEvent *event) {
    json_begin_object(json, NULL);
    json_uint(json, "tick", event->tick);
    json_string(json, "type", physd_event_name(event->type));
    json_string(json, "a", event->a);
    if (event->b) {
        json_string(json, "b", event->b);
    }
    if (event->type == PHYSD_EVENT_TOUCH_BEGIN) {
        json_point(json, "point", event->point);
        json_vec3(json, "normal", event->normal);
        json_float(json, "speed", event->speed);
        json_float(json, "impulse", event->impulse);
    } else if (event->type == PHYSD_EVENT_DENT || event->type == PHYSD_EVENT_FRACTURE) {
        write_damage(json, event);
    } else if (event->type == PHYSD_EVENT_TEAR) {
        json_string(json, "kind", (const char *[]){"load", "cut", "tear"}[event->tear_kind]);
        json_point(json, "point", event->point);
    } else if (event->type == PHYSD_EVENT_JOINT_BREAK) {
        json_string(json, "joint", event->joint);
        json_point(json, "point", event->point);
        json_float(json, "force", event->force);
        json_float(json, "torque", event->torque);
    }
    json_end_object(json);
}
