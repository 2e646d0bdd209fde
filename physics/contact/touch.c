// Who touches whom once a tick has moved the bodies, and the events for each change in that.
#include "physics/body/motion.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/contact/pieces.h"
#include "physics/soft/softs.h"
#include "physics/world/events.h"

typedef struct Sensing {
    PhysdIsa isa;
    Placed bodies[2];
    Vec3 way_back; // of body 1 relative to body 0, to where the tick began
    uint8_t before, meeting;
} Sensing;

// What it would mean for the two to overlap. Triggers do not notice each other.
static uint8_t overlap_meaning(const Piece *first, const Piece *second) {
    if (!first->can_touch || !second->can_touch || !pieces_match(first, second) ||
        (first->trigger && second->trigger)) {
        return 0;
    }
    if (first->trigger || second->trigger) {
        return first->trigger ? MEETING_TRIGGER_0 : MEETING_TRIGGER_1;
    }
    return first->can_collide && second->can_collide ? 0 : MEETING_TOUCH;
}

static bool sense_pieces(void *context, uint32_t piece_0, uint32_t piece_1) {
    Sensing *sensing = context;
    uint8_t meaning = overlap_meaning(&sensing->bodies[0].compound->pieces[piece_0],
                                      &sensing->bodies[1].compound->pieces[piece_1]);
    if ((meaning & ~sensing->meeting) == 0) {
        return true;
    }
    Facing facing = pieces_facing(sensing->bodies, piece_0, piece_1);
    // A fast body that went right through enters in this tick and leaves in the next.
    bool may_have_crossed = (sensing->before & meaning) == 0 &&
                            vec3_length(sensing->way_back) > FAST_SHARE * facing.small->inner_radius;
    Impact impact;
    if (may_have_crossed
            ? shapes_sweep(facing.large, facing.small, &facing.small_in_large,
                           facing_travel(&facing, sensing->way_back), 0.0f, sensing->isa, &impact)
            : shapes_overlap(facing.large, facing.small, &facing.small_in_large, sensing->isa)) {
        sensing->meeting |= meaning;
    }
    return true;
}

static Vec3 travel_of(const PhysdWorld *world, uint32_t motion) {
    return motion != NONE ? world_motion(world, motion)->travel : vec3_splat(0.0f);
}

static uint8_t sense(const PhysdWorld *world, const Pair *pair) {
    Sensing sensing = {.isa = world->runtime.isa,
                       .bodies = {body_placed(world, pair->bodies[0]), body_placed(world, pair->bodies[1])},
                       .way_back =
                           vec3_sub(travel_of(world, pair->motions[0]), travel_of(world, pair->motions[1])),
                       .before = pair->meeting};
    pieces_visit(sensing.bodies, sensing.way_back, 0.0f, sensing.isa, sense_pieces, &sensing);
    return sensing.meeting;
}

static void describe_impact(const PhysdWorld *world, const Pair *pair, PhysdEvent *event) {
    const Contact *hardest = NULL;
    for (uint32_t index = pair->first_contact; index != NONE; index = world_contact(world, index)->next) {
        const Contact *contact = world_contact(world, index);
        event->impulse += contact_impulse(contact);
        event->speed = float_max(event->speed, contact->approach_speed);
        if (contact->touching && (hardest == NULL || contact_impulse(contact) > contact_impulse(hardest))) {
            hardest = contact;
        }
    }
    event->point = world_body_center(world, pair->bodies[1]);
    if (hardest == NULL) {
        return;
    }
    Vec3 arm = contact_point(hardest, 0);
    for (uint32_t i = 1; i < hardest->count && contact_impulse(hardest) > 0.0f; i++) {
        arm = vec3_add_scaled(arm, vec3_sub(contact_point(hardest, i), contact_point(hardest, 0)),
                              hardest->impulses[i] / contact_impulse(hardest));
    }
    event->point = point_offset(event->point, arm);
    event->normal = pair->bodies[0] < pair->bodies[1] ? hardest->normal : vec3_negate(hardest->normal);
}

void pair_set_meeting(PhysdWorld *world, Pair *pair, uint8_t meeting) {
    unsigned changed = pair->meeting ^ meeting;
    pair->meeting = meeting;
    if (changed & MEETING_TOUCH) {
        int low = pair->bodies[1] < pair->bodies[0];
        bool begins = meeting & MEETING_TOUCH;
        PhysdEvent *event = event_raise(world, begins ? PHYSD_EVENT_TOUCH_BEGIN : PHYSD_EVENT_TOUCH_END,
                                        pair->bodies[low], pair->bodies[1 - low]);
        if (event != NULL && begins) {
            describe_impact(world, pair, event);
        }
    }
    for (int end = 0; end < 2; end++) {
        unsigned bit = (unsigned)MEETING_TRIGGER_0 << end;
        if (changed & bit) {
            event_raise(world, meeting & bit ? PHYSD_EVENT_TRIGGER_ENTER : PHYSD_EVENT_TRIGGER_EXIT,
                        pair->bodies[end], pair->bodies[1 - end]);
        }
    }
}

static uint8_t pressing(const PhysdWorld *world, const Pair *pair) {
    uint8_t meeting = 0;
    for (uint32_t index = pair->first_contact; index != NONE; index = world_contact(world, index)->next) {
        const Contact *contact = world_contact(world, index);
        if (contact->touching) {
            bool reports =
                world_body_compound(world, pair->bodies[0])->pieces[contact->pieces[0]].can_touch &&
                world_body_compound(world, pair->bodies[1])->pieces[contact->pieces[1]].can_touch;
            meeting |= reports ? MEETING_CONTACT | MEETING_TOUCH : MEETING_CONTACT;
        }
    }
    return meeting;
}

void pairs_report(PhysdWorld *world) {
    const Scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < scratch->sensing_pairs.count; i++) {
        Pair *pair = world_pair(world, scratch->sensing_pairs.items[i]);
        pair_set_meeting(world, pair,
                         (pair->soft ? soft_pair_sense(world, pair) : sense(world, pair)) |
                             pressing(world, pair));
    }
    for (uint32_t i = 0; i < scratch->changed_pairs.count; i++) {
        Pair *pair = world_pair(world, scratch->changed_pairs.items[i]);
        if (!pair->sensing) {
            pair_set_meeting(world, pair, pressing(world, pair));
        }
    }
}
