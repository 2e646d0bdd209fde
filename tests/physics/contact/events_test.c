// Events, and the filters that decide who meets whom.
#include "physd/observe.h"
#include "tests/physics/props.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct Log {
    char text[2048];
    PhysdEvent last_begin;
} Log;

static void note(void *context, const PhysdEvent *event) {
    Log *log = context;
    size_t used = strlen(log->text);
    (void)snprintf(log->text + used, sizeof log->text - used, "%s(%s%s%s) ", physd_event_name(event->type),
                   event->a, event->b ? "," : "", event->b ? event->b : "");
    if (event->type == PHYSD_EVENT_TOUCH_BEGIN) {
        log->last_begin = *event;
    }
}

#define EXPECT_LOG(log, expected)                                      \
    do {                                                               \
        cr_expect_str_eq((log).text, expected, "got: %s", (log).text); \
        (log).text[0] = '\0';                                          \
    } while (0)

static PhysdWorld *watched_floor(Log *log) {
    PhysdWorld *world = world_plain();
    physd_world_listen(world, note, log);
    add_prop(world, prop_floor());
    return world;
}

static Prop zone_at(double y, float height) {
    Prop zone = prop_named(prop_typed(prop_box(0, y, 0, vec3(4, height, 4)), PHYSD_STATIC), "zone");
    zone.collider.trigger = true;
    return zone;
}

Test(events, a_landing_says_when_where_and_how_hard) {
    Log log = {0};
    PhysdWorld *world = watched_floor(&log);
    add_prop(world, prop_named(prop_weighing(prop_ball(2, 5.5, 0, 0.5f), 3), "ball"));
    run_ticks(world, 120);
    EXPECT_LOG(log, "touch_begin(floor,ball) sleep(ball) ");
    cr_expect_eq(log.last_begin.tick, 61);
    EXPECT_NEAR(log.last_begin.speed, sqrt(10 * GRAVITY), 1e-3);
    EXPECT_NEAR(log.last_begin.impulse, 3 * 61 * TICK * GRAVITY, 1e-2);
    EXPECT_NEAR(point_length(point_sub(log.last_begin.point, (Point){2, 0, 0})), 0.0, 1e-3);
    EXPECT_NEAR(log.last_begin.normal.y, 1.0, 1e-6);
    physd_world_destroy(world);
}

Test(events, sleeping_and_editing_are_not_leaving_but_removal_is) {
    Log log = {0};
    PhysdWorld *world = watched_floor(&log);
    add_prop(world, zone_at(0, 4));
    PhysdBodyId crate = add_prop(world, prop_named(prop_cube(0, 0.5, 0), "crate"));
    run_ticks(world, 60);
    EXPECT_LOG(log, "trigger_enter(zone,crate) touch_begin(floor,crate) sleep(crate) ");
    SET_COLLIDER(world, physd_body_find(world, "floor"), collider.friction_static = 0.9f);
    run_ticks(world, 60);
    EXPECT_LOG(log, "wake(crate) sleep(crate) ");
    remove_body(world, crate);
    EXPECT_LOG(log, "trigger_exit(zone,crate) touch_end(floor,crate) ");
    physd_world_destroy(world);
}

Test(events, a_bullet_trips_a_thin_trigger_but_not_one_behind_a_wall) {
    Log log = {0};
    PhysdWorld *world = watched_floor(&log);
    add_prop(world, zone_at(20, 0.01f));
    add_prop(world, prop_named(zone_at(-1.5, 0.01f), "cellar"));
    add_prop(world, prop_named(prop_moving(prop_ball(0, 37, 0, 0.01f), vec3(0, -600, 0)), "bullet"));
    run_ticks(world, 10);
    EXPECT_LOG(log, "trigger_enter(zone,bullet) trigger_exit(zone,bullet) touch_begin(floor,bullet) ");
    physd_world_destroy(world);
}

Test(events, a_kinematic_body_trips_a_static_trigger) {
    Log log = {0};
    PhysdWorld *world = watched_floor(&log);
    add_prop(world, zone_at(5, 1));
    add_prop(world,
             prop_named(prop_typed(prop_moving(prop_cube(0, 3, 0), vec3(0, 2, 0)), PHYSD_KINEMATIC), "lift"));
    run_ticks(world, 120);
    EXPECT_LOG(log, "trigger_enter(zone,lift) trigger_exit(zone,lift) ");
    physd_world_destroy(world);
}

Test(events, can_touch_silences_and_can_collide_lets_through) {
    Log log = {0};
    PhysdWorld *world = watched_floor(&log);
    Prop quiet = prop_named(prop_cube(0, 0.5, 0), "crate");
    quiet.collider.can_touch = false;
    PhysdBodyId crate = add_prop(world, quiet);
    run_ticks(world, 20);
    EXPECT_LOG(log, "");
    cr_expect(physd_bodies_touch(world, crate, physd_body_find(world, "floor")));
    SET_COLLIDER(world, crate, (collider.can_touch = true, collider.can_collide = false));
    run_ticks(world, 60);
    EXPECT_LOG(log, "touch_begin(floor,crate) touch_end(floor,crate) ");
    physd_world_destroy(world);
}

Test(events, groups_and_ignored_pairs_change_live) {
    for (int ignoring = 0; ignoring < 2; ignoring++) {
        Log log = {0};
        PhysdWorld *world = watched_floor(&log);
        PhysdBodyId shelf =
            add_prop(world, prop_named(prop_typed(prop_cube(0, 3, 0), PHYSD_STATIC), "shelf"));
        PhysdBodyId crate = add_prop(world, prop_named(prop_cube(0, 4, 0), "crate"));
        run_ticks(world, 60);
        EXPECT_LOG(log, "touch_begin(shelf,crate) sleep(crate) ");
        if (ignoring) {
            cr_assert(physd_body_set_ignored(world, shelf, &crate, 1, NULL));
        } else {
            SET_COLLIDER(world, shelf, collider.mask = 2);
        }
        cr_expect_eq(physd_why_no_contact(world, crate, shelf).reason,
                     ignoring ? PHYSD_APART_IGNORED : PHYSD_APART_FILTERED);
        run_ticks(world, 60);
        EXPECT_LOG(log, "wake(crate) touch_end(shelf,crate) touch_begin(floor,crate) ");
        physd_world_destroy(world);
    }
}
