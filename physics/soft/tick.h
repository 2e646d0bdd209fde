// The parts of a soft body's tick, as the files of this folder call each other.
#ifndef PHYSICS_SOFT_TICK_H
#define PHYSICS_SOFT_TICK_H

#include "physics/soft/softs.h"

static inline Soft *run_soft(const PhysdWorld *world, const SoftRun *run) {
    return &world->state.softs.items[run->soft];
}
static inline Particle *run_particles(const PhysdWorld *world, const SoftRun *run) {
    return world->scratch.soft.particles.items + run->first;
}
static inline SoftRun *body_run(const PhysdWorld *world, uint32_t body) {
    const SoftScratch *scratch = &world->scratch.soft;
    return &scratch->runs.items[scratch->run_of.items[world_body(world, body)->soft - 1]];
}

// Over the runs and the meetings of the group that is being solved.
#define EACH_IN_SPAN(Type, item, array, span)                                 \
    for (Type *item = (span).count > 0 ? (array).items + (span).first : NULL; \
         (item) != NULL && (item) < (array).items + (span).first + (span).count; (item)++)
#define EACH_RUN(world, run) \
    EACH_IN_SPAN(SoftRun, run, (world)->scratch.soft.runs, (world)->scratch.soft.group_runs)
#define EACH_MEETING(world, meeting) \
    EACH_IN_SPAN(SoftMeeting, meeting, (world)->scratch.soft.meetings, (world)->scratch.soft.group_meetings)
#define EACH_CONTACT(world, meeting, contact) \
    EACH_IN_SPAN(SoftContact, contact, (world)->scratch.soft.contacts, (meeting)->contacts)

// One body, or pieces that may have been.
static inline bool softs_are_kin(const Soft *a, const Soft *b) {
    return a == b || (a->facts.torn && b->facts.torn && a->facts.spacing == b->facts.spacing &&
                      a->facts.radius == b->facts.radius);
}

// Gathers the items that a search visits.
typedef struct IndexList {
    PhysdWorld *world;
    IndexArray *indices;
} IndexList;

static inline IndexList index_list_start(PhysdWorld *world, IndexArray *indices) {
    indices->count = 0;
    return (IndexList){world, indices};
}

static inline bool index_list_add(void *context, uint32_t item) {
    const IndexList *list = context;
    *array_push(list->world, *list->indices) = item;
    return true;
}

// Detect. Both append to the scratch's contacts those that are less than `reach` apart.
void contacts_with_piece(PhysdWorld *world, uint32_t body, uint32_t other, uint32_t piece, float reach);
void contacts_with_soft(PhysdWorld *world, uint32_t body, uint32_t other, float reach);

// Where a body has far more contacts with soft skins than it has points, drops those least likely to be
// needed.
void meetings_thin(PhysdWorld *world);

// Sums a pair's meetings up in its one Contact, and lists the particles that touch.
void meetings_report(PhysdWorld *world);

// Resolve: the contacts and the attachments of the group that is being solved.
void contacts_load(PhysdWorld *world);
void contacts_solve(PhysdWorld *world, float seconds, float elapsed, bool first);
void contacts_finish(PhysdWorld *world, float seconds);
void knots_load(PhysdWorld *world, SoftRun *run);
void knots_solve(PhysdWorld *world, const SoftRun *run, float seconds, float elapsed);
void knots_store(PhysdWorld *world, const SoftRun *run);

// The velocity that a particle must gain to keep to its anchor, and that anchor as it stands now.
Vec3 knot_lack(const Scratch *scratch, const SoftKnot *knot, const Particle *particle, float seconds,
               float elapsed, RigidEnd *end);

// Gives the pinned particles their velocities for the tick.
void pins_load(PhysdWorld *world, const SoftRun *run);

// How far a pin's particles have to go to reach its target. Moves `tie` on past its ties.
Vec3 pin_way(const PhysdWorld *world, const Soft *soft, uint32_t *tie);

// What acts on a body as a whole, in a substep. The first returns whether it did.
bool volume_hold(PhysdWorld *world, const SoftRun *run, float seconds);
void shape_match(PhysdWorld *world, SoftRun *run, float seconds);

// Adds the air's drag, for the tick, to the scratch's forces.
void wind_load(PhysdWorld *world, const SoftRun *run, Vec3 *forces);

// Moves the settled shape on toward where the plastic strains would have it.
void soft_settle(PhysdWorld *world, SoftRun *run);

#endif
