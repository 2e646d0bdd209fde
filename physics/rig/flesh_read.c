// Moving a mesh's vertices as its cages have moved, and reporting on the cages.
#include "physics/rig/flesh.h"

const RigMesh *flesh_cages(const void *data) {
    return &((const Flesh *)data)->cages;
}

// From a lobe's bone to the world.
static Quat lobe_axes(const RigView *view, const Lobe *lobe) {
    return quat_mul(view->pose.rotation, view->frames[lobe->bone].rotation);
}

static Vec3 binding_move(const MeshReading *reading, const Binding *binding) {
    const Flesh *flesh = reading->data;
    const NodeState *nodes = ((const FleshState *)reading->state)->lobes[binding->lobe].nodes;
    const uint8_t *at = flesh->sphere.faces[binding->face];
    Vec3 middle = nodes[MIDDLE_NODE].moved, moved = middle;
    for (int i = 0; i < 3; i++) {
        moved = vec3_add_scaled(moved, vec3_sub(nodes[at[i]].moved, middle), vec3_axis(binding->shares, i));
    }
    return quat_rotate(lobe_axes(reading->view, &flesh->lobes[binding->lobe]),
                       vec3_scale(moved, binding->softness * reading->weight));
}

// How the face under a rider has turned, along world axes.
static Quat binding_turn(const MeshReading *reading, const Binding *binding) {
    const Flesh *flesh = reading->data;
    const Lobe *lobe = &flesh->lobes[binding->lobe];
    const NodeState *nodes = ((const FleshState *)reading->state)->lobes[binding->lobe].nodes;
    Vec3 normals[2];
    for (int now = 0; now < 2; now++) {
        Vec3 corners[3];
        for (int i = 0; i < 3; i++) {
            uint32_t node = flesh->sphere.faces[binding->face][i];
            corners[i] = vec3_add_scaled(lobe->nodes[node].rest, nodes[node].moved,
                                         (float)now * binding->softness * reading->weight);
        }
        Vec3 area = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        normals[now] =
            quat_rotate(lobe_axes(reading->view, lobe), vec3_normalize_or(area, vec3(0.0f, 1.0f, 0.0f)));
    }
    return quat_swing(normals[0], normals[1]);
}

void flesh_deform(const MeshReading *reading) {
    const Flesh *flesh = reading->data;
    Point *vertices = reading->vertices;
    if (reading->patch < flesh->first_rider) {
        for (uint32_t i = 0; i < reading->count; i++) {
            vertices[i] =
                point_offset(vertices[i], binding_move(reading, &flesh->bindings[reading->first + i]));
        }
        return;
    }
    const Rider *rider = &flesh->riders[reading->patch - flesh->first_rider];
    Frame bone = reading->view->frames[flesh->mesh.whole.patches[reading->patch].bone];
    Point middle = pose_apply(reading->view->pose, point_from(frame_apply(bone, rider->middle)));
    Pose ride = {point_offset(middle, binding_move(reading, &rider->binding)),
                 binding_turn(reading, &rider->binding)};
    for (uint32_t i = 0; i < reading->count; i++) {
        vertices[i] = pose_apply(ride, point_sub(vertices[i], middle));
    }
}

void flesh_deform_cage(const MeshReading *reading) {
    const Flesh *flesh = reading->data;
    const NodeState *nodes = ((const FleshState *)reading->state)->lobes[reading->patch].nodes;
    Quat axes = lobe_axes(reading->view, &flesh->lobes[reading->patch]);
    for (uint32_t i = 0; i < reading->count; i++) {
        Vec3 moved = vec3_scale(nodes[(reading->first + i) % SHELL_NODES].moved, reading->weight);
        reading->vertices[i] = point_offset(reading->vertices[i], quat_rotate(axes, moved));
    }
}

static void lobe_report(const Flesh *flesh, const Lobe *lobe, const LobeState *state,
                        PhysdLobeState *report) {
    Vec3 spokes[SHELL_NODES];
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        spokes[i] = vec3_add(lobe->nodes[i].rest, state->nodes[i].moved);
        report->dent = float_max(report->dent, state->nodes[i].dent * vec3_length(lobe->nodes[i].rest));
    }
    report->volume_ratio = cage_volume(&flesh->sphere, spokes) / lobe->volume;
}

uint32_t physd_flesh_state(const PhysdWorld *world, PhysdBodyId id, uint32_t part,
                           PhysdLobeState lobes[PHYSD_MAX_FLESH_LOBES]) {
    RigView view = rig_view(world, id.index);
    const Flesh *flesh = view.model->parts[part].data;
    float weight = 0.0f;
    const FleshState *state = rig_view_part(&view, part, &weight);
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        const Lobe *lobe = &flesh->lobes[i];
        Vec3 center = lobe->center;
        lobes[i] = (PhysdLobeState){.bone = lobe->bone, .volume_ratio = 1.0f, .resting = true};
        if (state != NULL) {
            center = vec3_add_scaled(center, state->lobes[i].nodes[MIDDLE_NODE].moved, weight);
            lobes[i].swing = quat_rotate(lobe_axes(&view, lobe), state->lobes[i].lump);
            lobes[i].resting = state->still >= FLESH_REST_SECONDS;
            lobe_report(flesh, lobe, &state->lobes[i], &lobes[i]);
        }
        lobes[i].center = pose_apply(view.pose, point_from(frame_apply(view.frames[lobe->bone], center)));
    }
    return flesh->lobe_count;
}
