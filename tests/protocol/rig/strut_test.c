// Strut's own JSON: its spellings and units, its layers, and what it forgives.
#include "tests/protocol/fixture.h"

HOST_SUITE(strut);

#define SKELETON                                                                                             \
    "'skeleton':[{'name':'trunk','geometry':[{" CUBE                                                         \
    "}]},{'name':'skull','parent':'trunk','position':[0,1,0]},"                                              \
    "{'name':'braid1','parent':'skull'},{'name':'braid2','parent':'braid1','position':[0,-0.2,0]},"          \
    "{'name':'jowl','parent':'skull'},{'name':'leg','position':[0,-1,0]},"                                   \
    "{'name':'gut','parent':'trunk','geometry':[{'shape':'box','size':[0.3,0.3,0.3],'position':[0,0,-0.6]}]" \
    "},"                                                                                                     \
    "{'name':'apron','parent':'trunk','geometry':[{'shape':'mesh','vertices':[[0,0,1],[1,0,1],[0,-1,1]],'"   \
    "triangles':[[0,1,2]]}]}]"

static const cJSON *load_with(const char *members) {
    return call("scene_load",
                "{'scene':{'bodies':[{'name':'doll','type':'kinematic','rig':{" SKELETON ",%s}}]}}", members);
}

static const cJSON *saved_rig(void) {
    return find(call("scene_save", "{}"), "scene.bodies.0.rig");
}

Test(strut, its_spellings_and_units_become_physd_s) {
    const cJSON *reply = load_with(
        "'strut':{'bones':{'jowl':{'preset':'jiggle-firm','translate':true,'maxTranslate':2,'length':0.1,'"
        "weight':0.5,"
        "'limit':{'x':[-90,45]},'collidesWith':['players','mobs']}},"
        "'chains':{'braid':{'bones':['braid1','braid2'],'preset':'ear','tipLength':0.3,'maxAngle':180,'"
        "ignoreBones':['sk*']}},"
        "'ragdoll':{'bones':['trunk','skull'],'parents':{'leg':'trunk'},'minJointAngle':30,'tips':{'leg':[0,-"
        "8,0]}},"
        "'colliders':[{'bone':'skull','shape':'sphere','center':[0,4,0],'radius':6},"
        "{'bone':'leg','shape':'capsule','from':[0,2,0],'to':[0,-8,0],'radius':2,'layer':'limb'},"
        "{'bone':'trunk','shape':'box','size':[8,16,4],'rotation':[90,90,0]}],"
        "'autoColliders':{'maxCubes':3,'bones':{'trunk':'simple'}},"
        "'cloth':{'apron':{'bone':'apron','preset':'cloth-silk','pinHeight':0.2}},"
        "'flesh':{'paunch':{'bone':'gut','preset':'flesh-soft','lump':{'damping':0.5},'nodeDamping':0.4}}}");
    cr_assert_str_eq(shown(reply, "warnings"), "[]");
    const cJSON *rig = saved_rig();
    cr_assert_str_eq(
        shown(rig, "bones.jowl"),
        "{'preset':'jiggle_firm','length':0.1,'translate':true,'limit':{'x':[-1.5707964,0.7853982],"
        "'y':[-0.6,0.6],'z':[-0.6,0.6]},'weight':0.5,'collides_with':['players','mobs']}");
    cr_assert_str_eq(shown(rig, "chains.braid"),
                     "{'bones':['braid1','braid2'],'preset':'ear','max_angle':3.1415927,"
                     "'tip_length':0.3,'ignore_bones':['sk*']}");
    cr_assert_str_eq(shown(rig, "ragdoll"), "{'bones':['trunk','skull'],'parents':{'leg':'trunk'},"
                                            "'tips':{'leg':[0,-0.5,0]},'min_joint_angle':0.5235988}");
    cr_assert_str_eq(
        shown(rig, "colliders"),
        "[{'bone':'skull','shape':'sphere','center':[0,0.25,0],'radius':0.375},"
        "{'bone':'leg','shape':'capsule','layer':'limb','from':[0,0.125,0],'to':[0,-0.5,0],'radius':0.125},"
        "{'bone':'trunk','shape':'box','size':[0.5,1,0.25],'rotation':[0.5,0.5,-0.5,0.5]}]");
    cr_assert_str_eq(shown(rig, "auto_colliders"),
                     "{'enabled':true,'max_cubes':3,'bones':{'trunk':'simple'}}");
    cr_assert_eq(number(rig, "cloth.apron.pin_height"), 0.2);
    cr_assert(number(rig, "flesh.paunch.lump_damping") == 0.5 &&
              number(rig, "flesh.paunch.node_damping") == 0.4);
}

Test(strut, a_later_file_replaces_parts_whole_and_the_journal_needs_no_file) {
    write_file("model.json",
               "{\"strut_physics:physics\":{\"bones\":{\"jowl\":{\"damping\":0.9},\"gut\":{\"damping\":0.8}},"
               "\"colliders\":[{\"bone\":\"leg\",\"shape\":\"sphere\",\"radius\":1},"
               "{\"bone\":\"skull\",\"shape\":\"sphere\",\"radius\":2}]}}");
    write_file("sidecar.json",
               "\xEF\xBB\xBF{\"bones\":{\"jowl\":{\"frequency\":5}},\r\n\"autoColliders\":false,"
               "\"colliders\":[{\"bone\":\"leg\",\"shape\":\"sphere\",\"radius\":4}]}\r\n");
    load_with("'strut':['model.json','sidecar.json'],'bones':{'gut':{'weight':0.5}}");
    const cJSON *rig = saved_rig();
    cr_assert_str_eq(shown(rig, "bones"), "{'jowl':{'frequency':5},'gut':{'damping':0.8,'weight':0.5}}");
    cr_assert(length(rig, "colliders") == 2 && number(rig, "colliders.1.radius") == 0.25);
    cr_assert_str_eq(shown(rig, "auto_colliders.enabled"), "false");

    step(5);
    call("body_set", "{'body':'doll','velocity':[1,0,0],'rig':{'strut':'model.json'}}");
    cr_assert_str_eq(shown(saved_rig(), "bones.jowl"), "{'damping':0.9}");
    const char *later = step(5);
    write_file("model.json", "[]");
    call("sim_record", "{'path':'doll.rec'}");
    cr_assert_str_eq(string(replay("doll.rec", NULL, EXACTLY), "status"), "passed");
    cr_assert_str_eq(string(call("sim_restore", "{'tick':10}"), "hash"), later);

    refuse("must be an object, got an array of 0 (in 'model.json')", "body_set",
           "{'body':'doll','rig':{'strut':'model.json'}}");
    refuse("rig.strut[1]", "body_set", "{'body':'doll','rig':{'strut':[{},'missing.json']}}");
}

Test(strut, a_later_layer_takes_a_bone_from_a_part_of_any_name) {
    const cJSON *reply =
        load_with("'strut':[{'chains':{'old':{'bones':['braid1','braid2']}},'flesh':{'old':{'bone':'gut'}},"
                  "'cloth':{'old':{'bone':'apron'}},'bones':{'jowl':{},'leg':{}}},"
                  "{'chains':{'new':{'bones':['braid2']}},'flesh':{'new':{'bone':'gut'}},"
                  "'cloth':{'new':{'bone':'apron','mesh':0}}}],'chains':{'own':{'bones':['leg']}}");
    cr_assert_eq(length(reply, "warnings"), 4, "%s", shown(reply, "warnings"));
    cr_assert(strstr(shown(reply, "warnings"), "chains.old: is replaced by chains.new"));
    const cJSON *rig = saved_rig();
    cr_assert_str_eq(shown(rig, "chains"), "{'new':{'bones':['braid2']},'own':{'bones':['leg']}}");
    cr_assert_str_eq(shown(rig, "bones"), "{'jowl':{}}");
    cr_assert(!find(rig, "flesh.old") && find(rig, "flesh.new") && !find(rig, "cloth.old") &&
              find(rig, "cloth.new"));

    call("body_set", "{'body':'doll','rig':{'strut':{'bones':{'braid2':{}}}}}");
    cr_assert_str_eq(shown(saved_rig(), "chains"), "{'own':{'bones':['leg']}}");
    refuse("is moved by", "body_set", "{'body':'doll','rig':{'chains':{'more':{'bones':['jowl']}}}}");
}

Test(strut, what_cannot_be_used_is_a_warning_and_the_rest_loads) {
    const cJSON *reply = load_with(
        "'strut':{'version':2,'bones':{'jowl':{'frequncy':2,'inertia':7,'damping':0.5},'tail':{},'gut':{},'"
        "leg':3},"
        "'chains':{'lost':{'bones':['braid1','braid3']},'backward':{'bones':['braid2','braid1']}},"
        "'ragdoll':{'bones':['trunk','wing'],'collideBones':['horn']},"
        "'colliders':[{'bone':'horn','shape':'sphere','radius':1},{'bone':'leg','shape':'cone'},"
        "{'bone':'leg','shape':'sphere','radius':1,'colour':1}],'autoColliders':{'bones':{'leg':'maybe'}},"
        "'soft':{'paunch':{'bone':'gut','stiffness':1,'pinHeight':0}}}");
    static const char *const expected[] = {
        "strut: unknown field \"version\"",
        "strut.bones.jowl: unknown field \"frequncy\"; did you mean \"frequency\"",
        "strut.bones.jowl.inertia: must be from 0 to 1, got 7",
        "strut.bones.tail: the skeleton has no bone \"tail\"",
        "strut.bones.leg: must be an object",
        "strut.chains.lost: the skeleton has no bone \"braid3\"",
        "strut.chains.lost: is left out",
        "strut.ragdoll: the skeleton has no bone \"wing\"",
        "strut.colliders[0]: the skeleton has no bone \"horn\"",
        "strut.colliders[1].shape: must be one of",
        "strut.colliders[2]: unknown field \"colour\"",
        "strut.autoColliders.bones.leg: must be one of",
        "strut.soft: is the old name",
        "strut.soft.paunch: keys of an older kind are ignored: stiffness, pinHeight",
        "bones.gut: is flesh too",
        "strut.chains.backward.bones: each must be the child",
        "ragdoll.collide_bones: the skeleton has no bone \"horn\"",
    };
    cr_assert_eq(length(reply, "warnings"), sizeof expected / sizeof *expected, "%s",
                 shown(reply, "warnings"));
    for (int i = 0; i < length(reply, "warnings"); i++) {
        const char *warning = cJSON_GetArrayItem(find(reply, "warnings"), i)->valuestring;
        cr_expect(strstr(warning, expected[i]), "%s", warning);
    }
    const cJSON *rig = saved_rig();
    cr_assert_str_eq(shown(rig, "bones"), "{'jowl':{'damping':0.5}}");
    cr_assert(!find(rig, "chains") && find(rig, "flesh.paunch") && length(rig, "colliders") == 1);
    cr_assert_eq(
        length(call("body_set", "{'body':'doll','rig':{'strut':{'bones':{'tail':{}}}}}"), "warnings"), 2);
}
