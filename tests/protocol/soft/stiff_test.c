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
    load("{'name':'s','gravity_scale':0,'angular_velocity':[0,10,0],'soft':{'resolution':3,'stiffness':1e9,'"
         "solver':'fem'}}");
    step(120);
    cr_expect(fabs(number(body("s"), "angular_velocity.1") - 10) < 0.1);
    cr_expect(fabs(number(body("s"), "soft.volume_ratio") - 1) <
              0.01); // each substep leaves it on the tangent
}
