// Walking and falling: collide and slide, with steps and a hold on the ground.
#include "physics/character/walker.h"

#define MAX_SLIDES 8

// A tick is cut into strides of at most this share of the radius, so that each meets one step at most.
#define STRIDE_SHARE 0.5
#define MAX_STRIDES 64

#define NEGLIGIBLE 1e-7 // m

// Shares of the radius: how far in from an edge the face behind it is looked for, and from how far above.
#define EDGE_INSET 0.03
#define EDGE_HEADROOM 0.3

Hit walker_advance(Walker *walker, Point travel) {
    if (point_dot(travel, travel) < NEGLIGIBLE * NEGLIGIBLE) {
        return NO_HIT;
    }
    Hit hit = nearby_sweep(&walker->nearby, walker->shape, walker->at, travel);
    walker->at = point_add_scaled(walker->at, travel, hit.fraction);
    return hit;
}

// What is left of a travel along a plane, or along its crease with the one met before.
static Point deflected(Point travel, Point normal, Point before) {
    Point along = clipped(travel, normal);
    Point crease = point_cross(normal, before);
    double squared = point_dot(crease, crease);
    if (point_dot(along, before) >= -NEGLIGIBLE) {
        return along;
    }
    return point_scale(crease, squared > 1e-12 ? point_dot(travel, crease) / squared : 0.0);
}

void walker_shift(Walker *walker, Point travel) {
    Point before = {0};
    Point rest = travel;
    for (int i = 0; i < MAX_SLIDES; i++) {
        Hit hit = walker_advance(walker, rest);
        if (!hit_found(&hit)) {
            return;
        }
        travel = point_scale(travel, 1.0 - hit.fraction);
        rest = deflected(travel, hit.normal, before);
        before = hit.normal;
        walker->blocker = hit;
    }
}

// The round foot meets a low edge at a walkable angle, and would roll over one that is higher than a step.
static bool is_kerb(Walker *walker, const Hit *hit, double level) {
    const Character *self = walker->self;
    if (self->mode != PHYSD_CHARACTER_GROUNDED ||
        self->def.step_height > walker->radius * (1.0 - walker->level_cosine) ||
        hit->point.y - level <= self->def.step_height + 2.0 * SKIN) {
        return false;
    }
    Point out = point_scale(level_direction(hit->normal), EDGE_HEADROOM * walker->radius);
    Point before = point_add(point_add(hit->point, out), upward(-2.0 * SKIN));
    Hit riser = nearby_ray(&walker->nearby, before, point_scale(out, -2.0));
    return hit_found(&riser) && !is_walkable(walker, &riser);
}

// A level travel, which rises and falls with walkable ground at no loss of speed. Anything steeper is a wall,
// and so the problem has two dimensions. Returns whether it met one.
static bool glide(Walker *walker, Point travel, Point ground) {
    double level = ground_under(walker, walker->at);
    Point before = {0};
    Point rest = travel;
    for (int i = 0; i < MAX_SLIDES; i++) {
        Point from = walker->at;
        Hit hit = walker_advance(walker, point_add(rest, upward(-point_dot(rest, ground) / ground.y)));
        if (!hit_found(&hit)) {
            break;
        }
        travel = point_scale(travel, 1.0 - hit.fraction);
        rest = point_scale(rest, 1.0 - hit.fraction);
        if (is_walkable(walker, &hit)) {
            if (!is_kerb(walker, &hit, level)) {
                ground = hit.normal;
                continue;
            }
            // Clear of it, so that it settles on the floor and not on the edge.
            Point out = level_direction(hit.normal);
            Point back =
                point_scale(out, double_min(point_dot(point_sub(from, walker->at), out), 4.0 * SKIN));
            walker_advance(walker, point_add(back, upward(-point_dot(back, ground) / ground.y)));
            walker->at = point_length(point_sub(walker->at, from)) < STILL_WAY ? from : walker->at;
        }
        // The wall's normal, as it stands across the line where it meets the ground.
        Point wall = level_direction(point_add_scaled(hit.normal, ground, -hit.normal.y / ground.y));
        rest = level_part(deflected(travel, wall, before));
        before = wall;
        walker->blocker = hit;
    }
    return !point_is_zero(before);
}

// The round foot meets a step's edge at a steep angle, so it is the face behind the edge that counts.
static bool is_tread(Walker *walker, const Hit *hit, Point *normal) {
    double inset = EDGE_INSET * walker->radius;
    double headroom = EDGE_HEADROOM * walker->radius;
    Point over =
        point_add(point_add_scaled(hit->point, level_direction(hit->normal), -inset), upward(headroom));
    Hit face = nearby_ray(&walker->nearby, over, upward(-headroom - inset * walker->steepest_rise));
    *normal = face.normal;
    return hit->normal.y > 0.0 && is_walkable(walker, &face) && face.separation >= 0.0;
}

// An edge with a floor close under it is a stair's; without, it is a cliff's.
static bool has_floor_under(Walker *walker, const Hit *edge) {
    const PhysdCharacterDef *def = &walker->self->def;
    double depth = float_max(def->step_height, def->ground_snap) + 2.0 * SKIN;
    Point beside =
        point_add_scaled(edge->point, level_direction(edge->normal), EDGE_HEADROOM * walker->radius);
    Hit floor = nearby_ray(&walker->nearby, beside, upward(-depth));
    return is_walkable(walker, &floor);
}

static void stand(Walker *walker, const Hit *hit, Point normal) {
    Character *self = walker->self;
    self->mode = PHYSD_CHARACTER_GROUNDED;
    self->support = world_body_id(walker->world, hit->body);
    self->ground_level = (float)(hit->point.y - walker_sole(walker));
    self->rise = 0.0f;
    walker->ground_normal = normal;
}

// Goes down, off whatever is too steep, and gives the ground that it comes to, if any. A crevice that holds
// it on all sides is ground too.
static Hit descend(Walker *walker, double drop, Point *normal) {
    Point before = {0};
    Point travel = upward(-drop);
    Point rest = travel;
    for (int i = 0; i < MAX_SLIDES; i++) {
        Point from = walker->at;
        Hit hit = walker_advance(walker, rest);
        *normal = hit.normal;
        if (!hit_found(&hit) || is_walkable(walker, &hit) ||
            (is_tread(walker, &hit, normal) && has_floor_under(walker, &hit))) {
            walker->at = hit_found(&hit) && from.y - walker->at.y < SKIN_SLACK ? from : walker->at;
            return hit;
        }
        travel = point_scale(travel, 1.0 - hit.fraction);
        rest = deflected(travel, hit.normal, before);
        bool in_gentle_crease = i > 0 && -rest.y <= walker->steepest_rise * point_length(level_part(rest));
        if (in_gentle_crease || i == MAX_SLIDES - 1) {
            *normal = upward(1.0);
            return hit;
        }
        before = hit.normal;
    }
    return NO_HIT;
}

// Ground lower than `lowest` is not taken.
static bool settle_above(Walker *walker, double drop, double lowest) {
    Point from = walker->at;
    Point normal;
    Hit hit = descend(walker, drop + 4.0 * SKIN, &normal);
    if (hit_found(&hit) && hit.point.y >= lowest) {
        stand(walker, &hit, normal);
        return true;
    }
    walker->at = from;
    return false;
}

bool walker_settle(Walker *walker, double drop) {
    return settle_above(walker, drop, -INFINITY);
}

// Tries the stride again, lifted by a step's height, and keeps that if it gets further and has a footing.
static bool step_up(Walker *walker, Point start, Point travel) {
    Character *self = walker->self;
    Point stopped = walker->at;
    Hit wall = walker->blocker;
    walker->at = start;
    walker->blocker = NO_HIT;
    walker_advance(walker, upward(self->def.step_height + SKIN));
    glide(walker, travel, upward(1.0));
    if (point_dot(point_sub(walker->at, stopped), travel) > 0.01 * point_dot(travel, travel)) {
        Hit hit = walker_advance(walker, upward(start.y - walker->at.y - 4.0 * SKIN));
        Point normal = hit.normal;
        bool in_reach = hit.point.y - ground_under(walker, start) <= self->def.step_height + 2.0 * SKIN;
        if (hit_found(&hit) && in_reach && (is_walkable(walker, &hit) || is_tread(walker, &hit, &normal))) {
            stand(walker, &hit, normal);
            return true;
        }
    }
    walker->at = stopped;
    walker->blocker = wall;
    return false;
}

static void walk(Walker *walker, double seconds) {
    Character *self = walker->self;
    Point start = walker->at;
    Point travel = point_scale(point_add(level_part(walker->move), walker->drift), seconds);
    if (glide(walker, travel, walker->ground_normal) && self->def.step_height > 0.0f &&
        !walker_can_push(walker, walker->blocker.body) && step_up(walker, start, travel)) {
        return;
    }
    double drop = self->def.ground_snap + point_length(travel) * walker->steepest_rise;
    if (!settle_above(walker, drop + double_max(walker->at.y - start.y, 0.0),
                      ground_under(walker, start) - drop - 4.0 * SKIN)) {
        self->mode = PHYSD_CHARACTER_AIRBORNE;
    }
}

// y = v t - g t^2 / 2, so a jump has the same arc at every tick rate.
static void fall(Walker *walker, double seconds) {
    Character *self = walker->self;
    Point travel = point_scale(point_add(level_part(walker->move), walker->drift), seconds);
    if (glide(walker, travel, upward(1.0))) {
        walker->drift = clipped(walker->drift, level_direction(walker->blocker.normal));
    }
    double height = (self->rise - 0.5 * walker->gravity * seconds) * seconds;
    self->rise = (float)double_max(self->rise - walker->gravity * seconds, -PHYSD_MAX_CHARACTER_SPEED);
    if (height > 0.0) {
        Hit roof = walker_advance(walker, upward(height));
        if (hit_found(&roof) && -roof.normal.y >= walker->level_cosine) {
            self->rise = float_min(self->rise, 0.0f);
        } else if (hit_found(&roof)) {
            walker_shift(walker, upward(height * (1.0 - roof.fraction)));
        }
        return;
    }
    Point normal;
    Hit ground = descend(walker, -height, &normal);
    if (hit_found(&ground)) {
        stand(walker, &ground, normal);
    }
}

static void fly(Walker *walker) {
    Point velocity = point_add(point_add(walker->move, walker->drift), upward(walker->self->rise));
    walker->self->mode = PHYSD_CHARACTER_AIRBORNE;
    walker_shift(walker, point_scale(velocity, walker->seconds));
    if (hit_found(&walker->blocker)) {
        Point rest = clipped(point_add(walker->drift, upward(walker->self->rise)), walker->blocker.normal);
        walker->drift = level_part(rest);
        walker->self->rise = (float)rest.y;
    }
}

void walker_travel(Walker *walker) {
    if (walker->gravity == 0.0) {
        fly(walker);
        return;
    }
    double way = point_length(point_add(level_part(walker->move), walker->drift)) * walker->seconds;
    int strides = 1 + (int)double_min(way / (STRIDE_SHARE * walker->radius), MAX_STRIDES - 1);
    bool flew = false;
    for (int i = 0; i < strides; i++) {
        bool grounded = walker->self->mode == PHYSD_CHARACTER_GROUNDED;
        (grounded ? walk : fall)(walker, walker->seconds / strides);
        flew |= !grounded;
    }
    // A landing ends its drift only now, since the ground has made its whole move already.
    if (walker->self->mode == PHYSD_CHARACTER_GROUNDED) {
        double drift = point_length(walker->drift);
        double braking = DRIFT_BRAKING * walker->seconds;
        walker->drift =
            !flew && drift > braking ? point_scale(walker->drift, 1.0 - braking / drift) : (Point){0};
    }
}
