// The recording format, line by line: writing it and reading it. docs/replay.md describes it.
#ifndef PROTOCOL_REPLAY_RECORDING_H
#define PROTOCOL_REPLAY_RECORDING_H

#include "protocol/host/journal.h"
#include "protocol/host/tool.h"
#include "protocol/observe/tracker.h"
#include "protocol/rpc/span.h"
#include "protocol/scene/scene.h"

enum { RECORDING_FORMAT = 1 };

typedef struct RecordingHeader {
    Given given;
    uint32_t format;
    uint32_t revision; // of the solver that wrote it
    uint64_t first_tick, last_tick;
} RecordingHeader;

// Each appends whole lines. Running out of memory fails the buffer.
void recording_write_start(Buffer *text, const WorldImage *image, uint64_t last_tick);
void recording_write_edit(Buffer *text, const JournalEntry *edit);
void recording_write_frame(Buffer *text, const PhysdWorld *physics, const Tracker *updated);

// The last line, with the checksum of all before it.
void recording_seal(Buffer *text);

// Whether a file means to be a recording, sound or not.
bool recording_is_one(Span text);

typedef struct Recording {
    RecordingHeader header;
    Span scene;  // as text
    Span rest;   // the frames and edits that have not been read
    size_t line; // the number of the last that was read
} Recording;

// Checks the format and the checksum, and reads the header. The text must outlast the recording.
bool recording_open(Recording *recording, Span text, Fault *fault);

typedef struct RecordedBody {
    const char *name;
    BodyMotion motion;
} RecordedBody;

// A frame or, if `edit` is given, an edit.
typedef struct RecordedLine {
    Given given;
    uint64_t tick, hash;
    List removed; // of names
    List bodies;  // of RecordedBody
    Subcall edit;
} RecordedLine;

// Needs some of `rest` to be left. The line lasts as long as the reader's arena.
bool recording_read_line(Recording *recording, Reader *reader, RecordedLine *line);

#endif
