// Getting out of things: by small pushes when something has moved in, and by a search when those fail.
#include "physics/character/walker.h"

#define MAX_PUSHES 16

// Free space is looked for at this many distances, up to this many heights away.
#define ESCAPE_SHELLS 24
#define ESCAPE_HEIGHTS 1.5

#define DIAGONAL 0.7071067811865476

static const Point compass[] = {{1, 0, 0},
                                {-1, 0, 0},
                                {0, 0, 1},
                                {0, 0, -1},
                                {DIAGONAL, 0, DIAGONAL},
                                {-DIAGONAL, 0, DIAGONAL},
                                {DIAGONAL, 0, -DIAGONAL},
                                {-DIAGONAL, 0, -DIAGONAL}};
enum { BEARINGS = sizeof compass / sizeof compass[0] };

// Ground lifts straight up, so that it does not send the character down a slope that it can stand on.
bool walker_recover(Walker *walker) {
    Point at = walker->at;
    for (int i = 0; i <= MAX_PUSHES; i++) {
        Hit hit = nearby_overlap(&walker->nearby, walker->shape, at);
        if (!hit_found(&hit)) {
            bool reachable = i == 0 || nearby_is_in_sight(&walker->nearby, walker->at, at);
            walker->at = reachable ? at : walker->at;
            return reachable;
        }
        if (i == 0) {
            walker->blocker = hit;
        }
        double depth = SKIN - hit.separation;
        at = is_walkable(walker, &hit) ? point_add(at, upward(depth / hit.normal.y))
                                       : point_add_scaled(at, hit.normal, depth);
    }
    return false;
}

// Level first, then aslant, then straight up.
static Point escape_direction(int index) {
    if (index == 2 * BEARINGS) {
        return upward(1.0);
    }
    Point level = compass[index % BEARINGS];
    return index < BEARINGS ? level : point_scale(point_add(level, upward(1.0)), DIAGONAL);
}

static bool search(Walker *walker, bool in_sight) {
    for (int shell = 1; shell <= ESCAPE_SHELLS; shell++) {
        double distance = ESCAPE_HEIGHTS * walker->height * shell / ESCAPE_SHELLS;
        nearby_cover(&walker->nearby,
                     shape_bounds_at(walker->shape, walker->at, (float)(distance + 4.0 * SKIN)));
        for (int i = 0; i <= 2 * BEARINGS; i++) {
            Point place = point_add_scaled(walker->at, escape_direction(i), distance);
            if (nearby_overlap(&walker->nearby, walker->shape, place).body == NONE &&
                (!in_sight || nearby_is_in_sight(&walker->nearby, walker->at, place))) {
                walker->at = place;
                return true;
            }
        }
    }
    return false;
}

// It goes through a wall only when there is no other way.
bool walker_escape(Walker *walker) {
    return search(walker, true) || search(walker, false);
}
