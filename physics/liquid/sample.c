// What liquid is at a point. No body can hold one yet.
#include "physics/liquid/sample.h"

bool liquids_near(const PhysdWorld *world, Bounds bounds) {
    return liquids_stamp(world, bounds) != 0;
}

bool liquid_at(const PhysdWorld *world, Point point, LiquidSample *sample) {
    (void)world, (void)point, (void)sample;
    return false;
}

uint64_t liquids_stamp(const PhysdWorld *world, Bounds bounds) {
    (void)world, (void)bounds;
    return 0;
}
