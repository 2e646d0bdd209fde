// The parts of a rig that deform its meshes: cloth and flesh.
#ifndef PHYSD_RIG_MESH_H
#define PHYSD_RIG_MESH_H

#include "physd/base.h"

typedef struct PhysdCloth {
    float stiffness;
} PhysdCloth;

typedef struct PhysdFlesh {
    float softness;
} PhysdFlesh;

#endif
