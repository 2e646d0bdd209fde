// The `cars` scene on Jolt's VehicleConstraint, with its wheeled controller and its ray tester.
#include "tools/bench/jolt_peer.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

#include "server/bench/cars.h"

using namespace JPH;

// In first gear this gives about the acceleration of physd's car.
constexpr float ENGINE_TORQUE = 120.0f; // N m

static VehicleConstraintSettings vehicle_settings() {
    VehicleConstraintSettings vehicle;
    vehicle.mForward = -Vec3::sAxisZ();
    for (uint32_t i = 0; i < BENCH_CAR_WHEELS; i++) {
        PhysdVec3 mount = bench_wheel_mount(i);
        WheelSettingsWV *wheel = new WheelSettingsWV;
        wheel->mPosition = Vec3(mount.x, mount.y, mount.z);
        wheel->mWheelForward = vehicle.mForward;
        wheel->mRadius = BENCH_WHEEL_RADIUS;
        wheel->mSuspensionMinLength = 0.0f;
        wheel->mSuspensionMaxLength = BENCH_WHEEL_TRAVEL;
        wheel->mSuspensionSpring =
            SpringSettings(ESpringMode::StiffnessAndDamping, BENCH_WHEEL_SPRING, BENCH_WHEEL_DAMPER);
        wheel->mMaxSteerAngle = i < 2 ? BENCH_CAR_STEER_ANGLE : 0.0f;
        vehicle.mWheels.push_back(wheel);
    }
    WheeledVehicleControllerSettings *controller = new WheeledVehicleControllerSettings;
    controller->mEngine.mMaxTorque = ENGINE_TORQUE;
    for (int axle = 0; axle < 2; axle++) {
        VehicleDifferentialSettings differential;
        differential.mLeftWheel = 2 * axle;
        differential.mRightWheel = 2 * axle + 1;
        differential.mEngineTorqueRatio = 0.5f;
        controller->mDifferentials.push_back(differential);
    }
    vehicle.mController = controller;
    return vehicle;
}

namespace {

struct Cars : Actors {
    std::vector<Ref<VehicleConstraint>> cars;

    // Jolt has no top speed, so the driver lifts off at it.
    void direct(BenchWorld &, uint32_t tick) override {
        for (uint32_t i = 0; i < cars.size(); i++) {
            bool slow = cars[i]->GetVehicleBody()->GetLinearVelocity().LengthSq() < Square(BENCH_CAR_SPEED);
            static_cast<WheeledVehicleController *>(cars[i]->GetController())
                ->SetDriverInput(slow ? 1.0f : 0.0f, bench_car_steer(i, tick), 0.0f, 0.0f);
        }
    }

    RMat44 transform(uint32_t actor) const override {
        return cars[actor]->GetVehicleBody()->GetWorldTransform();
    }
};

} // namespace

std::unique_ptr<Actors> cars_create(BenchWorld &world, BenchScene scene) {
    auto actors = std::make_unique<Cars>();
    BodyInterface &bodies = world.system.GetBodyInterfaceNoLock();
    VehicleConstraintSettings vehicle = vehicle_settings();
    Ref<VehicleCollisionTester> tester = new VehicleCollisionTesterRay(MOVING);
    BodyCreationSettings chassis(
        new BoxShape(0.5f * Vec3(bench_car_size.x, bench_car_size.y, bench_car_size.z)), RVec3::sZero(),
        Quat::sIdentity(), EMotionType::Dynamic, MOVING);
    chassis.mFriction = BENCH_FRICTION;
    chassis.mLinearDamping = chassis.mAngularDamping = 0.0f;
    chassis.mAllowSleeping = bench_kinds[scene.kind].sleep;
    chassis.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    chassis.mMassPropertiesOverride.mMass = BENCH_CAR_MASS;
    for (uint32_t i = 0; i < scene.size; i++) {
        chassis.mPosition = to_jolt(bench_actor_start(scene, i, BENCH_CAR_START_HEIGHT));
        Body *body = bodies.CreateBody(chassis);
        bodies.AddBody(body->GetID(), EActivation::Activate);
        Ref<VehicleConstraint> car = new VehicleConstraint(*body, vehicle);
        car->SetVehicleCollisionTester(tester);
        world.system.AddConstraint(car);
        world.system.AddStepListener(car);
        actors->cars.push_back(car);
    }
    return actors;
}
