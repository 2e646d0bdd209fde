// One group's tick, as a list of passes.
#include "physics/joints/mimics.h"
#include "physics/joints/movers.h"
#include "physics/joints/strands.h"
#include "physics/soft/softs.h"
#include "physics/solver/contact_passes.h"
#include "physics/solver/slender.h"
#include "physics/vehicle/vehicles.h"

// A contact's spring rings once in this many substeps, and is damped far past critical. Any stiffer than
// about 5.5, and two passes a substep cannot keep up with it: loaded stacks then sway more and more.
#define CONTACT_PERIOD 7.0f
#define LEAST_DAMPING_RATIO 10.0f

// With more substeps the damping rises, so that an overlap takes at least this long, in s, to shrink by 1 /
// e. That is near the period at which heavy loads rock, which it therefore damps.
#define CONTACT_RECOVERY 0.015f

typedef struct Lanes {
    const Substeps *substeps;
    SolverBody *slots;
    BodyLanes *bodies;
    uint32_t body_count;
    const LanePlan *plans;
    ContactLanes *contacts;
    ImpactLanes *impacts;
    uint32_t contact_count;
} Lanes;

PREFETCHER void prefetch_contacts(const Lanes *lanes, const State *state, size_t plan, size_t offset) {
    for (int lane = 0; plan < lanes->contact_count && lane < LANE_COUNT; lane++) {
        prefetch((const char *)&state->contacts.items[lanes->plans[plan].indices[lane]] + offset,
                 sizeof(Contact) - offset);
    }
}

static Lanes lanes_prepare(PhysdWorld *world, const Substeps *substeps) {
    Scratch *scratch = &world->scratch;
    Lanes lanes = {.substeps = substeps,
                   .slots = scratch->solver_bodies.items,
                   .body_count = scratch->solver_bodies.count / LANE_COUNT,
                   .plans = scratch->contact_plans.items,
                   .contact_count = scratch->contact_plans.count};
    lanes.bodies =
        (BodyLanes *)array_resize(world, scratch->body_lanes, lanes.body_count * sizeof(BodyLanes));
    lanes.contacts = (ContactLanes *)array_resize(world, scratch->contact_lanes,
                                                  lanes.contact_count * sizeof(ContactLanes));
    lanes.impacts =
        (ImpactLanes *)array_resize(world, scratch->impact_lanes, lanes.contact_count * sizeof(ImpactLanes));
    for (size_t i = 0; i < lanes.body_count; i++) {
        body_lanes_prepare(&lanes.bodies[i], &scratch->solver_traits.items[i * LANE_COUNT],
                           substeps->seconds);
    }
    for (size_t i = 0; i < lanes.contact_count; i++) {
        prefetch_contacts(&lanes, &world->state, i + 1, 0);
        contact_prepare(&lanes.contacts[i], &lanes.impacts[i], &lanes.plans[i], world, substeps->seconds);
    }
    return lanes;
}

static void accelerate(const Lanes *lanes, PhysdWorld *world, uint32_t substep) {
    // Joints turn with their bodies, so their impulses cannot simply be repeated.
    bool repeat = substep > 0 && !lanes->substeps->jointed;
    for (size_t i = 0; i < lanes->body_count; i++) {
        body_lanes_accelerate(&lanes->bodies[i], &lanes->slots[i * LANE_COUNT], lanes->substeps->seconds,
                              repeat);
    }
    if (repeat) {
        return;
    }
    slenders_enter(world);
    vehicles_pass(world, lanes->substeps, WHEELS_WARM_START);
    for (size_t i = 0; i < lanes->contact_count; i++) {
        contact_warm_start(&lanes->contacts[i], &lanes->plans[i], lanes->slots);
    }
    slenders_leave(world);
}

static void press(const Lanes *lanes) {
    float per_second = lanes->substeps->per_second;
    float hertz = per_second / CONTACT_PERIOD;
    float damping_ratio = float_max(LEAST_DAMPING_RATIO, (float)PI * hertz * CONTACT_RECOVERY);
    Softness softness = softness_of(hertz, damping_ratio, lanes->substeps->seconds);
    for (size_t i = 0; i < lanes->contact_count; i++) {
        contact_press(&lanes->contacts[i], &lanes->plans[i], lanes->slots, softness, per_second);
    }
}

static void move(const Lanes *lanes) {
    for (size_t i = 0; i < lanes->body_count; i++) {
        body_lanes_move(&lanes->bodies[i], &lanes->slots[i * LANE_COUNT], lanes->substeps->seconds);
    }
}

static void relax(const Lanes *lanes) {
    float per_second = lanes->substeps->per_second;
    for (size_t i = 0; i < lanes->contact_count; i++) {
        contact_relax(&lanes->contacts[i], &lanes->plans[i], lanes->slots, per_second);
    }
}

static void bounce_and_store(const Lanes *lanes, PhysdWorld *world, uint32_t *pushed) {
    const State *state = &world->state;
    for (size_t i = 0; i < lanes->contact_count; i++) {
        prefetch_contacts(lanes, state, i + 2, offsetof(Contact, z));
        contact_bounce(&lanes->contacts[i], &lanes->impacts[i], &lanes->plans[i], lanes->slots,
                       state->settings.restitution_threshold);
        contact_store(&lanes->contacts[i], &lanes->impacts[i], &lanes->plans[i], world,
                      lanes->substeps->per_second);
    }
    for (size_t i = 0; i < lanes->body_count; i++) {
        Velocities v = velocities_gather(&lanes->slots[i * LANE_COUNT], CONSECUTIVE);
        body_lanes_note_pushes(&lanes->bodies[i], &v);
        memcpy(&pushed[i * LANE_COUNT], &lanes->bodies[i].pushed, sizeof(Mask));
    }
}

// What is solved last holds best, so in every pass drives come before joints, and joints before contacts.
static void join(PhysdWorld *world, const Substeps *substeps, JointPass pass, bool with_strands) {
    if (substeps->jointed) {
        drives_pass(world, substeps, pass);
        mimics_pass(world, substeps, pass);
        ISA_SYMBOL(joints_pass)(world, substeps, pass);
        if (with_strands) {
            ISA_SYMBOL(strands_pass)(world, substeps, pass);
        }
    }
}

void ISA_SYMBOL(substeps_run)(PhysdWorld *world, const Substeps *substeps, uint32_t *pushed) {
    Lanes lanes = lanes_prepare(world, substeps);
    join(world, substeps, JOINTS_PREPARE, true);
    for (uint32_t substep = 0; substep < substeps->count; substep++) {
        accelerate(&lanes, world, substep);
        join(world, substeps, JOINTS_WARM_START, false);
        softs_press(world, substeps, substep);
        join(world, substeps, JOINTS_PRESS, true);
        slenders_enter(world);
        vehicles_pass(world, substeps, WHEELS_PRESS);
        press(&lanes);
        slenders_leave(world);
        slenders_foresee(world, substeps->seconds);
        move(&lanes);
        softs_move(world, substeps);
        join(world, substeps, JOINTS_RELAX, substep + 1 == substeps->count);
        slenders_enter(world);
        vehicles_pass(world, substeps, WHEELS_RELAX);
        relax(&lanes);
        slenders_leave(world);
    }
    join(world, substeps, JOINTS_STORE, true);
    slenders_enter(world);
    vehicles_pass(world, substeps, WHEELS_STORE);
    bounce_and_store(&lanes, world, pushed);
    slenders_leave(world);
    softs_store(world, substeps);
}
