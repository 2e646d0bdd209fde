// `physd bench` on small scenes, and the figures by which it judges an engine. Nothing here depends on speed.
#include "server/bench/quality.h"
#include "tests/server/harness.h"

#include <math.h>

SERVER_SUITE(bench);

static double figure(const char *ticks, const char *scene, const char *name) {
    const Outcome *outcome = run_physd("", ARGS("bench", "--json", "--ticks", ticks, scene));
    cr_assert_eq(outcome->status, 0, "%s", outcome->errors);
    cJSON *report = cJSON_Parse(outcome->output);
    double value = number_at(report, name);
    cJSON_Delete(report);
    return value;
}

Test(bench, small_scenes_end_as_they_should) {
    cr_assert_eq(figure("10", "fall:30", "awake"), 30);
    cr_assert_eq(figure("400", "fall:30", "awake"), 0);
    cr_assert_eq(figure("10", "static:500", "awake"), 100);
    cr_assert_lt(fabs(figure("100", "pyramid:4", "top_down_mm")), 20.0);
    cr_assert_lt(figure("100", "heap:120", "deepest_overlap_mm"), 20.0);
    cr_assert_eq(figure("100", "mixed:30", "lost"), 0);
    cr_assert_lt(figure("100", "chains:2", "widest_gap_mm"), 50.0);
    cr_assert_gt(figure("300", "cars:4", "least_travel_m"), 25.0);
    cr_assert_eq(figure("300", "cars:4", "afoot"), 4);
    cr_assert_gt(figure("300", "characters:4", "least_travel_m"), 19.0);
    cr_assert_eq(figure("300", "characters:4", "afoot"), 4);
    cr_assert_eq(figure("1", "fork:20", "awake"), 20);
}

Test(bench, names_are_checked_before_anything_runs) {
    const Outcome *outcome = run_physd("", ARGS("bench", "fall:1", "piramid"));
    cr_assert(outcome->status == 2 && outcome->output[0] == '\0');
    assert_contains(outcome->errors, "pyramid:40");
    outcome = run_physd("", ARGS("bench", "fall:10,000"));
    cr_assert_eq(outcome->status, 2);
    assert_contains(outcome->errors, "whole number from 1 to");
}

Test(bench, overlaps_are_measured_between_faces_edges_and_the_floor) {
    const PhysdQuat level = {0.0f, 0.0f, 0.0f, 1.0f};
    const float sine = (float)sin(M_PI / 8), cosine = (float)cos(M_PI / 8);
    BenchPose faces[] = {{{9.0, 0.5, 0.0}, level}, {{0.0, 0.49, 0.0}, level}, {{8.03, 0.6, 0.2}, level}};
    cr_assert_float_eq(quality_deepest_overlap(faces, 3), 0.03, 1e-6);
    cr_assert_float_eq(quality_deepest_overlap(faces, 1), 0.01, 1e-6);
    BenchPose edges[] = {{{0.0, 5.0, 0.0}, {sine, 0.0f, 0.0f, cosine}},
                         {{0.0, 5.0 + M_SQRT2 - 0.02, 0.0}, {0.0f, 0.0f, sine, cosine}}};
    cr_assert_float_eq(quality_deepest_overlap(edges, 2), 0.02, 1e-6);
}

Test(bench, joint_gaps_are_measured) {
    BenchPose links[2 * BENCH_CHAIN_LINKS];
    for (uint32_t i = 0; i < 2 * BENCH_CHAIN_LINKS; i++) {
        BenchBody link = bench_body((BenchScene){BENCH_CHAINS, 2}, i);
        links[i] = (BenchPose){link.position, link.rotation};
    }
    cr_assert_lt(quality_widest_joint_gap(links, 2 * BENCH_CHAIN_LINKS), 1e-6);
    links[30].position.y -= 0.04;
    cr_assert_float_eq(quality_widest_joint_gap(links, 2 * BENCH_CHAIN_LINKS), 0.04, 1e-6);
}
