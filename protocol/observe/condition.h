// Conditions on a world, the same in sim_step's `until` and a scene's `expect`.
#ifndef PROTOCOL_OBSERVE_CONDITION_H
#define PROTOCOL_OBSERVE_CONDITION_H

#include "protocol/host/host.h"
#include "protocol/observe/measure.h"
#include "protocol/world/event_log.h"

typedef enum ConditionKind {
    CONDITION_NONE, // not given: it never holds
    CONDITION_MEASURE,
    CONDITION_TOUCH,
    CONDITION_ASLEEP,
    CONDITION_EVENT,
    CONDITION_ANY,
    CONDITION_ALL,
    CONDITION_NONE_OF,
} ConditionKind;

typedef struct Condition {
    Given given;
    ConditionKind kind;
    double below, above;
    List touch; // of two names
    const char *asleep;
    PhysdEventType event;
    List any, all, none; // of Condition
    Measure measure;
} Condition;

extern const Type condition_type;

// Refuses a name or glob that matches no body.
bool condition_check_names(const Condition *condition, const PhysdWorld *physics, Fault *fault);

// After a tick. `since` is where the world's event log ended before that tick and the edits that led up to
// it.
bool condition_holds(const Condition *condition, const World *world, const EventMark *since);

// For reports: what is asked and how things stand, such as `speed of "ball" below 1 (it is 3.2)`.
void condition_explain(Buffer *text, const Condition *condition, const World *world);

typedef enum ExpectKind { EXPECT_BY_TICK, EXPECT_AT_TICK, EXPECT_THROUGH_TICK } ExpectKind;

typedef struct Expectation {
    Given given;
    const char *name; // may be NULL
    uint64_t by_tick, at_tick, through_tick;
    ExpectKind kind;
    uint64_t tick; // whichever of the three was given: the verdict is in by then
    Condition condition;
} Expectation;

extern const Type expectation_type;

typedef enum Verdict { VERDICT_OPEN, VERDICT_HELD, VERDICT_FAILED } Verdict;

// Ask after each tick, for as long as the verdict is open.
Verdict expectation_judge(const Expectation *expectation, const World *world, const EventMark *since);

#endif
