// Pieces of scenes that the soft suites share.
#ifndef TESTS_PROTOCOL_SOFT_SCENES_H
#define TESTS_PROTOCOL_SOFT_SCENES_H

#include "tests/protocol/fixture.h"

#include <math.h>
#include <string.h>

// Faces of the unit box.
#define LEFT "{'box':{'min':[-0.5,-1,-1],'max':[-0.5,1,1]}}"
#define RIGHT "{'box':{'min':[0.5,-1,-1],'max':[0.5,1,1]}}"
#define BOTTOM "{'box':{'min':[-1,-0.5,-1],'max':[1,-0.5,1]}}"
#define TOP "{'box':{'min':[-1,0.5,-1],'max':[1,0.5,1]}}"
#define BACK "{'box':{'min':[-1,-1,-0.5],'max':[1,1,-0.5]}}"
#define FRONT "{'box':{'min':[-1,-1,0.5],'max':[1,1,0.5]}}"
#define WHOLE "{'box':{'min':[-1,-1,-1],'max':[1,1,1]}}"

#define EXPECT_WITHIN(found, wanted, tolerance)                                             \
    do {                                                                                    \
        double value = (found);                                                             \
        cr_expect_leq(fabs(value - (wanted)), tolerance, "%s is %g, not %g", #found, value, \
                      (double)(wanted));                                                    \
    } while (0)

static inline double height_of(const char *name) {
    return number(body(name), "center_of_mass.1");
}

static inline const cJSON *joint_named(const char *name) {
    return call("joint_state", "{'joint':'%s'}", name);
}

#endif
