// Which particles split when sides break, and which pieces that leaves.
#include "physics/soft/split.h"

#include "physics/base/error.h"
#include "physics/soft/clusters.h"
#include "physics/world/events.h"

#include <stdio.h>
#include <string.h>

#define BROKEN 4         // a bit of a side's `detail`, above the corner that it leaves out
#define GROWTH_RATIO 4   // the most by which splitting multiplies a body's bytes
#define PIECE_BYTES 4096 // for a new body's own records
#define NUMBER_BYTES 16  // of a dot and a number after a name

static bool side_is_shared(const SoftShaping *shaping, uint32_t side) {
    return side + 1 < shaping->entries.count &&
           shaping->entries.items[side + 1].key == shaping->entries.items[side].key;
}

static Border border_at(const Soft *soft, const SoftEntry *side) {
    const uint32_t *corners = soft_part(soft, side->item);
    uint32_t count = soft_part_corners(soft);
    uint32_t without = side->detail % BROKEN;
    return (Border){{side[0].item, side[1].item},
                    {corners[(without + 1) % count], corners[(without + 2) % count],
                     corners[(without + count - 1) % count]}};
}

// Marks the sides that break, then mends those around what would be under the smallest piece.
static void sides_break(PhysdWorld *world, const Soft *soft, const Opening *opening) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    topology_list_sides(world, soft);
    SoftEntry *sides = shaping->entries.items;
    uint32_t *sets = sets_start(world, &shaping->sets, soft_part_count(soft));
    uint32_t *sizes = indices_fill(world, &shaping->nodes, soft_part_count(soft), 0);
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        if (side_is_shared(shaping, i)) {
            Border border = border_at(soft, &sides[i]);
            if (opening->breaks(soft, &border, opening->context)) {
                sides[i].detail |= BROKEN;
            } else {
                sets_join(sets, border.parts[0], border.parts[1]);
            }
        }
    }
    for (uint32_t i = 0; i < soft_part_count(soft); i++) {
        sizes[sets_find(sets, i)]++;
    }
    // Small ones join each other first, or else one large piece would swallow them all.
    for (int needed = 2; needed > 0; needed--) {
        for (uint32_t i = 0; i < shaping->entries.count; i++) {
            if (!(sides[i].detail & BROKEN)) {
                continue;
            }
            uint32_t a = sets_find(sets, sides[i].item);
            uint32_t b = sets_find(sets, sides[i + 1].item);
            if ((sizes[a] < soft->def.min_piece) + (sizes[b] < soft->def.min_piece) >= needed &&
                sets_join(sets, a, b)) {
                sizes[a] = sizes[b] = sizes[a] + sizes[b];
                sides[i].detail -= BROKEN;
            }
        }
    }
}

static uint32_t corner_of(const Soft *soft, uint32_t part, uint32_t particle) {
    uint32_t i = 0;
    while (soft_part(soft, part)[i] != particle) {
        i++;
    }
    return part * soft_part_corners(soft) + i;
}

// Returns how many particles split, and their mean position.
static uint32_t corners_join(PhysdWorld *world, Split *split, const Opening *opening, Vec3 *middle) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    const Soft *soft = &split->whole;
    uint32_t count = soft_part_corners(soft);
    split->corners = sets_start(world, &shaping->sets, soft_part_count(soft) * count);
    uint32_t *loose = indices_fill(world, &shaping->nodes, soft->particles.count, 0);
    uint32_t *firsts = indices_fill(world, &shaping->owners, soft->particles.count, NONE);
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        for (int end = 0; end < 3 && side_is_shared(shaping, i); end++) {
            Border border = border_at(soft, &shaping->entries.items[i]);
            uint32_t particle = border.particles[end];
            if (shaping->entries.items[i].detail & BROKEN) {
                loose[particle] = 1;
            } else {
                sets_join(split->corners, corner_of(soft, border.parts[0], particle),
                          corner_of(soft, border.parts[1], particle));
            }
        }
    }
    uint32_t opened = 0;
    Vec3 sum = {0};
    for (uint32_t corner = 0; corner < shaping->sets.count; corner++) {
        uint32_t particle = soft_part(soft, corner / count)[corner % count];
        firsts[particle] = firsts[particle] == NONE ? corner : firsts[particle];
        // A marked particle needs no broken side, since it may be all that two fans still hang by.
        if (opening->marks != NULL && loose[particle] < 2) {
            loose[particle] = opening->marks[particle] != NONE;
        }
        if (!loose[particle]) {
            sets_join(split->corners, corner, firsts[particle]);
        } else if (loose[particle] == 1 && sets_find(split->corners, corner) != firsts[particle]) {
            loose[particle] = 2;
            sum = vec3_add(sum, soft->particles.items[particle].position);
            opened++;
        }
    }
    *middle = vec3_scale(sum, opened > 0 ? 1.0f / (float)opened : 0.0f);
    return opened;
}

// Numbers the pieces from the largest down, and returns how many there are.
static uint32_t pieces_find(PhysdWorld *world, Split *split) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    uint32_t parts = soft_part_count(&split->whole);
    uint32_t count = soft_part_corners(&split->whole);
    uint32_t *sets = sets_start(world, &shaping->nodes, parts);
    split->pieces = indices_fill(world, &shaping->grid, parts, 0);
    for (uint32_t corner = 0; corner < parts * count; corner++) {
        sets_join(sets, corner / count, sets_find(split->corners, corner) / count);
    }
    for (uint32_t i = 0; i < parts; i++) {
        split->pieces[sets_find(sets, i)]++;
    }
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < parts; i++) {
        if (sets[i] == i) {
            *array_push(world, shaping->entries) = (SoftEntry){.key = parts - split->pieces[i], .item = i};
        }
    }
    array_sort(shaping->entries, compare_entries);
    uint32_t pieces = 0;
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        uint32_t *root = &split->pieces[shaping->entries.items[i].item];
        bool leaves = i > 0 && pieces < PHYSD_MAX_TEAR_PIECES && *root >= split->whole.def.min_piece;
        *root = leaves ? ++pieces : 0;
    }
    for (uint32_t i = 0; i < parts; i++) {
        split->pieces[i] = split->pieces[sets_find(sets, i)];
    }
    return pieces + 1;
}

// Each cluster goes with the piece that has most of its corners.
static void clusters_allot(PhysdWorld *world, Split *split) {
    const Soft *soft = &split->whole;
    uint32_t count = soft_part_corners(soft);
    split->cluster_pieces =
        indices_fill(world, &world->scratch.soft.shaping.cluster_pieces, soft->clusters.count, 0);
    for (uint32_t i = 0; i < soft->clusters.count; i++) {
        uint32_t votes[PHYSD_MAX_TEAR_PIECES + 1] = {0};
        for (uint32_t corner = 0; corner < soft_part_count(soft) * count; corner++) {
            votes[split->pieces[corner / count]] +=
                particle_list_has(cluster_particles(soft, &soft->clusters.items[i]),
                                  soft_part(soft, corner / count)[corner % count]);
        }
        for (uint32_t piece = 1; piece <= PHYSD_MAX_TEAR_PIECES; piece++) {
            split->cluster_pieces[i] =
                votes[piece] > votes[split->cluster_pieces[i]] ? piece : split->cluster_pieces[i];
        }
    }
}

// The torn body's name, a dot and a number; NULL if that would be too long.
static const char *piece_name(PhysdWorld *world, uint32_t body, char name[PHYSD_MAX_NAME_BYTES + 1]) {
    const char *parent = physd_body_name(world, world_body_id(world, body));
    if (strlen(parent) + NUMBER_BYTES > PHYSD_MAX_NAME_BYTES) {
        return NULL;
    }
    do {
        snprintf(name, PHYSD_MAX_NAME_BYTES + 1, "%s.%u", parent,
                 ++world_soft(world, body)->facts.pieces_named);
    } while (physd_body_find(world, name).generation != 0);
    return name;
}

static void tear_announce(PhysdWorld *world, uint32_t body, uint32_t piece, PhysdTearKind kind, Point point) {
    PhysdEvent *event = event_raise(world, PHYSD_EVENT_TEAR, body, piece);
    if (event != NULL) {
        event->tear_kind = kind;
        event->point = point;
    }
}

// The pieces go first, because they are measured from the pose that the body still has.
static void pieces_install(PhysdWorld *world, uint32_t body, const Split *split, uint32_t count,
                           PhysdTearReport *report) {
    Soft *piece = &world->scratch.soft.shaping.piece;
    for (uint32_t i = 1; i < count; i++) {
        char name[PHYSD_MAX_NAME_BYTES + 1];
        split_build_piece(world, split, i, piece);
        piece->facts.piece = 1;
        piece->facts.pieces_named = piece->facts.contacts = piece->facts.tangled = 0;
        uint32_t made = soft_split_off(world, body, piece, piece_name(world, body, name), NULL);
        if (made == NONE) {
            *piece = (Soft){0};
            escape_now(&world->escape); // room was checked, so this is as bad as memory running out
        }
        report->pieces[report->piece_count++] = world_body_id(world, made);
    }
    split_build_piece(world, split, 0, piece);
    Soft *soft = world_soft(world, body);
#define X(array)                               \
    raw_array_release(&soft->array.raw, NULL); \
    soft->array.raw = piece->array.raw;
    SOFT_ARRAYS(X)
#undef X
    soft->facts.torn = 1;
    soft->facts.closed = piece->facts.closed;
    *piece = (Soft){0};
    soft_commit(world, body);
}

bool soft_open(PhysdWorld *world, uint32_t body, const Opening *opening, PhysdTearReport *report,
               PhysdError *error) {
    Split split = {.whole = *world_soft(world, body)};
    Vec3 middle;
    sides_break(world, &split.whole, opening);
    *report = (PhysdTearReport){.opened = corners_join(world, &split, opening, &middle)};
    if (report->opened == 0) {
        return true;
    }
    uint32_t count = pieces_find(world, &split);
    if (count - 1 > PHYSD_MAX_BODIES - world->state.counts.bodies) {
        return error_set(error, PHYSD_LIMIT, "", "the pieces would pass the limit of %d bodies",
                         PHYSD_MAX_BODIES);
    }
    if (!world_check_room(world, GROWTH_RATIO * soft_memory(&split.whole, NULL) + (size_t)count * PIECE_BYTES,
                          error)) {
        return false;
    }
    Point point = point_offset(world_body_pose(world, body)->position, middle);
    split.whole = *soft_own(world, body);
    clusters_allot(world, &split);
    pieces_install(world, body, &split, count, report);
    for (uint32_t i = 0; i < report->piece_count; i++) {
        tear_announce(world, body, report->pieces[i].index, opening->kind, point);
    }
    if (report->piece_count == 0) {
        tear_announce(world, body, NONE, opening->kind, point);
    }
    return true;
}
