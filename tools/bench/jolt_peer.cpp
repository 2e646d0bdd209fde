// The benchmark scenes on Jolt Physics, at its default settings and on one thread.
// Usage: jolt_peer TICKS SCENE...; it prints what `physd bench --json` does.
#include "tools/bench/jolt_peer.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/RegisterTypes.h>

#include <cstdio>

using namespace JPH;

static Ref<Shape> hull_create() {
    PhysdVec3 points[BENCH_HULL_POINTS];
    bench_hull_points(points);
    Array<Vec3> converted;
    for (PhysdVec3 point : points) {
        converted.emplace_back(point.x, point.y, point.z);
    }
    return ConvexHullShapeSettings(converted, cDefaultConvexRadius).Create().Get();
}

static Ref<Shape> ground_create(BenchShapeId id) {
    std::vector<PhysdVec3> points(BENCH_GROUND_VERTICES);
    std::vector<uint32_t> corners(3 * BENCH_GROUND_TRIANGLES);
    bench_ground(id, points.data(), corners.data());
    VertexList vertices;
    for (PhysdVec3 point : points) {
        vertices.emplace_back(point.x, point.y, point.z);
    }
    IndexedTriangleList triangles;
    for (size_t i = 0; i < corners.size(); i += 3) {
        triangles.emplace_back(corners[i], corners[i + 1], corners[i + 2], 0);
    }
    return MeshShapeSettings(vertices, triangles).Create().Get();
}

static Ref<Shape> shape_create(BenchShapeId id) {
    const PhysdShape &shape = bench_shapes[id];
    switch (shape.kind) {
    case PHYSD_BOX:
        return new BoxShape(0.5f * Vec3(shape.size.x, shape.size.y, shape.size.z));
    case PHYSD_SPHERE:
        return new SphereShape(shape.radius);
    case PHYSD_CAPSULE:
        return new CapsuleShape(0.5f * shape.height - shape.radius, shape.radius);
    case PHYSD_HULL:
        return hull_create();
    default:
        return ground_create(id);
    }
}

// Jolt's capacities are fixed in advance. These are snug, so that its memory is not overstated; a tick that
// runs out of them fails the run.
static void system_init(BenchWorld &world, BenchScene scene) {
    for (Layer layer : {FIXED, MOVING}) {
        world.layers.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer));
        world.layer_pairs.EnableCollision(layer, MOVING);
    }
    world.layer_filter = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(world.layers, LAYER_COUNT,
                                                                              world.layer_pairs, LAYER_COUNT);
    uint32_t count = bench_body_count(scene), moving = 0;
    for (uint32_t i = 0; i < count; i++) {
        moving += bench_body(scene, i).dynamic;
    }
    uint32_t actors = bench_kinds[scene.kind].actors ? scene.size : 0;
    bool piled = scene.kind == BENCH_HEAP || scene.kind == BENCH_MIXED;
    uint32_t pairs = 1024 + actors + moving * (piled ? 12 : scene.kind == BENCH_PYRAMID ? 4 : 1);
    world.system.Init(count + actors, 0, pairs, pairs, world.layers, *world.layer_filter, world.layer_pairs);
}

static BodyCreationSettings body_settings(BenchScene scene, const BenchBody &body, const Shape *shape) {
    Quat rotation(body.rotation.x, body.rotation.y, body.rotation.z, body.rotation.w);
    BodyCreationSettings settings(shape, to_jolt(body.position), rotation,
                                  body.dynamic ? EMotionType::Dynamic : EMotionType::Static,
                                  body.dynamic ? MOVING : FIXED);
    settings.mFriction = BENCH_FRICTION;
    settings.mLinearDamping = settings.mAngularDamping = 0.0f;
    settings.mAllowSleeping = bench_kinds[scene.kind].sleep;
    settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    settings.mMassPropertiesOverride.mMass = BENCH_MASS;
    return settings;
}

static void chains_join(BenchWorld &world) {
    Ref<GroupFilterTable> neighbours = new GroupFilterTable(BENCH_CHAIN_LINKS);
    for (uint32_t link = 1; link < BENCH_CHAIN_LINKS; link++) {
        neighbours->DisableCollision(link - 1, link);
    }
    BodyInterface &bodies = world.system.GetBodyInterfaceNoLock();
    for (uint32_t i = 0; i < world.bodies.size(); i++) {
        uint32_t link = i % BENCH_CHAIN_LINKS;
        bodies.SetCollisionGroup(world.bodies[i], CollisionGroup(neighbours, i / BENCH_CHAIN_LINKS, link));
        PointConstraintSettings joint;
        joint.mPoint1 = joint.mPoint2 = to_jolt(bench_link_anchor(i));
        world.system.AddConstraint(
            bodies.CreateConstraint(&joint, link ? world.bodies[i - 1] : BodyID(), world.bodies[i]));
    }
}

static std::unique_ptr<Actors> actors_create(BenchWorld &world, BenchScene scene) {
    switch (scene.kind) {
    case BENCH_CARS:
        return cars_create(world, scene);
    case BENCH_CHARACTERS:
        return characters_create(world, scene);
    default:
        return nullptr;
    }
}

static BenchWorld *world_create(BenchScene scene, const void *) {
    BenchWorld *world = new BenchWorld;
    system_init(*world, scene);
    BodyInterface &bodies = world->system.GetBodyInterfaceNoLock();
    Ref<Shape> shapes[BENCH_SHAPE_COUNT];
    world->bodies.resize(bench_body_count(scene));
    for (uint32_t i = 0; i < world->bodies.size(); i++) {
        BenchBody body = bench_body(scene, i);
        if (shapes[body.shape] == nullptr) {
            shapes[body.shape] = shape_create(body.shape);
        }
        world->bodies[i] = bodies.CreateBody(body_settings(scene, body, shapes[body.shape]))->GetID();
    }
    std::vector<BodyID> batch = world->bodies; // which adding reorders
    BodyInterface::AddState state = bodies.AddBodiesPrepare(batch.data(), int(batch.size()));
    bodies.AddBodiesFinalize(batch.data(), int(batch.size()), state, EActivation::Activate);
    if (scene.kind == BENCH_CHAINS) {
        chains_join(*world);
    }
    world->actors = actors_create(*world, scene);
    world->system.OptimizeBroadPhase();
    return world;
}

static bool world_step(BenchWorld *world) {
    if (world->actors) {
        world->actors->direct(*world, world->tick++);
    }
    EPhysicsUpdateError error =
        world->system.Update(1.0f / BENCH_TICK_RATE, 1, &world->temporary, &world->jobs);
    if (error != EPhysicsUpdateError::None) {
        std::fputs("jolt_peer: the capacity for pairs or contacts is too small\n", stderr);
    }
    return error == EPhysicsUpdateError::None;
}

static BenchPose world_pose(const BenchWorld *world, uint32_t body) {
    RVec3 position;
    Quat rotation;
    if (body < world->bodies.size()) {
        world->system.GetBodyInterfaceNoLock().GetPositionAndRotation(world->bodies[body], position,
                                                                      rotation);
    } else {
        RMat44 transform = world->actors->transform(body - uint32_t(world->bodies.size()));
        position = transform.GetTranslation();
        rotation = transform.GetQuaternion();
    }
    return {{position.GetX(), position.GetY(), position.GetZ()},
            {rotation.GetX(), rotation.GetY(), rotation.GetZ(), rotation.GetW()}};
}

static void world_cast(const BenchWorld *world, const PhysdRay *rays, uint32_t count, double *distances) {
    const NarrowPhaseQuery &query = world->system.GetNarrowPhaseQueryNoLock();
    for (uint32_t i = 0; i < count; i++) {
        RRayCast ray(to_jolt(rays[i].origin), to_jolt(rays[i].direction) * float(rays[i].max_distance));
        RayCastResult hit;
        distances[i] = query.CastRay(ray, hit) ? hit.mFraction * rays[i].max_distance : -1.0;
    }
}

int main(int argc, char **argv) {
    if (argc < 3 || std::atoi(argv[1]) < 1) {
        std::fputs("usage: jolt_peer TICKS SCENE...\n", stderr);
        return 2;
    }
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();

    BenchEngine engine = {};
    engine.create = world_create;
    engine.destroy = [](BenchWorld *world) { delete world; };
    engine.step = world_step;
    engine.pose = world_pose;
    engine.awake_count = [](const BenchWorld *world) {
        return world->system.GetNumActiveBodies(EBodyType::RigidBody);
    };
    engine.cast = world_cast;
    BenchRequest request = {argv + 2, uint32_t(argc - 2), uint32_t(std::atoi(argv[1])), true};
    return bench_run(&engine, &request);
}
