// What a frame holds for each topic.
#include "protocol/soft/view.h"
#include "protocol/stream/rigs.h"
#include "protocol/stream/stream.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

static bool check_body_count(uint32_t count, Fault *fault) {
    return count <= STREAM_MAX_BODIES ||
           fault_set(fault, FAULT_LIMIT, "match",
                     "the snapshot would follow %u bodies, and a stream's limit is %d; choose fewer", count,
                     STREAM_MAX_BODIES);
}

static bool write_snapshot(JsonWriter *json, Stream *stream, Fault *fault) {
    Tracker *tracker = &stream->tracker;
    bool full = !stream->told_all;
    stream->told_all = false;
    if (!tracker_update(tracker, stream->world->physics)) {
        return fault_no_memory(fault);
    }
    if (!check_body_count(tracker->tracked, fault)) {
        tracker_forget(tracker);
        return false;
    }
    stream->told_all = true;
    json_begin_object(json, "snapshot");
    json_bool(json, "full", full);
    tracker_write_removed(json, tracker);
    json_begin_array(json, "bodies");
    for (size_t i = 0; i < tracker_changed_count(tracker); i++) {
        const TrackedBody *body = tracker_changed(tracker, i);
        json_begin_object(json, NULL);
        json_string(json, "name", body->name);
        json_point(json, "position", body->motion.position);
        json_quat(json, "rotation", body->motion.rotation);
        json_vec3(json, "velocity", body->motion.velocity);
        json_vec3(json, "angular_velocity", body->motion.angular_velocity);
        json_bool(json, "sleeping", body->motion.sleeping);
        if (stream->spec.particles) {
            soft_write_positions(json, "particles", stream->world->physics,
                                 physd_body_find(stream->world->physics, body->name));
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    return true;
}

static void write_events(JsonWriter *json, Stream *stream) {
    const EventLog *log = &stream->world->events;
    uint64_t serial = event_log_from(log, stream->event_cursor);
    if (serial > stream->event_cursor) {
        json_uint(json, "events_lost", serial - stream->event_cursor);
    }
    json_begin_array(json, "events");
    for (uint32_t listed = 0; serial < log->end.serial && listed < STREAM_MAX_EVENTS; serial++) {
        PhysdEvent event = event_log_get(log, serial);
        if (event_matches(&event, stream->spec.match)) {
            event_write(json, &event);
            listed++;
        }
    }
    json_end_array(json);
    if (serial < log->end.serial) {
        json_uint(json, "events_waiting", log->end.serial - serial);
    }
    stream->event_cursor = serial;
}

// With no writer it only finds the bodies that the scan names.
static bool write_scan(JsonWriter *json, const Stream *stream, Fault *fault) {
    Arena arena = {0};
    Buffer members = {0};
    JsonWriter inner = {.buffer = &members};
    Scan scan;
    bool begun = scan_begin(&scan, &stream->spec.scan, stream->world->physics, &arena, &inner, fault);
    for (bool casting = begun && json; casting;) {
        casting = scan_continue(&scan, &inner);
    }
    bool written = begun && (!members.failed || fault_no_memory(fault));
    if (written && json) {
        json_begin_object(json, "scan");
        json_raw(json, NULL, members.data, members.size);
        json_end_object(json);
    }
    buffer_free(&members);
    arena_free(&arena);
    return written || fault_in_key(fault, "scan");
}

bool frame_check(const Stream *stream, Fault *fault) {
    const StreamSpec *spec = &stream->spec;
    return (!spec->wants[TOPIC_SNAPSHOT] ||
            check_body_count(bodies_count_matches(stream->world->physics, spec->match), fault)) &&
           (!spec->wants[TOPIC_SCAN] || write_scan(NULL, stream, fault)) &&
           rigs_check(stream->world->physics, spec, fault);
}

void frame_write_topics(JsonWriter *json, Stream *stream) {
    const bool *wants = stream->spec.wants;
    Fault faults[3];
    int failures = 0;
    if (wants[TOPIC_SNAPSHOT] && !write_snapshot(json, stream, &faults[failures])) {
        json_null(json, "snapshot");
        failures++;
    }
    if (wants[TOPIC_STEP_COST]) {
        json_begin_object(json, "step_cost");
        step_cost_write(json, stream->world);
        json_end_object(json);
    }
    if (wants[TOPIC_EVENTS]) {
        write_events(json, stream);
    }
    if (wants[TOPIC_SCAN] && !write_scan(json, stream, &faults[failures])) {
        json_null(json, "scan");
        failures++;
    }
    if (!rigs_check(stream->world->physics, &stream->spec, &faults[failures])) {
        json_null(json, "rigs");
        failures++;
    } else if (wants[TOPIC_RIGS]) {
        rigs_write_changed(json, stream->world->physics, &stream->spec, &stream->told_rigs);
    }
    if (failures > 0) {
        json_begin_array(json, "errors");
        for (int i = 0; i < failures; i++) {
            json_string(json, NULL, fault_message(&faults[i]).text);
        }
        json_end_array(json);
    }
}
