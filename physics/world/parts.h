// The parts of a body, such as its vehicle or its rig. A kind of part is a record and a PartClass; storage,
// copies, memory, the hash and the exact state follow from those.
#ifndef PHYSICS_WORLD_PARTS_H
#define PHYSICS_WORLD_PARTS_H

#include "physics/base/codec.h"
#include "physics/world/world.h"

// Where a struct has an ARRAY. A list of these ends with {0}.
typedef struct ArrayPlace {
    size_t offset, item_size;
} ArrayPlace;

#define ARRAY_PLACE(Struct, member) \
    { offsetof(Struct, member), sizeof *((Struct *)0)->member.items }

// Only `size` and `hash` are required.
typedef struct PartClass {
    size_t size;
    const ArrayPlace *arrays; // in the record
    size_t scratch_size;
    const ArrayPlace *scratch_arrays;

    // Called at the end of each change that wrote the record. It depends on nothing but the record, and on no
    // index of a body, which a saved scene does not keep.
    uint64_t (*hash)(const void *record);

    // For a record that refers to more than its arrays: a copy has been made, or one is about to be freed.
    void (*retain)(void *record);
    void (*release)(void *record);

    // What it holds in that way.
    size_t (*bytes)(const void *record);

    // Whether the body may take this definition while it has the part.
    bool (*allows)(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error);

    // The body has been changed; `displaced` if its place or its colliders have.
    void (*follow)(PhysdWorld *world, uint32_t body, bool displaced);

    // A body, with this part or not, is about to be removed. Called if any body has the part.
    void (*forget)(PhysdWorld *world, uint32_t body);

    // Writes or reads what a plain scene does not restore. Reading starts from a writable record as the scene
    // built it, whose indices of other bodies are stale; writing must leave the record alone.
    void (*exact)(Codec *codec, PhysdWorld *world, uint32_t body, void *record);
} PartClass;

extern const PartClass *const part_classes[PART_KIND_COUNT];

static inline bool body_has_part(const PhysdWorld *world, uint32_t body, PartKind kind) {
    return world_body(world, body)->parts >> kind & 1;
}

// NULL for a body without the part. A record stays where it is until it is next written or removed.
const void *part_read(const PhysdWorld *world, PartKind kind, uint32_t body);

// Inside a change. The record's arrays may still be shared: array_own each one before writing to it.
void *part_write(PhysdWorld *world, PartKind kind, uint32_t body);

// A zeroed record, in place of any that the body had. Both of these move the world's definitions.
void *part_add(PhysdWorld *world, PartKind kind, uint32_t body);
void part_remove(PhysdWorld *world, PartKind kind, uint32_t body);

// The bodies that have the part, in ascending order.
static inline uint32_t parts_count(const PhysdWorld *world, PartKind kind) {
    return world->state.parts[kind].count;
}
static inline uint32_t parts_body(const PhysdWorld *world, PartKind kind, uint32_t place) {
    return world->state.parts[kind].items[place].body;
}

// Those of them that are awake, in ascending order. The list lasts until the next call for the same kind.
const IndexArray *parts_awake(PhysdWorld *world, PartKind kind);

// The kind's working memory, zeroed at first. Copies of a world start without it.
void *part_scratch(PhysdWorld *world, PartKind kind);

// The world's own calls.

void parts_release(PhysdWorld *world);
size_t parts_memory(const PhysdWorld *world, const State *shared);

// Brings the hash and the count of memory up to date with what has been written.
void parts_account(PhysdWorld *world);
void parts_rename(PhysdWorld *world, uint32_t body);

bool parts_allow(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error);
void parts_follow(PhysdWorld *world, uint32_t body, bool displaced);
void parts_forget(PhysdWorld *world, uint32_t body);

void parts_export(Codec *codec, const PhysdWorld *world);

// `ids` gives, by the rebuilt world's index, the same body in this one.
void parts_import(PhysdWorld *world, Codec *codec, const PhysdWorld *rebuilt, const PhysdBodyId *ids);

#endif
