// From a tick's contacts to the impacts that parts take, and what each one does.
#include "physics/damage/damage.h"
#include "physics/query/ray.h"
#include "physics/world/events.h"

// A slower contact, in m/s, is resting weight.
#define IMPACT_SPEED 0.5f

// So that one collision leaves one dent, in s.
#define COOLDOWN_SECONDS 0.25

// Up to this speed, in m/s, which is a drop of 11 cm, a part's own momentum drives no crack.
#define GENTLE_SPEED 1.5

// More wait for the next tick, so that a tick's cost stays bounded.
#define FRACTURES_PER_TICK 4

static double inverse_mass_of(const PhysdWorld *world, uint32_t motion) {
    return motion != NONE ? world_motion(world, motion)->inverse_mass : 0.0;
}

// Where the contact's impulse acted, from one end's centre.
static Vec3 contact_arm(const Contact *contact, int end) {
    Vec3 arm = end == 0 ? contact->offset : vec3_splat(0.0f);
    for (uint32_t i = 0; i < contact->count; i++) {
        arm =
            vec3_add_scaled(arm, contact_point(contact, i), contact->impulses[i] / contact_impulse(contact));
    }
    return arm;
}

// A contact is made ahead of touching, so its point may be on the other body, short of the surface.
static void blow_land(const Piece *piece, Blow *blow) {
    Ray line = {pose_unapply(piece_pose(piece), point_from(blow->point)),
                quat_unrotate_point(piece->rotation, point_from(blow->normal)), 0.0};
    double entry = 0.0, exit = 0.0;
    if (line_cross_convex(&line, &piece->shape, &entry, &exit)) {
        blow->point = vec3_add_scaled(blow->point, blow->normal, (float)exit);
    }
}

// Contacts are measured from how the bodies stood when the tick began.
static void blow_place(const PhysdWorld *world, const Contact *contact, int end, Blow *blow) {
    const Motion *motion = world_body_motion(world, blow->body);
    Quat rotation = world_body_pose(world, blow->body)->rotation;
    if (motion != NULL && motion->awake < world->scratch.members.count) {
        rotation = quat_normalize(
            quat_mul(quat_conjugate(world->scratch.members.items[motion->awake].turn), rotation));
    }
    blow->point = vec3_add(quat_unrotate(rotation, contact_arm(contact, end)),
                           motion != NULL ? motion->local_center : vec3_splat(0.0f));
    Vec3 normal = quat_unrotate(rotation, end == 0 ? contact->normal : vec3_negate(contact->normal));
    blow->normal = vec3_add(vec3_normalize_or(normal, normal), vec3_splat(0.0f));
    blow_land(&world_body_compound(world, blow->body)->pieces[blow->piece], blow);
}

static void blow_note(PhysdWorld *world, DamageScratch *scratch, const Contact *contact, int end) {
    const Pair *pair = world_pair(world, contact->pair);
    const Damage *damage = world_damage(world, pair->bodies[end]);
    if (damage == NULL || damage->broken || damage->cracking || world->state.tick + 1 < damage->ready_tick) {
        return;
    }
    // U = m v^2 / 2, where 1 / m = 1 / m1 + 1 / m2
    double own = inverse_mass_of(world, pair->motions[end]);
    double mass = 1.0 / (own + inverse_mass_of(world, pair->motions[1 - end]));
    double speed = contact->approach_speed;
    double energy = 0.5 * mass * speed * speed;
    // Seen from the pair's centre of mass, the part itself brings the share m / m1 of that.
    double borne = 0.5 * mass * GENTLE_SPEED * GENTLE_SPEED * (mass * own);
    Blow *blow = array_push(world, scratch->blows);
    *blow = (Blow){.body = pair->bodies[end],
                   .other = pair->bodies[1 - end],
                   .piece = contact->pieces[end],
                   .other_piece = contact->pieces[1 - end],
                   .speed = contact->approach_speed,
                   .energy = (float)energy,
                   .driving = (float)(damage->crack_share * double_max(energy - borne, 0.0))};
    blow_place(world, contact, end, blow);
}

static void contact_note(PhysdWorld *world, DamageScratch *scratch, const Contact *contact) {
    if (contact->approach_speed >= IMPACT_SPEED && contact_impulse(contact) > 0.0f) {
        blow_note(world, scratch, contact, 0);
        blow_note(world, scratch, contact, 1);
    }
}

// A soft body strikes with the speed of its whole mass, and not that of a corner which flaps.
static void meeting_note(PhysdWorld *world, DamageScratch *scratch, const SoftMeeting *meeting) {
    const Pair *pair = world_pair(world, meeting->pair);
    if (pair->first_contact == NONE) {
        return;
    }
    Contact contact = *world_contact(world, pair->first_contact);
    contact.approach_speed = float_min(contact.approach_speed, meeting->closing / world_tick_seconds(world));
    contact.offset = vec3_from(
        point_sub(world_body_center(world, pair->bodies[1]), world_body_center(world, pair->bodies[0])));
    contact_note(world, scratch, &contact);
}

// By part, and then the hardest first.
static int compare_blows(const void *left, const void *right) {
    const Blow *a = left;
    const Blow *b = right;
    const double keys[][2] = {
        {a->body, b->body},         {b->energy, a->energy},           {a->other, b->other},
        {a->piece, b->piece},       {a->other_piece, b->other_piece}, {a->point.x, b->point.x},
        {a->point.y, b->point.y},   {a->point.z, b->point.z},         {a->normal.x, b->normal.x},
        {a->normal.y, b->normal.y}, {a->normal.z, b->normal.z}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

void blows_gather(PhysdWorld *world) {
    if (parts_count(world, PART_DAMAGE) == 0) {
        return;
    }
    DamageScratch *scratch = part_scratch(world, PART_DAMAGE);
    scratch->blows.count = 0;
    for (uint32_t i = 0; i < world->scratch.contact_links.count; i++) {
        contact_note(world, scratch, world_contact(world, world->scratch.contact_links.items[i].index));
    }
    for (uint32_t i = 0; i < world->scratch.soft.meetings.count; i++) {
        const SoftMeeting *meeting = &world->scratch.soft.meetings.items[i];
        if (world_damage(world, meeting->other) != NULL) {
            meeting_note(world, scratch, meeting);
        }
    }
    array_sort(scratch->blows, compare_blows);
}

PhysdEvent *blow_announce(PhysdWorld *world, PhysdEventType type, const Blow *blow) {
    PhysdEvent *event = event_raise(world, type, blow->body, blow->other);
    if (event != NULL) {
        const Pose *pose = world_body_pose(world, blow->body);
        event->point = pose_apply(*pose, point_from(blow->point));
        event->normal = quat_rotate(pose->rotation, blow->normal);
        event->speed = blow->speed;
        event->damage.energy = blow->energy;
    }
    return event;
}

// Returns how many of the tick's fractures are left.
static uint32_t cracks_resume(PhysdWorld *world, uint32_t left) {
    bool waiting = false;
    for (uint32_t i = 0; world->state.cracks_waiting && !waiting && i < parts_count(world, PART_DAMAGE);
         i++) {
        uint32_t body = parts_body(world, PART_DAMAGE, i);
        if (!world_damage(world, body)->cracking) {
            continue;
        }
        waiting = left == 0;
        if (!waiting) {
            Damage *damage = part_write(world, PART_DAMAGE, body);
            Blow blow = damage->blow;
            damage->cracking = false;
            left -= fracture_make(world, &blow);
        }
    }
    world->state.cracks_waiting = waiting;
    return left;
}

// Returns whether it split the part.
static bool blow_deal(PhysdWorld *world, const Blow *blow, bool may_split) {
    const Damage *before = world_damage(world, blow->body);
    bool splits = before->can_fracture && fracture_is_due(world, blow);
    bool dents = before->can_dent && world_body(world, blow->other)->soft == 0; // a soft one gives instead
    if (!splits && !dents) {
        return false;
    }
    Damage *damage = part_write(world, PART_DAMAGE, blow->body);
    damage->ready_tick =
        world->state.tick + (uint64_t)-floor(-COOLDOWN_SECONDS * world->state.settings.tick_rate);
    if (splits && !may_split) {
        damage->blow = *blow;
        damage->cracking = world->state.cracks_waiting = true;
        return false;
    }
    if (splits && fracture_make(world, blow)) {
        return true;
    }
    if (dents) {
        dent_make(world, blow);
    }
    return false;
}

void blows_deal(PhysdWorld *world) {
    if (parts_count(world, PART_DAMAGE) == 0) {
        return;
    }
    const DamageScratch *scratch = part_scratch(world, PART_DAMAGE);
    uint32_t left = cracks_resume(world, FRACTURES_PER_TICK);
    for (uint32_t i = 0; i < scratch->blows.count; i++) {
        const Blow *blow = &scratch->blows.items[i];
        if ((i == 0 || blow->body != blow[-1].body) && world_body(world, blow->body)->enabled) {
            left -= blow_deal(world, blow, left > 0);
        }
    }
}
