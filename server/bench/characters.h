// The character of the `characters` scene and how it is steered, for both engines.
#ifndef SERVER_BENCH_CHARACTERS_H
#define SERVER_BENCH_CHARACTERS_H

#include "server/bench/scenes.h"

#define BENCH_CHARACTER_HEIGHT 1.8f // m
#define BENCH_CHARACTER_RADIUS 0.3f // m
#define BENCH_CHARACTER_START 1.0   // m above the terrain
#define BENCH_CHARACTER_SPEED 3.9f  // m/s
#define BENCH_TURN_TICKS 30         // between two changes of heading
#define BENCH_JUMP_TICKS 240        // between two jumps

static inline bool bench_character_turns(uint32_t character, uint32_t tick) {
    return tick == 0 || (character + tick) % BENCH_TURN_TICKS == 0;
}

// On a tick in which it turns.
static inline bool bench_character_jumps(uint32_t character, uint32_t tick) {
    return tick > 0 && (character + tick) % BENCH_JUMP_TICKS == 0;
}

// Round an octagon about 5 m across, so that each keeps to a patch of its own.
static inline PhysdVec3 bench_character_move(uint32_t character, uint32_t tick) {
    static const float cosines[] = {1.0f,  0.7071068f,  0.0f, -0.7071068f,
                                    -1.0f, -0.7071068f, 0.0f, 0.7071068f};
    uint32_t heading = character + (character + tick) / BENCH_TURN_TICKS;
    PhysdVec3 move = {BENCH_CHARACTER_SPEED * cosines[heading % 8], 0.0f,
                      BENCH_CHARACTER_SPEED * cosines[(heading + 2) % 8]};
    return move;
}

#endif
