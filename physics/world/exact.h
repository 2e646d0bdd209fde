// The exact state of a world, field by field. Its sections come in this order:
// the header, the body slots, the joints, the motions, the pushes, the targets, and the pairs with their
// contacts.
#ifndef PHYSICS_WORLD_EXACT_H
#define PHYSICS_WORLD_EXACT_H

#include "physics/base/codec.h"
#include "physics/world/world.h"

typedef struct ExactHeader {
    uint32_t revision;
    uint64_t hash, tick, generated_names;
} ExactHeader;

static inline void exact_header(Codec *codec, ExactHeader *header) {
    codec_number(codec, header->revision);
    codec_number(codec, header->hash);
    codec_number(codec, header->tick);
    codec_number(codec, header->generated_names);
}

// `island` is NONE if it is not asleep, else the first body of its sleeping island.
static inline void exact_motion(Codec *codec, Motion *motion, uint32_t *island, bool *searching) {
    codec_number(codec, *island);
    codec_float_field(codec, motion->fat);
    codec_float_field(codec, motion->rest_seconds);
    codec_float_field(codec, motion->last_speed);
    codec_float_field(codec, motion->tier_hold);
    codec_number(codec, motion->tier);
    codec_bool(codec, searching);
    codec_bool(codec, &motion->simulated);
    codec_bool(codec, &motion->solved);
}

static inline void exact_push(Codec *codec, Push *push) {
    codec_number(codec, push->body);
    codec_number(codec, push->ticks);
    codec_float_field(codec, push->force);
    codec_float_field(codec, push->torque);
    codec_float_field(codec, push->local_point);
}

static inline void exact_target(Codec *codec, Target *target, uint32_t *body) {
    codec_number(codec, *body);
    codec_doubles(codec, &target->pose.position, sizeof(Point));
    codec_float_field(codec, target->pose.rotation);
    codec_bool(codec, &target->reached);
}

// Its two bodies come before this, and its contacts after.
static inline void exact_pair(Codec *codec, Pair *pair) {
    codec_doubles(codec, &pair->offset, sizeof(Point));
    codec_float_field(codec, pair->rotations);
    codec_float_field(codec, pair->gap);
    codec_float_field(codec, pair->tolerance);
    codec_bool(codec, &pair->stale);
    codec_number(codec, pair->meeting);
}

static inline void exact_contact(Codec *codec, Contact *contact) {
    codec_floats(codec, contact, offsetof(Contact, count)); // floats alone, with no padding
    codec_float_field(codec, contact->made_separations);
    codec_number(codec, contact->pieces);
    codec_number(codec, contact->count);
    codec_number(codec, contact->color);
    codec_number(codec, contact->points_end);
    codec_bool(codec, &contact->touching);
}

#endif
