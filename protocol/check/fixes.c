// The calls that cure each kind of finding.
#include "physd/vehicle.h"
#include "protocol/check/findings.h"
#include "protocol/scene/collider.h"
#include "protocol/tools/fix.h"
#include "protocol/tools/tools.h"

#include <math.h>
#include <stdlib.h>

static const PhysdBodyId NO_BODY = {0};

JsonWriter *remedy_call(Remedy *remedy, const char *tool, PhysdBodyId id) {
    remedy->count++;
    fix_begin_in(&remedy->json, NULL, remedy->world, tool,
                 id.generation ? physd_body_name(remedy->physics, id) : NULL);
    return &remedy->json;
}

JsonWriter *remedy_joint_call(Remedy *remedy, PhysdJointId id) {
    JsonWriter *json = remedy_call(remedy, "joint_set", NO_BODY);
    json_string(json, "joint", physd_joint_name(remedy->physics, id));
    return json;
}

void remedy_begin_axis(JsonWriter *json, PhysdJointType type, uint32_t axis) {
    json_begin_object(json, "axes");
    json_begin_object(json, physd_joint_kind(type)->axis_names[axis]);
}

void remedy_end_axis(JsonWriter *json) {
    json_end_object(json);
    json_end_object(json);
}

// To two digits, for the person who reads it.
static float rounded_up(double value) {
    double unit = 1;
    while (value / unit >= 100) {
        unit *= 10;
    }
    while (value > 0 && value / unit < 10) {
        unit /= 10;
    }
    return (float)(ceil(value / unit - 1e-3) * unit);
}

static void set_members(Remedy *remedy, const PhysdFinding *finding, const char *field, const char *unit) {
    float value = rounded_up(finding->cure);
    for (uint32_t i = 0; i < finding->member_count; i++) {
        json_float(remedy_call(remedy, "body_set", finding->members[i]), field, value);
        fix_end(&remedy->json);
    }
    buffer_printf(remedy->advice, "give %s a %s of %g %s",
                  finding->member_count == 1 ? "the light body" : "each light body", field, value, unit);
}

// A sensor is probably meant to stay put, and a link between joints to have no shape.
static void give_substance(Remedy *remedy, const PhysdFinding *finding) {
    PhysdBodyDef def = physd_body_get(remedy->physics, finding->bodies[0]);
    JsonWriter *json = remedy_call(remedy, "body_set", finding->bodies[0]);
    if (physd_body_joints(remedy->physics, finding->bodies[0], NULL, 0) > 0) {
        json_float(json, "mass", 1);
        buffer_append_text(remedy->advice, "give it a mass");
    } else if (def.collider_count > 0) {
        json_string(json, "type", "kinematic");
        buffer_append_text(remedy->advice,
                           "make it kinematic, as a sensor that forces do not move should be");
    } else {
        json_string(json, "shape", "sphere");
        json_float(json, "radius", (float)finding->cure);
        buffer_append_text(remedy->advice, "give it a shape; this ball is a stand-in");
    }
    fix_end(json);
}

// Replaces the first body's list, with the second in it or not.
static void set_ignoring(Remedy *remedy, const PhysdFinding *finding, bool ignoring) {
    uint32_t count = physd_body_ignored(remedy->physics, finding->bodies[0], NULL, 0);
    PhysdBodyId *others = calloc((size_t)count + 1, sizeof *others);
    if (!others) {
        remedy->json.buffer->failed = true;
        return;
    }
    physd_body_ignored(remedy->physics, finding->bodies[0], others, count);
    uint32_t place = 0;
    while (place < count && others[place].index != finding->bodies[1].index) {
        place++;
    }
    if (ignoring != (place < count)) {
        others[place] = ignoring ? finding->bodies[1] : others[count - 1];
        JsonWriter *json = remedy_call(remedy, "body_set", finding->bodies[0]);
        json_begin_array(json, "ignore");
        for (uint32_t i = 0; i < (ignoring ? count + 1 : count - 1); i++) {
            json_string(json, NULL, physd_body_name(remedy->physics, others[i]));
        }
        json_end_array(json);
        fix_end(json);
    }
    free(others);
}

static void put_on_top(Remedy *remedy, const PhysdFinding *finding) {
    JsonWriter *json = remedy_call(remedy, "body_set", finding->bodies[0]);
    json_point(json, "position", finding->top);
    json_vec3(json, "velocity", (PhysdVec3){0});
    fix_end(json);
    buffer_append_text(remedy->advice, "put it on top, at rest");
}

// Removes every cause at once, since there may be several.
static void make_collide(Remedy *remedy, const PhysdFinding *finding) {
    PhysdBodyDef defs[] = {physd_body_get(remedy->physics, finding->bodies[0]),
                           physd_body_get(remedy->physics, finding->bodies[1])};
    for (int side = 0; side < 2; side++) {
        const PhysdCollider *own = &defs[side].colliders[finding->colliders[side]];
        uint32_t group = defs[1 - side].colliders[finding->colliders[1 - side]].group;
        group = group ? group : 1;
        if (defs[side].enabled && !own->trigger && own->can_collide && own->group && (own->mask & group)) {
            continue;
        }
        JsonWriter *json = remedy_call(remedy, "body_set", finding->bodies[side]);
        if (defs[side].collider_count > 1) {
            json_uint(json, "collider", finding->colliders[side]);
        }
        if (!defs[side].enabled) {
            json_bool(json, "enabled", true);
        }
        if (own->trigger) {
            json_bool(json, "trigger", false);
        }
        if (!own->can_collide) {
            json_bool(json, "can_collide", true);
        }
        if (!own->group) {
            json_uint(json, "group", 1);
        }
        if (!(own->mask & group)) {
            json_uint(json, "mask", own->mask | group);
        }
        fix_end(json);
    }
    set_ignoring(remedy, finding, false);
    buffer_append_text(remedy->advice, "let the two collide");
    if (finding->measure < 0) {
        buffer_append_text(remedy->advice, ", and ");
        put_on_top(remedy, finding);
    }
}

// In a gap it is like the floor beside it; a new ground meets every group that the falling bodies ask for.
static void add_box(Remedy *remedy, const PhysdFinding *finding) {
    JsonWriter *json = remedy_call(remedy, "body_add", NO_BODY);
    json_begin_array(json, "bodies");
    json_begin_object(json, NULL);
    json_string(json, "type", "static");
    json_string(json, "shape", "box");
    json_vec3(json, "size", finding->box.size);
    json_point(json, "position", finding->box.position);
    if (fabsf(finding->box.rotation.w) != 1) {
        json_quat(json, "rotation", finding->box.rotation);
    }
    if (finding->kind == PHYSD_FINDING_FLOOR_GAP) {
        PhysdCollider like =
            physd_body_get(remedy->physics, finding->bodies[0]).colliders[finding->colliders[0]];
        like.name = NULL;
        like.position = (PhysdVec3){0};
        like.rotation = (PhysdQuat){.w = 1};
        collider_write_traits(json, &like);
        buffer_append_text(remedy->advice, "fill the gap with a static box");
    } else {
        bool usual = true;
        for (uint32_t i = 0; i < finding->member_count; i++) {
            usual &= physd_body_get(remedy->physics, finding->members[i]).colliders[0].mask & 1;
        }
        if (!usual) {
            json_uint(json, "group", UINT32_MAX);
        }
        buffer_append_text(remedy->advice, "add a ground under everything");
    }
    json_end_object(json);
    json_end_array(json);
    fix_end(json);
}

static void part(Remedy *remedy, PhysdCheck *check, const PhysdFinding *finding) {
    PhysdParting parting;
    remedy->json.buffer->failed |= !physd_check_part(check, finding, &parting);
    for (uint32_t i = 0; i < parting.move_count; i++) {
        json_point(remedy_call(remedy, "body_set", parting.moves[i].body), "position",
                   parting.moves[i].position);
        fix_end(&remedy->json);
    }
    if (parting.refit) {
        PhysdBodyDef def = physd_body_get(remedy->physics, finding->bodies[1]);
        JsonWriter *json = remedy_call(remedy, "body_set", finding->bodies[1]);
        json_uint(json, "collider", finding->colliders[1]);
        const PhysdGeometrySource *mesh =
            physd_geometry_source(def.colliders[finding->colliders[1]].shape.geometry);
        if (mesh->triangle_count > SHAPE_MAX_PATCHED_TRIANGLES) {
            remedy_write_mesh(json, mesh, 1, PHYSD_FIT_EXACT);
        } else {
            json_string(json, "fit", "exact");
        }
        fix_end(json);
        buffer_append_text(remedy->advice, "have the mesh collide as its triangles");
    } else if (parting.move_count > 0) {
        buffer_printf(remedy->advice, "move %u bod%s clear", parting.move_count,
                      parting.move_count == 1 ? "y" : "ies");
    } else {
        set_ignoring(remedy, finding, true);
        buffer_append_text(remedy->advice, "have the two ignore each other");
    }
}

static void seat_joint(Remedy *remedy, const PhysdFinding *finding) {
    PhysdJointDef def = physd_joint_seated(remedy->physics, finding->joint);
    JsonWriter *json = remedy_joint_call(remedy, finding->joint);
    if (def.type == PHYSD_JOINT_MIMIC) {
        json_float(json, "offset", def.offset);
    } else if (physd_joint_kind(def.type)->has_length) {
        json_float(json, "length", def.length);
    } else {
        json_point(json, "anchor_b", def.anchor_b);
        json_quat(json, "rotation_b", def.rotation_b);
    }
    fix_end(json);
    buffer_append_text(remedy->advice, "fit the joint to its bodies as they stand");
}

static void widen_limits(Remedy *remedy, const PhysdFinding *finding) {
    PhysdJointDef def = physd_joint_get(remedy->physics, finding->joint);
    JsonWriter *json = remedy_joint_call(remedy, finding->joint);
    remedy_begin_axis(json, def.type, finding->axis);
    json_begin_array(json, "limits");
    json_double(json, NULL, fmin(def.axes[finding->axis].lower, finding->measure));
    json_double(json, NULL, fmax(def.axes[finding->axis].upper, finding->measure));
    json_end_array(json);
    remedy_end_axis(json);
    fix_end(json);
    buffer_append_text(remedy->advice,
                       "widen the limits to where it stands; they count from where it was made");
}

static void set_wheels(Remedy *remedy, const PhysdFinding *finding) {
    PhysdVehicleDef def;
    physd_vehicle_get(remedy->physics, finding->bodies[0], &def);
    bool buried = finding->kind == PHYSD_FINDING_WHEELS_BURIED;
    JsonWriter *json = remedy_call(remedy, "body_set", finding->bodies[0]);
    json_begin_object(json, "vehicle");
    json_begin_array(json, "set_wheels");
    for (uint32_t i = 0; i < def.wheel_count; i++) {
        const PhysdWheel *wheel = &def.wheels[i];
        json_begin_object(json, NULL);
        json_uint(json, "wheel", i);
        if (buried) {
            PhysdVec3 mount = wheel->position;
            json_vec3(json, "position", (PhysdVec3){mount.x, mount.y - (float)finding->cure, mount.z});
        } else {
            json_float(json, "spring_rate", rounded_up(finding->cure / wheel->suspension_distance));
            json_null(json, "damper_rate");
            json_null(json, "max_suspension_force");
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    fix_end(json);
    buffer_append_text(remedy->advice,
                       buried ? "lower the wheels" : "fit springs and dampers for its weight");
}

// The cures that are one value.
static void set_value(Remedy *remedy, const PhysdFinding *finding) {
    JsonWriter *json = &remedy->json;
    const char *advice = "turn its ccd on";
    switch (finding->kind) {
    case PHYSD_FINDING_Z_UP:
        json_vec3(remedy_call(remedy, "world_set", NO_BODY), "gravity",
                  (PhysdVec3){.z = (float)-finding->cure});
        advice = "have gravity pull along -Z";
        break;
    case PHYSD_FINDING_OVER_NOTHING:
        json_string(remedy_call(remedy, "body_set", finding->bodies[0]), "type", "static");
        advice = "make it static";
        break;
    case PHYSD_FINDING_TOO_SOFT:
        json_begin_object(remedy_call(remedy, "body_set", finding->bodies[0]), "soft");
        json_float(json, "stiffness", rounded_up(finding->cure));
        json_end_object(json);
        advice = "make it stiffer";
        break;
    case PHYSD_FINDING_WEAK_JOINT:
        json_float(remedy_joint_call(remedy, finding->joint), "break_force", rounded_up(finding->cure));
        advice = "make it strong enough for that weight to swing on it";
        break;
    default:
        json_bool(remedy_call(remedy, "body_set", finding->bodies[0]), "ccd", true);
    }
    fix_end(json);
    buffer_append_text(remedy->advice, advice);
}

static void gather_calls(Remedy *remedy, PhysdCheck *check, const PhysdFinding *finding) {
    switch (finding->kind) {
    case PHYSD_FINDING_MILLIMETRES:
        remedy_rescale(remedy, finding);
        break;
    case PHYSD_FINDING_NO_COLLIDER:
        give_substance(remedy, finding);
        break;
    case PHYSD_FINDING_FALLS_THROUGH:
        make_collide(remedy, finding);
        break;
    case PHYSD_FINDING_UNDER_FLOOR:
        put_on_top(remedy, finding);
        break;
    case PHYSD_FINDING_FLOOR_GAP:
        add_box(remedy, finding);
        break;
    case PHYSD_FINDING_OVER_NOTHING:
        (finding->bodies[1].generation ? set_value : add_box)(remedy, finding);
        break;
    case PHYSD_FINDING_OVERLAP:
        part(remedy, check, finding);
        break;
    case PHYSD_FINDING_JOINT_APART:
        seat_joint(remedy, finding);
        break;
    case PHYSD_FINDING_JOINT_LIMIT:
        widen_limits(remedy, finding);
        break;
    case PHYSD_FINDING_DEFAULT_DENSITY:
        set_members(remedy, finding, "density", "kg/m^3, like wood");
        break;
    case PHYSD_FINDING_MASS_RATIO:
        set_members(remedy, finding, "mass", "kg");
        break;
    case PHYSD_FINDING_WHEELS_BURIED:
    case PHYSD_FINDING_BOTTOMED_OUT:
        set_wheels(remedy, finding);
        break;
    default:
        set_value(remedy, finding);
    }
}

void finding_write_fix(JsonWriter *json, PhysdCheck *check, const PhysdWorld *physics, const char *world,
                       const PhysdFinding *finding) {
    Buffer calls = {0};
    Buffer advice = {0};
    Remedy remedy = {physics, world, {.buffer = &calls}, 0, &advice};
    gather_calls(&remedy, check, finding);
    json_take_string(json, "advice", &advice);
    json->buffer->failed |= calls.failed;
    if (remedy.count == 1) {
        json_raw(json, "fix", calls.data, calls.size);
    } else if (remedy.count == 0 || remedy.count > BATCH_MAX_CALLS) {
        json_null(json, "fix");
    } else {
        fix_begin_in(json, "fix", world, "batch", NULL);
        json_array_of(json, "calls", &calls);
        fix_end(json);
    }
    buffer_free(&calls);
}
