// Dents against their formulas, and the surface that shows them.
#include "physd/material.h"
#include "tests/protocol/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

HOST_SUITE(dents);

#define RADIUS 0.1
#define BLOCK "'shape':'box','size':[2,2,2]"

// A steel ball that is about to hit the top of a part, which is at y = 1, with no gravity.
static void aim(const char *part, double mass, double speed) {
    load("{'name':'part','type':'static',%s},{'name':'ball','shape':'sphere','radius':%g,'material':'steel',"
         "'gravity_scale':0,'mass':%.9g,'position':[0,1.105,0],'velocity':[0,%.9g,0]}",
         part, RADIUS, mass, -speed);
}

static const cJSON *last_dent(void) {
    const cJSON *found = NULL;
    for (const cJSON *event = find(call("events_read", "{}"), "events")->child; event; event = event->next) {
        found = strcmp(string(event, "type"), "dent") == 0 ? event : found;
    }
    return found;
}

static const cJSON *strike(const char *material, double energy) {
    char part[200];
    snprintf(part, sizeof part, BLOCK ",'material':%s,'destructible':{'can_fracture':false}", material);
    aim(part, energy / 2.0, 2.0);
    step(2);
    const cJSON *dent = last_dent();
    cr_assert_not_null(dent, "%s at %g J", material, energy);
    return dent;
}

static double joint_modulus(PhysdMaterial part) {
    return 1.0 / ((1.0 - pow(part.poisson_ratio, 2)) / part.young_modulus + (1.0 - 0.3 * 0.3) / 200e9);
}

static double yield_energy(PhysdMaterial part) {
    return 10.0 * pow(RADIUS, 3) * part.yield_strength * pow(part.yield_strength / joint_modulus(part), 4);
}

static double depth_for(PhysdMaterial part, double energy) {
    double yield = yield_energy(part);
    double elastic = pow(15.0 * fmin(energy, yield) / (8.0 * joint_modulus(part) * sqrt(RADIUS)), 0.4);
    return fmin(
        sqrt(elastic * elastic + fmax(energy - yield, 0) / (3.0 * M_PI * RADIUS * part.yield_strength)), 0.5);
}

static bool is_close(double value, double expected) {
    return fabs(value - expected) <= 1e-4 * expected;
}

Test(dents, every_preset_follows_the_formulas_without_a_step_at_yield) {
    for (uint32_t i = 1; i < physd_material_count(); i++) {
        PhysdMaterialEntry entry = physd_material_entry(i);
        if (strcmp(entry.name, entry.preset) != 0) {
            continue;
        }
        char name[32];
        snprintf(name, sizeof name, "'%s'", entry.name);
        double yield = yield_energy(entry.material), depths[4];
        const double energies[4] = {0.1 * yield, 0.999 * yield, 1.001 * yield, 500.0};
        for (int j = 0; j < 4; j++) {
            const cJSON *dent = strike(name, energies[j]);
            depths[j] = number(dent, "depth");
            cr_expect(is_close(number(dent, "energy"), energies[j]) &&
                      is_close(number(dent, "yield_energy"), yield));
            cr_expect(is_close(depths[j], depth_for(entry.material, energies[j])), "%s: %g m", name,
                      depths[j]);
            cr_expect(is_close(number(dent, "radius"), sqrt(2.0 * RADIUS * depths[j])));
            cr_expect_eq(cJSON_IsTrue(find(dent, "permanent")), energies[j] > yield, "%s", name);
        }
        cr_expect(depths[2] >= depths[1] && depths[2] < 1.01 * depths[1], "%s steps at yield", name);
    }
}

Test(dents, an_override_keeps_the_other_constants_and_the_depth_is_capped) {
    PhysdMaterial soft_steel = physd_material_entry(physd_material_find("steel")).material;
    soft_steel.yield_strength = 1e6F;
    const char *material = "{'base':'steel','yield_strength':1e6}";
    cr_expect(is_close(number(strike(material, 100), "depth"), depth_for(soft_steel, 100)));
    cr_expect(is_close(number(body("part"), "destructible.crack_energy"), 12500 * 4));
    cr_expect_eq(number(strike(material, 1e7), "depth"), 0.5);
    cr_expect_eq(number(strike("{'base':'steel','yield_strength':0}", 1), "depth"), 0.5);
}

Test(dents, an_elastic_one_springs_back_and_a_plastic_one_stays) {
    double depth = number(strike("'rubber'", 20), "depth");
    uint32_t made = (uint32_t)number(last_dent(), "tick");
    step((int)made + 36 - 2);
    cr_expect(fabs(number(body("part"), "destructible.dent_depth") / depth - 0.05) < 1e-3);
    call("scene_save", "{'path':'fading.json','exact':true}");
    const char *before = shown(body("part"), "destructible");
    call("scene_load", "{'path':'fading.json'}");
    cr_expect_str_eq(shown(body("part"), "destructible"), before);
    step(120);
    cr_expect_eq(length(call("body_mesh", "{'body':'part'}"), "triangles"), 12);

    depth = number(strike("'aluminum'", 500), "depth");
    step(300);
    call("scene_save", "{'path':'plain.json'}");
    const char *saved = hash();
    call("sim_control", "{'mode':'stop'}");
    cr_expect_eq(number(body("part"), "destructible.dent_count"), 0);
    call("scene_load", "{'path':'plain.json'}");
    cr_expect_str_eq(hash(), saved);
    cr_expect_eq(number(body("part"), "destructible.dents.0.depth"), depth);
    call("body_set", "{'body':'part','destructible':{'dents':[]}}");
    cr_expect_str_neq(hash(), saved);
    cr_expect(cJSON_IsFalse(find(body("part"), "destructible.can_fracture")));
}

Test(dents, slow_contacts_and_quick_repeats_do_not_count) {
    aim(BLOCK ",'material':'gold','destructible':true", 50, 0.49);
    step(10);
    cr_expect_null(last_dent());
    for (int wait = 14; wait <= 15; wait++) {
        aim(BLOCK ",'material':'gold','destructible':true", 50, 0.51);
        step(wait);
        call("body_set", "{'body':'ball','position':[0.5,1.105,0],'velocity':[0,-3,0]}");
        step(1);
        cr_expect_eq(number(body("part"), "destructible.dent_count"), wait - 13);
    }
}

typedef struct MeshFacts {
    int triangles;
    bool closed;
    double volume, lowest_top; // of the vertices on the vertical axis, above the middle
} MeshFacts;

static int compare_edges(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static MeshFacts mesh_facts(void) {
    const cJSON *mesh = call("body_mesh", "{'body':'part'}");
    MeshFacts facts = {length(mesh, "triangles"), true, 0.0, INFINITY};
    double(*points)[3] = calloc((size_t)length(mesh, "vertices"), sizeof *points);
    int64_t *edges = calloc(3 * (size_t)facts.triangles, sizeof *edges);
    size_t count = 0;
    for (const cJSON *vertex = find(mesh, "vertices")->child; vertex; vertex = vertex->next) {
        double *p = points[count++];
        p[0] = number(vertex, "0"), p[1] = number(vertex, "1"), p[2] = number(vertex, "2");
        facts.lowest_top =
            hypot(p[0], p[2]) < 1e-3 && p[1] > 0 ? fmin(p[1], facts.lowest_top) : facts.lowest_top;
    }
    count = 0;
    for (const cJSON *triangle = find(mesh, "triangles")->child; triangle; triangle = triangle->next) {
        int64_t at[3] = {(int64_t)number(triangle, "0"), (int64_t)number(triangle, "1"),
                         (int64_t)number(triangle, "2")};
        for (int i = 0; i < 3; i++) {
            const double *a = points[at[0]], *b = points[at[1]], *c = points[at[2]];
            facts.volume += a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]) / 6.0;
            edges[count++] = at[i] << 32 | at[(i + 1) % 3];
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < count; i++) {
        int64_t back = (edges[i] & UINT32_MAX) << 32 | edges[i] >> 32;
        facts.closed &= bsearch(&back, edges, count, sizeof *edges, compare_edges) &&
                        (i == 0 || edges[i] != edges[i - 1]);
    }
    free(points);
    free(edges);
    return facts;
}

Test(dents, the_surface_of_every_shape_is_closed_and_pressed_in_by_the_depth) {
    static const char *const shapes[] = {
        BLOCK,
        "'shape':'sphere','radius':1",
        "'shape':'capsule','radius':1,'height':4,'rotation':{'axis':[1,0,0],'angle':1.5707963}",
        "'shape':'cylinder','radius':1,'height':2",
        "'shape':'cone','radius':1,'height':2,'rotation':[1,0,0,0]",
        "'shape':'wedge','size':[2,2,2],'rotation':[1,0,0,0]",
        "'shape':'hull','points':[[-1,1,-1],[1,1,-1],[0,1,2],[0,-1,0]]",
        ("'colliders':[{'shape':'box','size':[1,1,1],'position':[0,0.5,0]},{" BALL
         ",'position':[0,-0.5,0]}]"),
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        aim(shapes[i], 50, 6);
        call("body_set", "{'body':'part','material':'gold','destructible':true}");
        MeshFacts whole = mesh_facts();
        step(2);
        double depth = number(last_dent(), "depth");
        MeshFacts dented = mesh_facts();
        cr_expect(whole.closed && dented.closed && dented.triangles > whole.triangles, "%s", shapes[i]);
        cr_expect(dented.volume > 0 && dented.volume < whole.volume, "%s", shapes[i]);
        cr_expect(fabs(1.0 - dented.lowest_top - depth) < 0.01 * depth, "%s: %g", shapes[i],
                  dented.lowest_top);
        call("body_set", "{'body':'part','destructible':{'dent_scale':10}}");
        cr_expect(fabs(1.0 - mesh_facts().lowest_top - 10 * depth) < 0.1 * depth, "%s", shapes[i]);
        cr_expect_eq(number(body("part"), "destructible.dent_depth"), depth);
        cr_expect(
            fabs(number(call("scene_raycast", "{'origin':[0,5,0],'exclude':['ball']}"), "hits.0.distance") -
                 4) < 1e-5);
    }
}

Test(dents, the_surface_keeps_its_edges_and_its_budget) {
    Buffer dents = {0};
    for (int i = 0; i < 64; i++) {
        buffer_printf(&dents, "%s{'point':[%g,1,%g],'normal':[0,2,0],'depth':0.02,'radius':0.1}",
                      i > 0 ? "," : "", 0.25 * (i % 8) - 0.75, 0.25 * (i >> 3) - 0.75);
    }
    load("{'name':'part'," BLOCK ",'destructible':{'dents':[%.*s]}}", (int)dents.size, dents.data);
    buffer_free(&dents);
    MeshFacts facts = mesh_facts();
    cr_expect(facts.closed && facts.triangles > 3000 && facts.triangles <= 8000, "%d", facts.triangles);
    int on_edge = 0;
    for (const cJSON *v = find(call("body_mesh", "{'body':'part'}"), "vertices")->child; v; v = v->next) {
        if (number(v, "0") == 1 && fabs(number(v, "1") - 1) < 0.021) {
            on_edge += number(v, "1") == 1;
        }
        cr_assert(number(v, "0") < 0.99 || number(v, "0") == 1 || number(v, "1") > 1 - 0.0021);
    }
    cr_expect_gt(on_edge, 16);
}

Test(dents, bad_input_is_refused) {
    load("{'name':'part'," CUBE
         ",'destructible':true},{'name':'jelly','soft':{}},{'name':'bare','type':'static'},"
         "{'name':'hill','type':'static','shape':'heightfield','rows':2,'cols':2,'size':[1,1],'heights':[0,0,"
         "0,0]}");
    refuse("true, false or an object", "body_set", "{'body':'part','destructible':1}");
    refuse("destructible.crack_share", "body_set", "{'body':'part','destructible':{'crack_share':2}}");
    refuse(
        "dents[0].normal", "body_set",
        "{'body':'part','destructible':{'dents':[{'point':[0,0,0],'normal':[0,0,0],'depth':1,'radius':1}]}}");
    refuse("plastic_yield", "body_set", "{'body':'jelly','destructible':true}");
    refuse("no inside", "body_set", "{'body':'hill','destructible':true}");
    refuse("needs a collider", "body_set", "{'body':'bare','destructible':true}");
    refuse("needs a collider", "body_set", "{'body':'part','trigger':true}");
    refuse("heightfield", "body_mesh", "{'body':'hill'}");
    call("body_set", "{'body':'part','destructible':false}");
    cr_expect_null(find(body("part"), "destructible"));
}
