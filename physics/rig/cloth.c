// Cloth as a kind of part: its presets, its start, and reading it.
#include "physics/rig/cloth.h"

const char *const physd_cloth_presets[] = {"cloth", "cloth_silk", "cloth_stiff", NULL};

static void cloth_preset(PhysdRigPart *def, uint32_t preset) {
    static const PhysdCloth looks[] = {
        {.stiffness = 1.0f, .bend = 0.2f, .anchor = 0.1f, .damping = 0.2f, .drag = 1.5f, .friction = 0.3f},
        {.stiffness = 1.0f, .bend = 0.0f, .anchor = 0.0f, .damping = 0.1f, .drag = 3.0f, .friction = 0.1f},
        {.stiffness = 1.0f, .bend = 0.7f, .anchor = 1.0f, .damping = 0.4f, .drag = 0.8f, .friction = 0.5f},
    };
    def->collides_with = RIG_LAYER(BODY) | RIG_LAYER(WORLD);
    PhysdCloth *cloth = &def->cloth;
    *cloth = looks[preset < sizeof looks / sizeof *looks ? preset : 0];
    cloth->mesh = PHYSD_EVERY_MESH;
    cloth->pin_height = 0.1f;
    cloth->inertia = 0.6f;
    cloth->gravity = 9.8f;
    cloth->radius = 0.01f;
    cloth->iterations = 4;
    cloth->max_particles = 600;
}

static void cloth_start(const RigStep *step, void *block) {
    const Cloth *cloth = step->part->data;
    ClothState *state = block;
    state->frame = step->frames[step->part->bones[0]];
    for (uint32_t i = 0; i < cloth->count; i++) {
        state->points[i].position = frame_apply(state->frame, cloth->rest[i]);
    }
}

static void cloth_kick(const RigPart *part, void *block, uint32_t bone, Vec3 velocity) {
    (void)bone;
    const Cloth *cloth = part->data;
    ClothState *state = block;
    for (uint32_t i = cloth->pinned; i < cloth->count; i++) {
        state->points[i].velocity = vec3_add(state->points[i].velocity, velocity);
    }
}

const RigKind cloth_kind = {.preset = cloth_preset,
                            .build = cloth_build,
                            .start = cloth_start,
                            .step = cloth_step,
                            .kick = cloth_kick};

void cloth_deform(const MeshReading *reading) {
    const Cloth *cloth = reading->data;
    const ClothState *state = reading->state;
    const RigView *view = reading->view;
    Quat now = quat_mul(view->pose.rotation, view->frames[cloth->mesh.whole.patches[0].bone].rotation);
    for (uint32_t i = 0; i < reading->count; i++) {
        uint32_t particle = cloth->particles[reading->first + i];
        if (particle >= cloth->pinned && particle < cloth->count) {
            Vec3 moved = vec3_sub(frame_unapply(state->frame, state->points[particle].position),
                                  cloth->rest[particle]);
            reading->vertices[i] =
                point_offset(reading->vertices[i], quat_rotate(now, vec3_scale(moved, reading->weight)));
        }
    }
}

PhysdClothState physd_cloth_state(const PhysdWorld *world, PhysdBodyId id, uint32_t part) {
    RigView view = rig_view(world, id.index);
    const Cloth *cloth = view.model->parts[part].data;
    float weight = 0.0f;
    const ClothState *state = rig_view_part(&view, part, &weight);
    PhysdClothState result = {.particles = cloth->count, .pinned = cloth->pinned};
    for (uint32_t i = 0; state != NULL && i < cloth->edges.count * BATCH_LANES; i++) {
        const ClothBatch *batch = &cloth->edges.items[i / BATCH_LANES];
        uint32_t from = batch->particles[0][i % BATCH_LANES], to = batch->particles[1][i % BATCH_LANES];
        if (from < cloth->count) {
            float length = vec3_length(vec3_sub(state->points[to].position, state->points[from].position));
            result.stretch = float_max(result.stretch, length * batch->rest[i % BATCH_LANES] - 1.0f);
        }
    }
    return result;
}
