// The finite-element solver against beam theory and conservation.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(soft_stiff);

#define ROOT "'region':{'box':{'min':[-0.5,-1,-1],'max':[-0.5,1,1]}}"
#define PINNED "'pins':[{" ROOT "}]"
#define WEIGHT (8 * 9.81)

static void load_beam(double stiffness, int resolution, const char *hold) {
    load("{'name':'wall','type':'static'," BALL
         ",'position':[-3,0,0]},{'name':'s','mass':8,'soft':{'size':[2,0.2,0.2],"
         "'resolution':%d,'stiffness':%g,'damping':1,'solver':'fem',%s}}",
         resolution, stiffness, hold);
}

// As a share of W L^3 / (8 E I).
static double sag(double stiffness) {
    step(30);
    return (-0.1 - number(body("s"), "soft.bounds.min.1")) / (WEIGHT * 8 / (8 * stiffness * 0.0016 / 12));
}

// What is left is the skin's part in the section, which shrinks with the spacing.
Test(soft_stiff, a_cantilever_closes_on_beam_theory) {
    for (int power = 0; power < 2; power++) {
        double stiffness = power ? 1e9 : 1e8;
        load_beam(stiffness, 11, PINNED);
        double one_across = sag(stiffness);
        load_beam(stiffness, 21, PINNED);
        double two_across = sag(stiffness);
        cr_expect(fabs(one_across - 1) < 0.11 && fabs(two_across - 1) < 0.05, "%g then %g", one_across,
                  two_across);
        double limit = 2 * two_across - one_across;
        cr_expect(fabs(limit - 1) < 0.03, "extrapolates to %g", limit);
    }
}

Test(soft_stiff, an_attachment_holds_as_a_pin_does_and_feels_the_weight) {
    load_beam(1e8, 16, PINNED);
    double pinned = sag(1e8);
    load_beam(1e8, 16, "'attachments':[{'target':'wall'," ROOT "}]");
    cr_expect(fabs(sag(1e8) / pinned - 1) < 0.05);
    cr_expect(fabs(number(body("s"), "soft.attachments.0.force.1") / WEIGHT + 1) < 0.02);
}

Test(soft_stiff, iterating_agrees_with_the_factor) {
    load_beam(1e8, 11, PINNED);
    double factorised = sag(1e8);
    load_beam(1e8, 11, PINNED);
    call("world_set", "{'soft':{'fem_max_dense_dofs':0,'fem_max_iterations':300}}");
    cr_expect(fabs(sag(1e8) / factorised - 1) < 0.01);
}

Test(soft_stiff, a_block_lands_keeps_its_height_and_sleeps) {
    load(GROUND ",{'name':'s','position':[0,1.5,0],'soft':{'resolution':4,'stiffness':1e9,'solver':'fem'}}");
    step(10);
    call("sim_snapshot", "{'name':'falling'}");
    const char *landed = step(170);
    cr_expect(fabs(number(body("s"), "soft.bounds.max.1") - 1) < 1e-3);
    cr_expect_str_eq(shown(body("s"), "sleeping"), "true");
    call("sim_restore", "{'name':'falling'}");
    cr_expect_str_eq(step(170), landed);
}

Test(soft_stiff, a_spinning_block_keeps_its_spin_and_shape) {
    load("{'name':'s','gravity_scale':0,'angular_velocity':[20,30,5],'soft':{'resolution':3,'stiffness':1e9,"
         "'solver':'fem','preserve_volume':false}}");
    step(120);
    cr_expect(fabs(number(body("s"), "angular_velocity.1") - 30) < 0.01);
    cr_expect(fabs(number(body("s"), "soft.volume_ratio") - 1) < 1e-4);
}

Test(soft_stiff, a_damped_cantilever_comes_down_without_overshoot) {
    load_beam(1e7, 11, PINNED);
    double lowest = 0;
    for (int tick = 0; tick < 40; tick++) {
        step(1);
        lowest = fmin(lowest, number(body("s"), "soft.bounds.min.1"));
    }
    step(60);
    cr_expect((lowest + 0.1) / (number(body("s"), "soft.bounds.min.1") + 0.1) < 1.005);
}

// It gives by W L / (E A), which with no Poisson's ratio is also the volume that it loses.
Test(soft_stiff, a_block_carries_a_thousand_times_its_weight_and_sleeps) {
    for (int power = 7; power <= 9; power += 2) {
        load(GROUND
             ",{'name':'s','position':[0,0.5,0],'soft':{'resolution':4,'stiffness':1e%d,'solver':'fem',"
             "'poisson':0,'preserve_volume':false,'damping':1}},"
             "{'name':'load','shape':'box','size':[1.2,0.4,1.2],'position':[0,1.22,0],'mass':1000}",
             power);
        step(90);
        cr_expect_str_eq(shown(body("load"), "sleeping"), "true");
        cr_expect(fabs(number(body("s"), "position.0")) < 1e-3);
        double give = 1 - number(body("s"), "soft.volume_ratio"), wanted = 9810 / pow(10, power);
        cr_expect(fabs(give - wanted) < 0.05 * wanted + 2e-6, "%g for %g", give, wanted);
        cr_expect(fabs(number(body("load"), "position.1") - (1.2 - wanted)) < 1e-3);
    }
}

Test(soft_stiff, a_block_with_no_factor_carries_a_crate_and_sleeps) {
    load(GROUND ",{'name':'s','position':[0,0.55,0],'soft':{'resolution':4,'stiffness':1e6,'solver':'fem'}},"
                "{'name':'load','shape':'box','size':[0.5,0.5,0.5],'position':[0,1.4,0],'mass':5}");
    call("world_set", "{'soft':{'fem_max_dense_dofs':0}}");
    step(120);
    cr_expect_str_eq(shown(body("load"), "sleeping"), "true");
    cr_expect(fabs(number(body("load"), "position.1") - 1.25) < 2e-3);
}

Test(soft_stiff, a_block_slides_and_bounces_as_a_rigid_one_does) {
    const char *const shapes[] = {"'shape':'box','size':[1,0.4,1]",
                                  "'soft':{'size':[1,0.4,1],'resolution':4,'stiffness':1e9,'solver':'fem'}"};
    double slid[2], rebound[2];
    for (int i = 0; i < 2; i++) {
        load(GROUND ",{'name':'s','position':[0,0.2,0],'velocity':[3,0,0],'friction':0.3,%s}", shapes[i]);
        step(90);
        slid[i] = number(body("s"), "position.0");
        load(GROUND ",{'name':'s','position':[0,0.3,0],'velocity':[0,-5,0],'restitution':0.8,%s}", shapes[i]);
        step(6);
        rebound[i] = number(body("s"), "velocity.1");
    }
    cr_expect(fabs(slid[1] / slid[0] - 1) < 0.03, "%g and %g", slid[0], slid[1]);
    cr_expect(rebound[0] > 0.5 && fabs(rebound[1] / rebound[0] - 1) < 0.1, "%g and %g", rebound[0],
              rebound[1]);
}

// Bent double, it is nothing like the shape whose system was factorised.
Test(soft_stiff, a_limp_beam_hangs_from_an_attachment_and_comes_to_rest) {
    load_beam(1e5, 11, "'attachments':[{'target':'wall'," ROOT "}]");
    step(400);
    cr_expect(number(body("s"), "soft.bounds.min.1") < -1.2);
    cr_expect(number(body("s"), "soft.max_speed") < 0.1);
    cr_expect(fabs(number(body("s"), "soft.attachments.0.force.1") / WEIGHT + 1) < 0.02);
}

Test(soft_stiff, an_overloaded_beam_stays_bent) {
    load_beam(1e7, 16, PINNED ",'plastic_yield':0.003,'plastic_max':0.01");
    step(120);
    call("world_set", "{'gravity':[0,0,0]}");
    call("body_set", "{'body':'s','sleeping':false}");
    step(60);
    double bent = -0.1 - number(body("s"), "soft.bounds.min.1");
    cr_expect(bent > 0.02 && bent < 0.2, "%g", bent);
}
