// A row of the tool table, and what its handler is given.
#ifndef PROTOCOL_HOST_TOOL_H
#define PROTOCOL_HOST_TOOL_H

#include "protocol/host/call.h"
#include "protocol/schema/schema.h"

typedef enum ToolKind {
    TOOL_READ,    // changes nothing, and is served even while another call steps the world
    TOOL_EDIT,    // a command: applied whole at once and journalled, so it can be an action and be replayed
    TOOL_CONTROL, // has the world to itself, and changes it through protocol/world/
} ToolKind;

typedef enum ToolFlag {
    TOOL_NO_WORLD = 1 << 0, // works on no existing world
    TOOL_RARE = 1 << 1,     // left out of the default tools/list
    TOOL_ADDITIVE = 1 << 2, // changes things, but overwrites and discards nothing
    TOOL_BATCHES = 1 << 3,  // a control that a batch may hold
    TOOL_REPAIRS = 1 << 4,  // works even on a world that ran out of memory in mid-change
    TOOL_REPLACES = 1 << 5, // writes to every body, so another client's claim on any refuses it
} ToolFlag;

// What a handler works with.
typedef struct Job {
    Host *host;
    const Tool *tool;
    const Caller *caller;
    World *world;          // NULL after the first run of a reading tool: keep a physd_world_copy instead
    const void *arguments; // checked
    cJSON *tree;           // what they were read from
    JsonWriter *json;      // the open result object; `tick` and `epoch` are added afterwards
    Fault *fault;
    Arena *arena;
    bool batched; // inside a batch, which cannot keep part of what was asked

    // For tools that run in steps.
    void *state;                   // NULL at first
    bool (*work)(struct Job *job); // what CALL_WORK asks for: it runs on any thread, and may use no world
    uint64_t deadline;             // of this slice
    uint64_t done, total;          // progress
    uint64_t tick, epoch;          // of the world when the job left it
} Job;

struct Tool {
    const char *name;
    const char *about;   // for tools/list: short, and complete for a model that has never seen physd
    const char *details; // the rest, for describe and the manual; may be NULL
    ToolKind kind;
    unsigned flags;
    const Type *arguments; // a record; unless TOOL_NO_WORLD, its struct starts with a Target
    const Field *result;
    const char *example; // arguments that work on the demo scene
    const char
        *setup; // calls that the example needs first, as an array of {"tool", "arguments"}; may be NULL

    // One of the two.
    bool (*handle)(Job *job);
    CallStatus (*run)(Job *job);
};

typedef struct Target {
    Given given;
    const char *world;
} Target;

#define WORLD_FIELD \
    { "world", &type_name, "Default \"main\"", AT(Target, world) }
#define BODY_FIELD(Struct, member) \
    { #member, &type_name, "A body's name", AT(Struct, member), .flags = FIELD_REQUIRED }

// For a tool with no argument but the world.
extern const Type target_type;

// The results of every tool that works on a world.
extern const Field stamp_fields[];

// Every tool, and every part that `describe` has a page for. Each list ends with NULL.
extern const Tool *const tool_table[];
extern const Type *const part_table[];

// The JSON Schema of its result. `style` is of SchemaStyle.
void tool_publish_result(JsonWriter *json, const char *key, const Tool *tool, unsigned style);

// Runs the handler once. An edit goes through the world's door.
CallStatus job_step(Job *job);

// Writes the stamp, if the tool has one, and closes the result.
void job_end_result(Job *job);

// Lets other calls have the world from now on.
void job_leave_world(Job *job);

bool job_slice_is_over(const Job *job);

// Zeroed memory that lasts as long as the job. NULL sets the fault.
void *job_alloc(Job *job, size_t count, size_t size);

// Makes `job->state`. `release`, if not NULL, gets it on the host's thread however the job ends.
void *job_begin_state(Job *job, size_t size, void (*release)(void *state));

// A reader for more input than the arguments, such as a file.
Reader job_reader(Job *job);

// A tool with checked arguments, as an action, a batch and the journal hold it.
typedef struct Command {
    const Tool *tool;
    cJSON *tree; // NULL for no arguments
    void *arguments;
} Command;

bool command_read(Reader *reader, const Tool *tool, cJSON *tree, Command *command);

// A call inside another's arguments, read as {"tool", "arguments"}.
typedef struct Subcall {
    Given given;
    const char *tool;
    cJSON *arguments;
    Command command;
} Subcall;

extern const Type subcall_type;

// Of batch.
typedef struct BatchArguments {
    Target target;
    List calls; // of Subcall
} BatchArguments;

// Appends them as JSON on one line, as the journal holds them.
void command_write_arguments(Buffer *text, const Command *command);

// Refuses a command that names a world other than the one that the outer call works on.
bool command_check_world(const Command *command, const char *world, Fault *fault);

#endif
