// Soft bodies in the exact state. Each is written whole, because tearing takes it away from its definition.
#include "physics/body/motion.h"
#include "physics/soft/softs.h"
#include "physics/world/trees.h"

#include <string.h>

// Reads into a soft body, or with no world writes one out, leaving it untouched.
typedef struct Transfer {
    Codec *codec;
    PhysdWorld *world;
    Soft *soft;
} Transfer;

typedef void ItemTransfer(const Transfer *transfer, void *item);

static void transfer_array(const Transfer *transfer, RawArray *array, size_t size,
                           ItemTransfer *transfer_item) {
    uint32_t count = codec_count(transfer->codec, array->count);
    array->count = transfer->world != NULL ? 0 : count;
    for (uint32_t i = 0; i < count && !transfer->codec->failed; i++) {
        if (transfer->world != NULL) {
            memset(raw_array_push(&transfer->world->escape, array, size), 0, size);
        }
        transfer_item(transfer, (char *)array->items + i * size);
    }
}

static void indices(const Transfer *transfer, uint32_t *items, size_t count, uint32_t limit) {
    codec_bytes(transfer->codec, items, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        codec_require(transfer->codec, items[i] < limit);
    }
}

static void particle_indices(const Transfer *transfer, uint32_t *items, size_t count) {
    indices(transfer, items, count, transfer->soft->particles.count);
}

static void particle(const Transfer *transfer, void *item) {
    SoftParticle *record = item;
    codec_floats(transfer->codec, record, sizeof *record);
    codec_require(transfer->codec, record->share > 0.0f &&
                                       vec3_within(record->position, 4.0f * MAX_PARTICLE_REACH) &&
                                       vec3_within(record->rest, MAX_PARTICLE_REACH) &&
                                       vec3_within(record->velocity, 4.0f * (float)PHYSD_MAX_SPEED));
}

static void cell(const Transfer *transfer, void *item) {
    SoftCell *record = item;
    particle_indices(transfer, record->element.particles, 4);
    codec_float_field(transfer->codec, record->rotation);
    codec_float_field(transfer->codec, record->plastic);
}

static void edge(const Transfer *transfer, void *item) {
    SoftEdge *record = item;
    particle_indices(transfer, record->element.particles, 4);
    codec_float_field(transfer->codec, record->load);
    codec_float_field(transfer->codec, record->plastic);
}

static void fold(const Transfer *transfer, void *item) {
    SoftFold *record = item;
    particle_indices(transfer, record->element.particles, 4);
    codec_float_field(transfer->codec, record->plastic);
}

static void face(const Transfer *transfer, void *item) {
    particle_indices(transfer, ((SoftFace *)item)->corners, 3);
}

static void carried_vertex(const Transfer *transfer, void *item) {
    SoftVertex *record = item;
    particle_indices(transfer, record->particles, 4);
    codec_float_field(transfer->codec, record->weights);
}

static void carried_face(const Transfer *transfer, void *item) {
    indices(transfer, ((SoftFace *)item)->corners, 3, transfer->soft->carried_vertices.count);
}

static void hold(const Transfer *transfer, void *item) {
    SoftHold *record = item;
    PhysdSoftHold *def = &record->def;
    Codec *codec = transfer->codec;
    uint32_t length = codec_count(codec, (uint32_t)strlen(def->name));
    codec_bytes(codec, def->name, codec_require(codec, length < sizeof def->name) ? length : 0);
    codec_number(codec, def->region.kind);
    codec_bool(codec, &def->region.in_world);
    codec_doubles(codec, &def->region.min, sizeof(Point));
    codec_doubles(codec, &def->region.max, sizeof(Point));
    codec_doubles(codec, &def->region.point, sizeof(Point));
    codec_number(codec, def->body);
    codec_bool(codec, &def->has_target);
    codec_doubles(codec, &def->target, sizeof(Point));
    codec_doubles(codec, &record->seen.position, sizeof(Point));
    codec_float_field(codec, record->seen.rotation);
    codec_float_field(codec, record->force);
    const PhysdWorld *world = transfer->world;
    codec_require(codec, world == NULL || (soft_check_region(&def->region, NULL) &&
                                           (hold_is_pin(record) || (physd_body_exists(world, def->body) &&
                                                                    !physd_body_is_soft(world, def->body)))));
}

static void tie(const Transfer *transfer, void *item) {
    SoftTie *record = item;
    indices(transfer, &record->hold, 1, transfer->soft->holds.count);
    particle_indices(transfer, &record->particle, 1);
    codec_float_field(transfer->codec, record->anchor);
}

static void load(const Transfer *transfer, void *item) {
    SoftLoad *record = item;
    particle_indices(transfer, &record->particle, 1);
    codec_number(transfer->codec, record->ticks);
    codec_float_field(transfer->codec, record->force);
}

static void grip(const Transfer *transfer, void *item) {
    SoftGrip *record = item;
    codec_number(transfer->codec, record->key);
    codec_float_field(transfer->codec, record->force);
}

static void touch(const Transfer *transfer, void *item) {
    codec_bytes(transfer->codec, item, sizeof(uint64_t));
    codec_require(transfer->codec, (uint32_t) * (const uint64_t *)item < transfer->soft->particles.count);
}

#define TRANSFER(array, item) transfer_array(transfer, &soft->array.raw, sizeof *soft->array.items, item)

static void transfer_soft(const Transfer *transfer) {
    Soft *soft = transfer->soft;
    codec_number(transfer->codec, soft->facts);
    TRANSFER(particles, particle);
    TRANSFER(cells, cell);
    TRANSFER(edges, edge);
    TRANSFER(folds, fold);
    TRANSFER(faces, face);
    TRANSFER(carried_vertices, carried_vertex);
    TRANSFER(carried_faces, carried_face);
    TRANSFER(holds, hold);
    TRANSFER(ties, tie);
    TRANSFER(loads, load);
    TRANSFER(grips, grip);
    TRANSFER(touches, touch);
}

void softs_export(Codec *codec, const PhysdWorld *world) {
    for (uint32_t body = 0; body < world->state.bodies.count && world->state.softs.count > 0; body++) {
        if (world_soft(world, body) != NULL) {
            Soft copy = *world_soft(world, body);
            transfer_soft(&(Transfer){codec, NULL, &copy});
        }
    }
}

static bool is_length(float value) {
    return value > 0.0f && value <= MAX_PARTICLE_REACH;
}

void softs_import(PhysdWorld *world, Codec *codec) {
    for (uint32_t body = 0; body < world->state.bodies.count && world->state.softs.count > 0; body++) {
        Soft *soft = world_soft(world, body);
        if (soft == NULL) {
            continue;
        }
        transfer_soft(&(Transfer){codec, world, soft_own(world, body)});
        if (!codec_require(codec, soft->particles.count > 0 && is_length(soft->facts.radius) &&
                                      is_length(soft->facts.spacing) && soft->facts.density > 0.0f)) {
            return;
        }
        soft_derive(world, soft);
        soft_fit_motion(world, soft);
        soft_account(world, soft);
    }
}
