// Soft bodies in the stages of a tick, apart from its substeps.
#include "physics/soft/tick.h"

#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/vehicle/vehicles.h"

// A body is not at rest while any particle moves faster than this, in m/s.
#define PARTICLE_REST_SPEED 0.1f

// It asks for substeps in which a hit closes no more than this share of its spacing, and in which elements
// that are held to the limit of stiffness give no more than this strain. It keeps them this long, in s.
#define HIT_SHARE 0.05f
#define CAPPED_STRAIN 0.04f
#define EXTRA_HOLD_SECONDS 0.3f

// The settled shape is sought for this many ticks after the last yield.
#define SETTLE_TICKS 120

static bool pose_equal(const Pose *a, const Pose *b) {
    return point_equal(a->position, b->position) && quat_equal(a->rotation, b->rotation);
}

// An attachment wakes both of its bodies if either is awake, or the rigid one has been placed elsewhere.
static bool stir_attachments(PhysdWorld *world, const Soft *soft) {
    uint32_t index = world_body(world, soft->body)->motion;
    uint32_t awake = world->state.awake_motions.count;
    for (uint32_t i = 0; i < soft->holds.count; i++) {
        const SoftHold *hold = &soft->holds.items[i];
        if (hold_is_pin(hold)) {
            continue;
        }
        uint32_t other = hold->def.body.index;
        const Motion *motion = world_body_motion(world, other);
        bool attached = hold_is_attached(world, hold);
        if (motion_is_asleep(world_motion(world, index)) &&
            (attached ? (motion != NULL && motion->awake != NONE) ||
                            !pose_equal(&hold->seen, world_body_pose(world, other))
                      : !vec3_is_zero(hold->force))) {
            motion_wake(world, index);
        }
        if (attached && motion != NULL && motion->dynamic && motion_is_asleep(motion) &&
            world_motion(world, index)->awake != NONE) {
            motion_wake(world, world_body(world, other)->motion);
        }
    }
    return world->state.awake_motions.count != awake;
}

// How far a particle may stray in this tick from where the body's mean velocity would take it.
static float wobble_of(const PhysdWorld *world, const Soft *soft) {
    float seconds = world_tick_seconds(world);
    float wobble = soft->agitation * seconds;
    for (uint32_t tie = 0; tie < soft->ties.count;) {
        wobble = float_max(wobble, vec3_length(pin_way(world, soft, &tie)));
    }
    return wobble;
}

void softs_stir(PhysdWorld *world) {
    const State *state = &world->state;
    SoftScratch *scratch = &world->scratch.soft;
    scratch->runs.count = scratch->meetings.count = scratch->contacts.count = scratch->links.count = 0;
    for (bool spreading = true; spreading;) {
        spreading = false;
        for (uint32_t i = 0; i < state->softs.count; i++) {
            const Soft *soft = &state->softs.items[i];
            if (soft->loads.count > 0) {
                motion_wake(world, world_body(world, soft->body)->motion);
            }
            spreading |= soft->holds.count > 0 && stir_attachments(world, soft);
        }
    }
    for (uint32_t i = 0; i < state->softs.count; i++) {
        const Soft *soft = &state->softs.items[i];
        Motion *motion = world_body_motion(world, soft->body);
        if (motion->awake != NONE) {
            motion->margin = soft_margin(soft) + wobble_of(world, soft);
        }
    }
}

static uint32_t member_of(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    return motion != NULL ? motion->awake : NONE;
}

static Island *island_of(const PhysdWorld *world, uint32_t body) {
    return &world->scratch.islands.items[world->scratch.members.items[member_of(world, body)].island];
}

static void link_bodies(PhysdWorld *world, uint32_t body, uint32_t other) {
    *array_push(world, world->scratch.soft.links) =
        (Link){.ends = {member_of(world, body), other != NONE ? member_of(world, other) : NONE}};
}

void softs_link(PhysdWorld *world) {
    SoftScratch *scratch = &world->scratch.soft;
    meetings_thin(world);
    for (uint32_t i = 0; i < world->state.softs.count; i++) {
        const Soft *soft = &world->state.softs.items[i];
        if (member_of(world, soft->body) == NONE) {
            continue;
        }
        *array_push(world, scratch->runs) = (SoftRun){.body = soft->body, .soft = i};
        link_bodies(world, soft->body, NONE); // it needs the solver even when it touches nothing
        for (uint32_t hold = 0; hold < soft->holds.count; hold++) {
            if (hold_is_attached(world, &soft->holds.items[hold])) {
                link_bodies(world, soft->body, soft->holds.items[hold].def.body.index);
            }
        }
    }
    for (uint32_t i = 0; i < scratch->meetings.count; i++) {
        link_bodies(world, scratch->meetings.items[i].body, scratch->meetings.items[i].other);
    }
}

// Rises at once, and falls by one each time the hold runs out.
static void ask_substeps(const PhysdWorld *world, SoftFacts *facts, float wanted) {
    const PhysdSettings *settings = &world->state.settings;
    uint32_t extra = (uint32_t)float_clamp(floorf(wanted) + 1.0f - (float)settings->substeps, 0.0f,
                                           (float)settings->soft.max_extra_substeps);
    if (extra > 0 && extra >= facts->extra_substeps) {
        facts->extra_substeps = extra;
        facts->extra_hold = EXTRA_HOLD_SECONDS;
    }
}

void softs_mark_islands(PhysdWorld *world) {
    const SoftScratch *scratch = &world->scratch.soft;
    const PhysdSettings *settings = &world->state.settings;
    for (uint32_t i = 0; i < scratch->meetings.count; i++) {
        const SoftMeeting *meeting = &scratch->meetings.items[i];
        SoftFacts *facts = &world_soft(world, meeting->body)->facts;
        ask_substeps(world, facts, meeting->closing / (HIT_SHARE * facts->spacing));
    }
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        uint32_t extra = run_soft(world, &scratch->runs.items[i])->facts.extra_substeps;
        uint32_t wanted =
            settings->substeps +
            (extra < settings->soft.max_extra_substeps ? extra : settings->soft.max_extra_substeps);
        Island *island = island_of(world, scratch->runs.items[i].body);
        island->soft_substeps = wanted > island->soft_substeps ? (uint8_t)wanted : island->soft_substeps;
        island->jointed = true; // its impulses cannot simply be repeated
    }
}

static int compare_runs(const void *left, const void *right) {
    const SoftRun *a = left;
    const SoftRun *b = right;
    return a->group != b->group ? compare_numbers(a->group, b->group) : compare_numbers(a->body, b->body);
}

static int compare_meetings(const void *left, const void *right) {
    const SoftMeeting *a = left;
    const SoftMeeting *b = right;
    return a->group != b->group ? compare_numbers(a->group, b->group) : compare_numbers(a->key, b->key);
}

void softs_group(PhysdWorld *world) {
    SoftScratch *scratch = &world->scratch.soft;
    if (scratch->runs.count == 0) {
        return;
    }
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        scratch->runs.items[i].group = island_of(world, scratch->runs.items[i].body)->group;
    }
    for (uint32_t i = 0; i < scratch->meetings.count; i++) {
        scratch->meetings.items[i].group = island_of(world, scratch->meetings.items[i].body)->group;
    }
    array_sort(scratch->runs, compare_runs);
    array_sort(scratch->meetings, compare_meetings);
    array_resize(world, scratch->run_of, world->state.softs.count);
    uint32_t total = 0;
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        SoftRun *run = &scratch->runs.items[i];
        const Body *body = world_body(world, run->body);
        soft_own_moving(world, run_soft(world, run));
        scratch->run_of.items[run->soft] = i;
        run->slot = world->scratch.members.items[member_of(world, run->body)].slot;
        run->first = total;
        run->origin = world_body_pose(world, run->body)->position;
        run->rotation = world_body_pose(world, run->body)->rotation;
        run->jointed =
            body->first_joint != NONE || body->first_mover != NONE || vehicles_stand_on(world, run->body);
        total += run_soft(world, run)->particles.count + 1;
    }
    array_resize(world, scratch->particles, total);
    array_resize(world, scratch->forces, total);
    scratch->group_runs = scratch->group_meetings = (Span){0};
}

// Returns the squared distance that the furthest particle went.
static float particles_store(PhysdWorld *world, const SoftRun *run) {
    Soft *soft = run_soft(world, run);
    const Particle *moved = run_particles(world, run);
    Vec3 shift = vec3_from(point_sub(world_body_pose(world, run->body)->position, run->origin));
    float furthest = 0.0f;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        SoftParticle *particle = &soft->particles.items[i];
        furthest = float_max(vec3_length_squared(vec3_sub(moved[i].position, particle->position)), furthest);
        particle->position = vec3_sub(moved[i].position, shift);
        particle->velocity = moved[i].velocity;
    }
    return furthest;
}

static void loads_expire(Soft *soft) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < soft->loads.count; i++) {
        if (--soft->loads.items[i].ticks > 0) {
            soft->loads.items[kept++] = soft->loads.items[i];
        }
    }
    soft->loads.count = kept;
}

static void run_arrive(PhysdWorld *world, SoftRun *run) {
    Soft *soft = run_soft(world, run);
    SoftFacts *facts = &soft->facts;
    float seconds = world_tick_seconds(world);
    float rest_distance = PARTICLE_REST_SPEED * seconds;
    if (particles_store(world, run) > rest_distance * rest_distance) {
        world_body_motion(world, run->body)->rest_seconds = 0.0f;
        island_of(world, run->body)->restless = true;
    }
    facts->peak_strain = run->peak_strain;
    facts->extra_hold = float_max(facts->extra_hold - seconds, 0.0f);
    // A change of substeps would nudge a body that is on its way to sleep.
    bool dozing = world_body_motion(world, run->body)->rest_seconds > 0.0f;
    if (facts->extra_hold == 0.0f && facts->extra_substeps > 0 && !dozing) {
        facts->extra_substeps--;
    }
    if (run->capped) {
        // Such an element's give goes with the square of the substep.
        ask_substeps(world, facts, (float)facts->substeps * sqrtf(run->peak_strain / CAPPED_STRAIN));
    }
    facts->settle_ticks = run->flowed ? SETTLE_TICKS : facts->settle_ticks;
    if (facts->settle_ticks > 0) {
        facts->settle_ticks--;
        soft_settle(world, run);
    }
    loads_expire(soft);
    if (world->scratch.sensing_pairs.count > 0) {
        soft_fit_motion(world, soft); // triggers need its extent before it is otherwise measured
    }
    for (uint32_t i = 0; i < soft->holds.count; i++) {
        if (!hold_is_pin(&soft->holds.items[i])) {
            soft->holds.items[i].seen = *world_body_pose(world, soft->holds.items[i].def.body.index);
        }
    }
}

void softs_arrive(PhysdWorld *world) {
    const SoftScratch *scratch = &world->scratch.soft;
    for (uint32_t i = 0; i < world->scratch.runaways.count && scratch->runs.count > 0; i++) {
        if (world_soft(world, world->scratch.runaways.items[i]) != NULL) {
            body_run(world, world->scratch.runaways.items[i])->sound = false;
        }
    }
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        if (scratch->runs.items[i].sound) {
            run_arrive(world, &scratch->runs.items[i]);
        }
    }
    meetings_report(world);
}

void softs_rest(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->scratch.soft.runs.count; i++) {
        const SoftRun *run = &world->scratch.soft.runs.items[i];
        Soft *soft = run_soft(world, run);
        if (!run->sound || member_of(world, run->body) == NONE) {
            soft_halt(soft);
        }
        soft_fit_motion(world, soft);
        motion_refit(world, world_body(world, run->body)->motion);
        soft_account(world, soft);
    }
}
