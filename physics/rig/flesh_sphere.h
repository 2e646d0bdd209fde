// The shape of every flesh cage before it is fitted: an icosahedron whose faces are quartered twice.
#ifndef PHYSICS_RIG_FLESH_SPHERE_H
#define PHYSICS_RIG_FLESH_SPHERE_H

#include "physics/math/vector.h"

#define SHELL_NODES 162
#define SHELL_FACES 320
#define MIDDLE_NODE SHELL_NODES
#define CAGE_NODES (SHELL_NODES + 1)
#define NODE_NEIGHBOURS 6

typedef struct Sphere {
    Vec3 directions[SHELL_NODES];
    uint8_t faces[SHELL_FACES][3];                    // counter-clockwise from outside
    uint16_t beside[SHELL_FACES][3];                  // the face across the edge that is opposite each corner
    uint8_t neighbours[SHELL_NODES][NODE_NEIGHBOURS]; // a node that has five lists itself too
} Sphere;

void sphere_build(Sphere *sphere);

// The face that a direction passes through, searched for from `face`, and its corners' shares, which sum
// to 1.
uint32_t sphere_locate(const Sphere *sphere, Vec3 direction, uint32_t face, Vec3 *shares);

#endif
