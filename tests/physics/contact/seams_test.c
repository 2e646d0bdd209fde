// Flush boxes are one floor, whether they are bodies or the children of one.
#include "tests/physics/props.h"

#include <criterion/criterion.h>

#define TILES 60

static void add_tiles(PhysdWorld *world, bool as_children, float friction) {
    PhysdCollider children[2 * TILES];
    for (int i = 0; i < 2 * TILES; i++) {
        Prop tile =
            prop_gripping(prop_typed(prop_cube(i % TILES - 1, -0.5, i < TILES ? -0.5 : 0.5), PHYSD_STATIC),
                          friction, friction);
        children[i] = tile.collider;
        children[i].position = vec3_from(tile.body.position);
        if (!as_children) {
            add_prop(world, tile);
        }
    }
    PhysdBodyDef floor = physd_body_default();
    floor.type = PHYSD_STATIC;
    floor.colliders = children;
    floor.collider_count = as_children ? 2 * TILES : 0;
    add_body(world, &floor);
}

static void expect_smooth_ride(Prop prop, bool as_children, float friction) {
    PhysdWorld *world = world_plain();
    add_tiles(world, as_children, friction);
    PhysdBodyId id = add_prop(world, prop_gripping(prop, friction, friction));
    float speed = prop.body.velocity.x;
    float worst = 0.0f;
    for (int tick = 0; tick < 600 && position_of(world, id).x < 50; tick++) {
        run_ticks(world, 1);
        worst = float_max(worst, vec3_length(vec3_sub(velocity_of(world, id), prop.body.velocity)));
        worst =
            float_max(worst, 0.25f * vec3_length(vec3_sub(spin_of(world, id), prop.body.angular_velocity)));
    }
    cr_expect_lt(worst, 0.01f, "shape %d at %g m/s, children %d: off by %g m/s", prop.collider.shape.kind,
                 speed, as_children, worst);
    physd_world_destroy(world);
}

Test(seams, nothing_catches_at_any_speed) {
    const float speeds[] = {0.3f, 2, 5, 12, 40};
    for (int i = 0; i < 10; i++) {
        float speed = speeds[i / 2];
        Prop puck = prop_moving(prop_box(0, 0.25, 0.1, vec3_splat(0.5f)), vec3(speed, 0, 0));
        expect_smooth_ride(puck, i % 2, 0.0f);
        puck.body.rotation = physd_quat_from_axis_angle((Point){0, 1, 0}, 0.6);
        expect_smooth_ride(puck, i % 2, 0.0f);
        Prop ball = prop_moving(prop_ball(0, 0.25, 0.01, 0.25f), vec3(speed, 0, 0));
        ball.body.angular_velocity.z = -4 * speed;
        expect_smooth_ride(ball, i % 2, 0.5f);
        Prop upright = prop_moving(
            prop_of((PhysdShape){.kind = PHYSD_CAPSULE, .radius = 0.25f, .height = 1.5f}, 0, 0.75, 0),
            vec3(speed, 0, 0));
        upright.body.lock_rotation[0] = upright.body.lock_rotation[2] = true;
        expect_smooth_ride(upright, i % 2, 0.0f);
    }
}

Test(seams, a_real_step_still_stops_a_box) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_slick(prop_floor()));
    add_prop(world, prop_typed(prop_box(3, 0, 0, vec3(2, 0.04f, 4)), PHYSD_STATIC));
    Prop puck = prop_moving(prop_box(0, 0.25, 0, vec3_splat(0.5f)), vec3(1, 0, 0));
    PhysdBodyId id = add_prop(world, puck);
    run_ticks(world, 240);
    cr_expect_lt(position_of(world, id).x, 1.76);
    physd_world_destroy(world);
}
