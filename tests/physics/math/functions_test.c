// The library's own transcendental functions, against libm.
#include "physics/math/decay.h"
#include "tests/physics/props.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>

Test(functions, sine_cosine_and_arc_tangent_match_libm) {
    Random random = {1};
    double worst = 0.0;
    for (int i = 0; i < 20000; i++) {
        Point at = random_point(&random, -100.0, 100.0);
        worst = fmax(worst, fabs(physd_sin(at.x) - sin(at.x)));
        worst = fmax(worst, fabs(physd_cos(at.x) - cos(at.x)));
        worst = fmax(worst, fabs(physd_atan2(at.y, at.z) - atan2(at.y, at.z)));
    }
    EXPECT_NEAR(worst, 0.0, 2e-15);
}

Test(functions, a_turn_survives_its_quaternion) {
    Random random = {2};
    for (int i = 0; i < 1000; i++) {
        Point axis = random_direction(&random);
        Vec3 turn = vec3_from(point_scale(axis, random_between(&random, 0.0, 3.1)));
        EXPECT_NEAR(vec3_length(vec3_sub(quat_to_turn(quat_from_turn(turn)), turn)), 0.0, 2e-6);
    }
}

Test(functions, decay_matches_the_exponential) {
    for (int power = -3; power <= 6; power++) {
        float rate = powf(10.0f, (float)power);
        Decay decay = decay_over(rate, 0.25f);
        double first = -expm1(-0.25 * rate) / rate;
        EXPECT_NEAR(decay.remaining, exp(-0.25 * rate), 1e-7);
        EXPECT_NEAR(decay.first / first, 1.0, 1e-6);
        EXPECT_NEAR(decay.second / ((0.25 - first) / rate), 1.0, 1e-6);
    }
}
