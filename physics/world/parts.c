// Storing parts. Three levels are shared between copies of a world, each until it is written: a kind's list,
// a record, and an array in a record.
#include "physics/world/parts.h"

#include "physics/world/hash.h"

#include <stdlib.h>
#include <string.h>

#define FOR_EACH_KIND(kind) for (PartKind kind = 0; (kind) < PART_KIND_COUNT; (kind)++)
#define FOR_EACH_PLACE(place, places) \
    for (const ArrayPlace *(place) = (places); (place) != NULL && (place)->item_size > 0; (place)++)

static RawArray *array_at(void *record, const ArrayPlace *place) {
    return (RawArray *)((char *)record + place->offset);
}

static size_t arrays_bytes(void *record, const ArrayPlace *places) {
    size_t bytes = 0;
    FOR_EACH_PLACE(place, places) {
        bytes += array_at(record, place)->capacity * place->item_size;
    }
    return bytes;
}

static void release_arrays(void *record, const ArrayPlace *places) {
    FOR_EACH_PLACE(place, places) {
        raw_array_release(array_at(record, place), NULL);
    }
}

// A record's storage starts with its class, so that whichever world lets go of it last can take it apart.
typedef struct Wrapping {
    const PartClass *class;
    _Alignas(max_align_t) char record[];
} Wrapping;

static void *record_of(const StoredPart *part) {
    return ((Wrapping *)part->record.items)->record;
}

static void finish_record(const RawArray *storage) {
    Wrapping *wrapping = storage->items;
    if (wrapping->class->release != NULL) {
        wrapping->class->release(wrapping->record);
    }
    release_arrays(wrapping->record, wrapping->class->arrays);
}

static void finish_list(const RawArray *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        raw_array_release(&((StoredPart *)list->items)[i].record, finish_record);
    }
}

static PartArray *own_list(PhysdWorld *world, PartKind kind) {
    PartArray *list = &world->state.parts[kind];
    if (raw_array_is_shared(&list->raw)) {
        RawArray shared = raw_array_move(&world->escape, &list->raw, sizeof(StoredPart), list->count);
        for (uint32_t i = 0; i < list->count; i++) {
            raw_array_share(&list->items[i].record);
        }
        raw_array_release(&shared, finish_list);
    }
    return list;
}

static void own_record(PhysdWorld *world, StoredPart *part) {
    if (!raw_array_is_shared(&part->record)) {
        return;
    }
    const PartClass *class = part_classes[part->kind];
    RawArray shared = raw_array_move(&world->escape, &part->record, sizeof(Wrapping) + class->size, 1);
    FOR_EACH_PLACE(place, class->arrays) {
        raw_array_share(array_at(record_of(part), place));
    }
    if (class->retain != NULL) {
        class->retain(record_of(part));
    }
    raw_array_release(&shared, finish_record);
}

// Where the body's part is, or would go.
static uint32_t place_of(const PartArray *list, uint32_t body) {
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (list->items[middle].body < body) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static StoredPart *part_of(const PhysdWorld *world, PartKind kind, uint32_t body) {
    const PartArray *list = &world->state.parts[kind];
    return &list->items[place_of(list, body)];
}

static void mark_written(PhysdWorld *world, StoredPart *part) {
    if (!part->written) {
        *array_push(world, world->scratch.parts.written[part->kind]) = part->body;
        part->written = true;
    }
}

const void *part_read(const PhysdWorld *world, PartKind kind, uint32_t body) {
    return body_has_part(world, body, kind) ? record_of(part_of(world, kind, body)) : NULL;
}

void *part_write(PhysdWorld *world, PartKind kind, uint32_t body) {
    if (!body_has_part(world, body, kind)) {
        return NULL;
    }
    own_list(world, kind);
    StoredPart *part = part_of(world, kind, body);
    own_record(world, part);
    mark_written(world, part);
    return record_of(part);
}

// With no record yet.
static StoredPart *insert(PhysdWorld *world, PartKind kind, uint32_t body) {
    world_own_definitions(world);
    PartArray *list = own_list(world, kind);
    uint32_t place = place_of(list, body);
    (void)array_push(world, *list);
    StoredPart *part = &list->items[place];
    memmove(part + 1, part, (list->count - 1 - place) * sizeof *part);
    *part = (StoredPart){.body = body, .kind = (uint8_t)kind};
    world_body(world, body)->parts |= 1U << kind;
    mark_written(world, part);
    return part;
}

void *part_add(PhysdWorld *world, PartKind kind, uint32_t body) {
    part_remove(world, kind, body);
    StoredPart *part = insert(world, kind, body);
    size_t size = sizeof(Wrapping) + part_classes[kind]->size;
    raw_array_move(&world->escape, &part->record, size, 1);
    part->record.count = 1;
    Wrapping *wrapping = memset(part->record.items, 0, size);
    wrapping->class = part_classes[kind];
    return wrapping->record;
}

void part_remove(PhysdWorld *world, PartKind kind, uint32_t body) {
    if (!body_has_part(world, body, kind)) {
        return;
    }
    world_own_definitions(world);
    PartArray *list = own_list(world, kind);
    StoredPart *part = part_of(world, kind, body);
    world->state.resting_hash -= part->hash;
    world->state.part_bytes -= part->bytes;
    raw_array_release(&part->record, finish_record);
    memmove(part, part + 1, (size_t)(&list->items[--list->count] - part) * sizeof *part);
    world_body(world, body)->parts &= ~(1U << kind);
}

// Whichever of the two lists is shorter is searched, so that sleeping parts cost a tick nothing.
const IndexArray *parts_awake(PhysdWorld *world, PartKind kind) {
    const State *state = &world->state;
    IndexArray *awake = &world->scratch.parts.awake[kind];
    awake->count = 0;
    if (state->parts[kind].count <= state->awake_motions.count) {
        for (uint32_t i = 0; i < state->parts[kind].count; i++) {
            const Motion *motion = world_body_motion(world, parts_body(world, kind, i));
            if (motion != NULL && motion->awake != NONE) {
                *array_push(world, *awake) = motion->body;
            }
        }
        return awake;
    }
    for (uint32_t i = 0; i < state->awake_motions.count; i++) {
        uint32_t body = world_awake_motion(world, i)->body;
        if (body_has_part(world, body, kind)) {
            *array_push(world, *awake) = body;
        }
    }
    array_sort(*awake, compare_indices);
    return awake;
}

void *part_scratch(PhysdWorld *world, PartKind kind) {
    void **scratch = &world->scratch.parts.of_kind[kind];
    if (*scratch == NULL && (*scratch = calloc(1, part_classes[kind]->scratch_size)) == NULL) {
        escape_now(&world->escape);
    }
    return *scratch;
}

void parts_release(PhysdWorld *world) {
    PartScratch *scratch = &world->scratch.parts;
    FOR_EACH_KIND(kind) {
        raw_array_release(&world->state.parts[kind].raw, finish_list);
        raw_array_release(&scratch->awake[kind].raw, NULL);
        raw_array_release(&scratch->written[kind].raw, NULL);
        if (scratch->of_kind[kind] != NULL) {
            release_arrays(scratch->of_kind[kind], part_classes[kind]->scratch_arrays);
            free(scratch->of_kind[kind]);
        }
    }
}

static size_t unshared_bytes(const StoredPart *part, const PartArray *others) {
    uint32_t place = place_of(others, part->body);
    if (place == others->count || others->items[place].body != part->body) {
        return part->bytes;
    }
    const StoredPart *other = &others->items[place];
    if (other->record.items == part->record.items) {
        return 0;
    }
    size_t bytes = sizeof(Wrapping) + part_classes[part->kind]->size;
    FOR_EACH_PLACE(array, part_classes[part->kind]->arrays) {
        const RawArray *own = array_at(record_of(part), array);
        bytes +=
            own->items != array_at(record_of(other), array)->items ? own->capacity * array->item_size : 0;
    }
    return bytes;
}

size_t parts_memory(const PhysdWorld *world, const State *shared) {
    bool alone = shared->part_bytes == 0;
    size_t bytes = alone ? world->state.part_bytes : 0;
    FOR_EACH_KIND(kind) {
        const PartArray *list = &world->state.parts[kind];
        if (list->items != shared->parts[kind].items) {
            bytes += array_bytes(*list);
            for (uint32_t i = 0; i < list->count && !alone; i++) {
                bytes += unshared_bytes(&list->items[i], &shared->parts[kind]);
            }
        }
        void *scratch = world->scratch.parts.of_kind[kind];
        bytes += scratch != NULL ? arrays_bytes(scratch, part_classes[kind]->scratch_arrays) : 0;
    }
    return bytes;
}

static void account(State *state, StoredPart *part) {
    const PartClass *class = part_classes[part->kind];
    uint64_t content = class->hash(record_of(part));
    uint64_t seed = name_hash(names_get(&state->body_names, part->body)) + part->kind;
    state->resting_hash -= part->hash;
    state->part_bytes -= part->bytes;
    part->hash = hash_bytes(&content, sizeof content, seed);
    part->bytes = sizeof(Wrapping) + class->size + arrays_bytes(record_of(part), class->arrays);
    part->bytes += class->bytes != NULL ? class->bytes(record_of(part)) : 0;
    part->written = false;
    state->resting_hash += part->hash;
    state->part_bytes += part->bytes;
}

void parts_account(PhysdWorld *world) {
    FOR_EACH_KIND(kind) {
        IndexArray *written = &world->scratch.parts.written[kind];
        while (written->count > 0) {
            uint32_t body = written->items[--written->count];
            if (body_has_part(world, body, kind)) {
                account(&world->state, part_of(world, kind, body));
            }
        }
    }
}

void parts_rename(PhysdWorld *world, uint32_t body) {
    FOR_EACH_KIND(kind) {
        part_write(world, kind, body);
    }
}

bool parts_allow(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error) {
    FOR_EACH_KIND(kind) {
        if (body_has_part(world, body, kind) && part_classes[kind]->allows != NULL &&
            !part_classes[kind]->allows(world, body, def, error)) {
            return false;
        }
    }
    return true;
}

void parts_follow(PhysdWorld *world, uint32_t body, bool displaced) {
    FOR_EACH_KIND(kind) {
        if (body_has_part(world, body, kind) && part_classes[kind]->follow != NULL) {
            part_classes[kind]->follow(world, body, displaced);
        }
    }
}

void parts_forget(PhysdWorld *world, uint32_t body) {
    FOR_EACH_KIND(kind) {
        if (parts_count(world, kind) > 0 && part_classes[kind]->forget != NULL) {
            part_classes[kind]->forget(world, body);
        }
        part_remove(world, kind, body);
    }
}

void parts_export(Codec *codec, const PhysdWorld *world) {
    FOR_EACH_KIND(kind) {
        const PartArray *list = &world->state.parts[kind];
        for (uint32_t i = 0; i < list->count && part_classes[kind]->exact != NULL; i++) {
            part_classes[kind]->exact(codec, (PhysdWorld *)world, list->items[i].body,
                                      record_of(&list->items[i]));
        }
    }
}

void parts_import(PhysdWorld *world, Codec *codec, const PhysdWorld *rebuilt, const PhysdBodyId *ids) {
    FOR_EACH_KIND(kind) {
        const PartArray *built = &rebuilt->state.parts[kind];
        for (uint32_t i = 0; i < built->count; i++) {
            insert(world, kind, ids[built->items[i].body].index)->record = built->items[i].record;
            raw_array_share(&built->items[i].record);
        }
    }
    FOR_EACH_KIND(kind) {
        for (uint32_t i = 0; i < parts_count(world, kind) && part_classes[kind]->exact != NULL; i++) {
            uint32_t body = parts_body(world, kind, i);
            part_classes[kind]->exact(codec, world, body, part_write(world, kind, body));
        }
    }
    parts_account(world);
}
