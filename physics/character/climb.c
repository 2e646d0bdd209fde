// Ledges: vaulting, hanging, shimmying and mantling. A move is swept with the capsule before it starts and
// again as it is made, so it ends at the last clear point. Its path is kept local to the ledge's body.
#include "physics/character/walker.h"

// Shares of the character's height, but for the lowest ledge, which is that of an adult in m.
#define LOWEST_LEDGE 0.32
#define HIGHEST_VAULT 0.62
#define HIGHEST_LEDGE 1.30
#define GRAB_RANGE 0.75

#define VAULT_SECONDS 0.46
#define MANTLE_SECONDS 1.05
#define LOWERING_SECONDS 0.55
#define TRANSFER_SECONDS 0.42
#define TRANSFER_SECONDS_PER_METRE 0.30
#define REGRAB_SECONDS 0.45f
#define SHIMMY_SPEED 1.15     // m/s
#define VAULT_EXIT_SHARE 0.75 // of the run speed

// Shares of the radius: how far fingers reach over a lip, and how far up or down they follow one.
#define GRIP 0.1
#define LIP_PLAY 0.5

// A move within 45 degrees of a wall's normal is toward it or away; any other is along it.
#define HEAD_ON_COSINE 0.7

// How many tops, one under another, are looked at, and how many places along a gap.
#define LEDGE_LEVELS 6
#define GAP_SAMPLES 6

typedef struct Ledge {
    Point lip;
    Point wall;   // level, and out of the face under the lip
    Point normal; // of the top
    uint32_t body;
} Ledge;

static bool find_lip(Walker *walker, Point from, Point reach, const Hit *top, Ledge *ledge) {
    double grip = GRIP * walker->radius;
    from.y = top->point.y + grip;
    if (nearby_ray(&walker->nearby, from, reach).body != NONE) {
        return false; // the hands cannot get there
    }
    // A thin top has its face just under it, and one that slopes up from the lip has it further down.
    for (int depth = 0; depth < 2; depth++) {
        from.y = top->point.y - grip * (0.25 + 4.0 * depth);
        Hit face = nearby_ray(&walker->nearby, from, reach);
        if (hit_found(&face) && face.separation >= 0.0 && !is_walkable(walker, &face)) {
            Point lip = {face.point.x, top->point.y, face.point.z};
            lip.y -= point_dot(point_sub(lip, top->point), top->normal) / top->normal.y;
            *ledge = (Ledge){lip, level_direction(face.normal), top->normal, top->body};
            return !body_is_character(walker->world, top->body) && !walker_can_push(walker, top->body);
        }
    }
    return false;
}

// The highest ledge between two levels, within a radius of a capsule at `from`.
static bool find_ledge(Walker *walker, Point from, Point forward, double low, double high, Ledge *ledge) {
    for (int i = 0; i < 3 && !point_is_zero(forward); i++) {
        Point reach = point_scale(forward, walker->radius * (1.0 + GRIP + 0.5 * i));
        Point over = {from.x + reach.x, high + 4.0 * SKIN, from.z + reach.z};
        for (int level = 0; level < LEDGE_LEVELS && over.y > low; level++) {
            Hit top = nearby_ray(&walker->nearby, over, upward(low - over.y));
            if (!hit_found(&top)) {
                break;
            }
            bool inside = top.separation < 0.0;
            if (!inside && is_walkable(walker, &top) && find_lip(walker, from, reach, &top, ledge)) {
                return true;
            }
            over.y = (inside ? over.y : top.point.y) - (high - low) / LEDGE_LEVELS;
        }
    }
    return false;
}

static bool fits(Walker *walker, Point place) {
    return nearby_overlap(&walker->nearby, walker->shape, place).body == NONE;
}

static Hit way_between(Walker *walker, Point from, Point to) {
    return nearby_sweep(&walker->nearby, walker->shape, from, point_sub(to, from));
}

// With its head level with the lip, and as near to the wall as that lets it come.
static bool find_hang(Walker *walker, const Ledge *ledge, Point *place) {
    Point near = point_add_scaled(ledge->lip, ledge->wall, walker->radius + 2.0 * SKIN);
    near.y -= 0.5 * walker->height;
    Point far = point_add_scaled(near, ledge->wall, 0.5 * walker->radius);
    *place = near;
    if (fits(walker, near)) {
        return true;
    }
    *place = point_add_scaled(far, point_sub(near, far), way_between(walker, far, near).fraction);
    return fits(walker, far);
}

static void hold(Walker *walker, const Ledge *ledge) {
    Character *self = walker->self;
    self->support = world_body_id(walker->world, ledge->body);
    self->wall =
        quat_unrotate(world_body_pose(walker->world, ledge->body)->rotation, walker_out(walker, ledge->wall));
}

static Point held_wall(const Walker *walker) {
    Quat rotation = world_body_pose(walker->world, walker->self->support.index)->rotation;
    return level_direction(walker_in(walker, quat_rotate(rotation, walker->self->wall)));
}

static bool start(Walker *walker, PhysdCharacterMode mode, const Ledge *ledge, Point via, Point end,
                  double seconds) {
    if (way_between(walker, walker->at, via).body != NONE || way_between(walker, via, end).body != NONE) {
        return false;
    }
    Character *self = walker->self;
    const Point path[] = {walker->at, via, end};
    for (int i = 0; i < 3; i++) {
        self->path[i] = walker_to_body(walker, ledge->body, path[i]);
    }
    hold(walker, ledge);
    self->mode = mode;
    self->elapsed = self->rise = self->coyote_left = self->buffer_left = 0.0f;
    self->duration = (float)seconds;
    walker->drift = (Point){0};
    return true;
}

// Up, then in by a radius, or by as much of that as is clear provided that its centre passes the lip.
static bool start_over(Walker *walker, PhysdCharacterMode mode, const Ledge *ledge, double seconds) {
    Point end = point_add_scaled(ledge->lip, ledge->wall, -walker->radius);
    double climb = double_max(point_dot(ledge->normal, ledge->wall), 0.0);
    end.y += 0.5 * walker->height + walker->radius * ((1.0 + climb) / ledge->normal.y - 1.0) + 2.0 * SKIN;
    Point via = {walker->at.x, end.y, walker->at.z};
    end = point_add_scaled(via, point_sub(end, via), way_between(walker, via, end).fraction);
    return point_dot(point_sub(ledge->lip, end), ledge->wall) > 0.0 &&
           start(walker, mode, ledge, via, end, seconds);
}

static bool start_transfer(Walker *walker, const Ledge *ledge) {
    Point end;
    return find_hang(walker, ledge, &end) &&
           start(walker, PHYSD_CHARACTER_TRANSFERRING, ledge, (Point){walker->at.x, end.y, walker->at.z}, end,
                 TRANSFER_SECONDS + TRANSFER_SECONDS_PER_METRE * point_length(point_sub(end, walker->at)));
}

static void start_lowering(Walker *walker) {
    Point forward =
        point_is_zero(level_part(walker->move)) ? walker_facing(walker) : level_direction(walker->move);
    double level = ground_under(walker, walker->at);
    double play = LIP_PLAY * walker->radius;
    for (int radii = 1; radii <= 3; radii++) {
        Point beyond = point_add_scaled(walker->at, forward, radii * walker->radius);
        Ledge ledge;
        Point end;
        if (find_ledge(walker, beyond, point_scale(forward, -1.0), level - play, level + play, &ledge) &&
            find_hang(walker, &ledge, &end) &&
            start(walker, PHYSD_CHARACTER_LOWERING, &ledge, (Point){end.x, walker->at.y + 2.0 * SKIN, end.z},
                  end, LOWERING_SECONDS)) {
            return;
        }
    }
}

static bool find_ledge_ahead(Walker *walker, double least_height, Ledge *ledge) {
    Point forward = hit_found(&walker->blocker) ? point_scale(walker->blocker.normal, -1.0) : walker->move;
    double sole = walker_sole(walker);
    return find_ledge(walker, walker->at, level_direction(forward), sole + least_height,
                      sole + HIGHEST_LEDGE * walker->height, ledge);
}

double climb_measure(Walker *walker) {
    Ledge ledge;
    return find_ledge_ahead(walker, walker->self->def.step_height, &ledge) ? ledge.lip.y - walker_sole(walker)
                                                                           : 0.0;
}

void climb_begin(Walker *walker) {
    const Character *self = walker->self;
    bool grounded = self->mode == PHYSD_CHARACTER_GROUNDED;
    if (grounded && self->def.drop) {
        start_lowering(walker);
        return;
    }
    Point heading = level_direction(walker->move);
    double lowest = LOWEST_LEDGE * walker->height / PHYSD_CHARACTER_HEIGHT;
    Ledge ledge;
    if (self->regrab_left > 0.0f || point_is_zero(heading) || (grounded && !hit_found(&walker->blocker)) ||
        !find_ledge_ahead(walker, double_min(lowest, self->def.step_height), &ledge) ||
        -point_dot(heading, ledge.wall) < HEAD_ON_COSINE) {
        return;
    }
    double height = ledge.lip.y - walker_sole(walker);
    bool started = height <= HIGHEST_VAULT * walker->height
                       ? start_over(walker, PHYSD_CHARACTER_VAULTING, &ledge, VAULT_SECONDS)
                       : start_transfer(walker, &ledge) ||
                             start_over(walker, PHYSD_CHARACTER_MANTLING, &ledge, MANTLE_SECONDS);
    if (!started) {
        walker_hinder(walker, PHYSD_HINDRANCE_NO_ROOM, ledge.body, 0.0);
    }
}

static void let_go(Walker *walker) {
    walker->self->mode = PHYSD_CHARACTER_AIRBORNE;
    walker->self->regrab_left = REGRAB_SECONDS;
}

static void finish(Walker *walker) {
    Character *self = walker->self;
    if (self->mode == PHYSD_CHARACTER_TRANSFERRING || self->mode == PHYSD_CHARACTER_LOWERING) {
        self->mode = PHYSD_CHARACTER_HANGING;
        return;
    }
    if (self->mode == PHYSD_CHARACTER_VAULTING) {
        Point forward = point_scale(held_wall(walker), -1.0);
        double speed = VAULT_EXIT_SHARE * character_run_speed(&self->def, (float)walker->height);
        walker->drift = point_scale(forward, double_max(speed - point_dot(walker->move, forward), 0.0));
    }
    if (!walker_settle(walker, 2.0 * walker->radius)) {
        self->mode = PHYSD_CHARACTER_AIRBORNE;
    }
}

// At an even speed, and through the corner.
static void follow_path(Walker *walker) {
    Character *self = walker->self;
    Point path[3];
    for (int i = 0; i < 3; i++) {
        path[i] = walker_from_body(walker, self->support.index, self->path[i]);
    }
    double first = point_length(point_sub(path[1], path[0]));
    double second = point_length(point_sub(path[2], path[1]));
    double before = (first + second) * self->elapsed / self->duration;
    self->elapsed = float_min(self->elapsed + (float)walker->seconds, self->duration);
    double way = (first + second) * self->elapsed / self->duration;
    Point goal = path[1];
    if (way < first) {
        goal = point_add_scaled(path[0], point_sub(path[1], path[0]), way / first);
    } else if (second > 0.0) {
        goal = point_add_scaled(path[1], point_sub(path[2], path[1]), (way - first) / second);
    }
    if (before < first && way > first) {
        walker_advance(walker, point_sub(path[1], walker->at));
    }
    walker_shift(walker, point_sub(goal, walker->at));
    if (point_length(point_sub(goal, walker->at)) > GRIP * walker->radius) {
        let_go(walker);
    } else if (self->elapsed == self->duration) {
        finish(walker);
    }
}

// The ledge that a capsule hanging at `place` would have its hands on, give or take `play`.
static bool find_held(Walker *walker, Point place, Point wall, double play, Ledge *ledge) {
    double hands = place.y + 0.5 * walker->height;
    return find_ledge(walker, place, point_scale(wall, -1.0), hands - play, hands + play, ledge);
}

bool climb_take_hold(Walker *walker) {
    static const Point walls[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    for (int i = 0; i < 4; i++) {
        Ledge ledge;
        if (find_held(walker, walker->at, walls[i], GRIP * walker->radius, &ledge)) {
            hold(walker, &ledge);
            walker->self->mode = PHYSD_CHARACTER_HANGING;
            return true;
        }
    }
    return false;
}

// To the nearest ledge past a gap.
static bool leap_aside(Walker *walker, Point wall, Point side) {
    bool past_end = false;
    for (int i = 1; i <= GAP_SAMPLES; i++) {
        Point place = point_add_scaled(walker->at, side, GRAB_RANGE * walker->height * i / GAP_SAMPLES);
        Ledge ledge;
        past_end |= !find_held(walker, place, wall, LIP_PLAY * walker->radius, &ledge);
        if (past_end && find_held(walker, place, wall, 0.5 * GRAB_RANGE * walker->height, &ledge) &&
            start_transfer(walker, &ledge)) {
            return true;
        }
    }
    return false;
}

static void shimmy(Walker *walker, const Ledge *held) {
    Point along =
        point_add_scaled(level_part(walker->move), held->wall, -point_dot(walker->move, held->wall));
    Point side = level_direction(along);
    if (walker->self->buffer_left > 0.0f && leap_aside(walker, held->wall, side)) {
        return;
    }
    double way = double_min(point_length(along), SHIMMY_SPEED) * walker->seconds;
    Ledge ledge;
    Point place = point_add_scaled(walker->at, side, way);
    if (!find_held(walker, place, held->wall, LIP_PLAY * walker->radius, &ledge)) {
        walker_hinder(walker, PHYSD_HINDRANCE_LEDGE_END, held->body, 0.0);
        return;
    }
    Point hang;
    Hit hit = walker_advance(walker, point_sub(find_hang(walker, &ledge, &hang) ? hang : place, walker->at));
    if (hit_found(&hit)) {
        walker_hinder(walker, PHYSD_HINDRANCE_BLOCKED, hit.body, 0.0);
    } else {
        hold(walker, &ledge);
    }
}

// Onto the ledge, or with no room there, to one above it.
static void pull_up(Walker *walker, const Ledge *held) {
    Ledge above;
    if (!start_over(walker, PHYSD_CHARACTER_MANTLING, held, MANTLE_SECONDS) &&
        !(find_ledge(walker, walker->at, point_scale(held->wall, -1.0),
                     held->lip.y + LIP_PLAY * walker->radius, held->lip.y + GRAB_RANGE * walker->height,
                     &above) &&
          start_transfer(walker, &above))) {
        walker_hinder(walker, PHYSD_HINDRANCE_NO_ROOM, held->body, 0.0);
    }
}

static void hang(Walker *walker) {
    const Character *self = walker->self;
    Point heading = level_direction(walker->move);
    Point wall = held_wall(walker);
    Ledge held;
    if (!self->def.climb || self->def.drop || point_dot(heading, wall) > HEAD_ON_COSINE ||
        !find_held(walker, walker->at, wall, LIP_PLAY * walker->radius, &held)) {
        let_go(walker);
    } else if (-point_dot(heading, wall) > HEAD_ON_COSINE ||
               (point_is_zero(heading) && self->buffer_left > 0.0f)) {
        pull_up(walker, &held);
    } else if (!point_is_zero(heading)) {
        shimmy(walker, &held);
    }
}

void climb_continue(Walker *walker) {
    (walker->self->mode == PHYSD_CHARACTER_HANGING ? hang : follow_path)(walker);
}
