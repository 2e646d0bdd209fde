// Movers: lasting forces on a body, and drives that hold its velocity or bring it to a pose.
#ifndef PHYSD_MOVER_H
#define PHYSD_MOVER_H

#include "physd/base.h"

#define PHYSD_MAX_MOVERS 16            // on one body
#define PHYSD_MAX_RESPONSIVENESS 200.0 // 1/s

typedef enum PhysdMoverType {
    PHYSD_MOVER_FORCE,
    PHYSD_MOVER_TORQUE,
    PHYSD_MOVER_VELOCITY,
    PHYSD_MOVER_ANGULAR_VELOCITY,
    PHYSD_MOVER_ALIGN_POSITION,
    PHYSD_MOVER_ALIGN_ORIENTATION,
    PHYSD_MOVER_TYPE_COUNT,
} PhysdMoverType;

// For the angular types, read rad for m and N m for N.
typedef struct PhysdMover {
    PhysdMoverType type;
    PhysdVec3 vector;     // the force, torque, velocity or angular velocity
    bool local;           // it, and `axes`, turn with the body
    bool at_point;        // a force acts at `point` rather than at the centre of mass
    PhysdVec3 point;      // local to the body
    PhysdPoint position;  // where to bring the body's origin
    PhysdQuat rotation;   // and its rotation
    PhysdVec3 axis;       // unless zero, only this local direction is aligned, and the body may spin about it
    bool axes[3];         // along which a velocity, angular velocity or position is held
    float max_force;      // N, or PHYSD_UNSET
    float max_speed;      // m/s on the way to a pose, or PHYSD_UNSET
    float responsiveness; // 1/s: what is left of the way shrinks as exp(-responsiveness t)
} PhysdMover;

PhysdMover physd_mover_default(PhysdMoverType type);

// Whether physd_body_set_movers would accept these.
bool physd_movers_check(const PhysdMover *movers, uint32_t count, PhysdError *error);

// Replaces a body's movers, and wakes it if they change. They act while it is dynamic and enabled.
bool physd_body_set_movers(PhysdWorld *world, PhysdBodyId id, const PhysdMover *movers, uint32_t count,
                           PhysdError *error);

// Returns how many there are.
uint32_t physd_body_movers(const PhysdWorld *world, PhysdBodyId id, PhysdMover movers[PHYSD_MAX_MOVERS]);

#endif
