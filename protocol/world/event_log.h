// A world's recent events. Each has a serial number, which clients use as a cursor.
#ifndef PROTOCOL_WORLD_EVENT_LOG_H
#define PROTOCOL_WORLD_EVENT_LOG_H

#include "physd/observe.h"
#include "protocol/schema/schema.h"

// The log keeps at least this many events, and at most twice as many.
enum { EVENT_PAGE_SIZE = 32768 };

// A place in the log.
typedef struct EventMark {
    uint64_t serial;                         // of the next event
    uint64_t counts[PHYSD_EVENT_TYPE_COUNT]; // of all before it, kept or not
} EventMark;

typedef struct EventPage {
    uint64_t first; // serial
    Buffer records, names;
} EventPage;

// A zeroed log is ready.
typedef struct EventLog {
    EventMark end;
    uint64_t origin; // the first serial of this epoch
    EventPage older, newer;
} EventLog;

void event_log_free(EventLog *log);

// Forgets everything, and leaves a gap in the serials by which an old cursor is known.
void event_log_reset(EventLog *log);

// A PhysdListener whose context is the log.
void event_log_add(void *context, const PhysdEvent *event);

// Adds all of another log's events.
void event_log_append(EventLog *log, const EventLog *other);

// Takes back the events after a mark.
void event_log_truncate(EventLog *log, const EventMark *mark);

// The first serial at or after `serial` that is still kept.
uint64_t event_log_from(const EventLog *log, uint64_t serial);

// The event's names last until the log next changes.
PhysdEvent event_log_get(const EventLog *log, uint64_t serial);

size_t event_log_bytes(const EventLog *log);

// Whether either of its bodies matches a glob, which may be NULL.
bool event_matches(const PhysdEvent *event, const char *glob);

void event_write(JsonWriter *json, const PhysdEvent *event);

extern const Type event_type;      // as event_write writes it
extern const Type event_name_type; // reads a PhysdEventType

#endif
