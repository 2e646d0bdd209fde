// The stages of the solver, in the order in which a tick runs them.
#ifndef PHYSICS_SOLVER_SOLVER_H
#define PHYSICS_SOLVER_SOLVER_H

#include "physics/base/isa.h"
#include "physics/world/world.h"

// Lists the awake bodies as members and their constraints as links, and joins them into islands.
void islands_build(PhysdWorld *world);

// Gives each island its effort, from its own state.
void islands_choose_tiers(PhysdWorld *world);

// The first free colour for a link, which its dynamic ends then hold.
uint8_t color_claim(Member *members, const Link *link);
void colors_release(Member *members, const Link *links, uint32_t count);
void contacts_color(PhysdWorld *world);

// Sorts the islands that need solving, with their members and links, into groups.
void groups_build(PhysdWorld *world);

// Sets the travel, turn and velocities of each body whose path constraints change, and marks it solved.
void groups_solve(PhysdWorld *world);

static inline bool link_end_is_dynamic(const Member *members, const Link *link, int end) {
    return link->ends[end] != NONE && members[link->ends[end]].dynamic;
}

// Every link has a dynamic end.
static inline Island *link_island(const Scratch *scratch, const Link *link) {
    const Member *members = scratch->members.items;
    return &scratch->islands.items[members[link->ends[link_end_is_dynamic(members, link, 0) ? 0 : 1]].island];
}

// Gives a link the plan's next lane. Once all are placed, the rest of each plan is made harmless.
void plan_place_link(PhysdWorld *world, LanePlan *plan, const Link *link, LinkKind kind);
void plan_fill_spare_lanes(LanePlan *plan, uint32_t lane_count);

// How one group's tick is divided.
typedef struct Substeps {
    uint32_t count;
    float seconds, per_second;
    bool jointed, soft;
} Substeps;

// Gives the group's members their solver bodies and traits, from FIRST_BODY_SLOT on.
typedef void BodyPacker(PhysdWorld *world, const Group *group, float substep);
ISA_DECLARE(BodyPacker, bodies_pack);

// Runs the substeps on the scratch's solver bodies and lane plans. `pushed`, by slot, says whose velocity a
// constraint changed.
typedef void SubstepRunner(PhysdWorld *world, const Substeps *substeps, uint32_t *pushed);
ISA_DECLARE(SubstepRunner, substeps_run);

#endif
