// Reading and evaluating conditions and expectations.
#include "protocol/observe/condition.h"

#include "protocol/base/names.h"
#include "protocol/world/world.h"

#include <math.h>
#include <string.h>

enum { MAX_PARTS = 256 }; // of one any, all or none

static const Type parts_type = {LIST(&condition_type)};

static const Field condition_fields[] = {
    {"below", &type_double, "Holds while the measure is below this", AT(Condition, below),
     .flags = FIELD_OPTIONAL},
    {"above", &type_double, "Holds while the measure is above this", AT(Condition, above),
     .flags = FIELD_OPTIONAL},
    {"touch", LIST_OF(&type_name), "These two bodies touch, or one enters the other's trigger",
     AT(Condition, touch), .min = 2, .max = 2},
    {"asleep", &type_name, "Every dynamic body that matches this name or glob is asleep",
     AT(Condition, asleep)},
    {"event", &event_name_type, "The tick raised an event of this type; `body` narrows it to one body",
     AT(Condition, event)},
    {"any", &parts_type, "One of these holds", AT(Condition, any), .min = 1, .max = MAX_PARTS},
    {"all", &parts_type, "All of these hold on the same tick", AT(Condition, all), .min = 1,
     .max = MAX_PARTS},
    {"none", &parts_type, "None of these holds", AT(Condition, none), .min = 1, .max = MAX_PARTS},
    {"measure", &measure_type, AT(Condition, measure), .flags = FIELD_INLINE},
    {0},
};

static bool finish_condition(Reader *reader, void *record) {
    Condition *condition = record;
    const Measure *measure = &condition->measure;
    bool event = is_given(condition, &condition->event);
    bool below = is_given(condition, &condition->below);
    bool above = is_given(condition, &condition->above);
    const bool forms[] = {
        [CONDITION_MEASURE] =
            below || above || measure->field.type || measure->distance.count || (measure->body && !event),
        [CONDITION_TOUCH] = condition->touch.count > 0,
        [CONDITION_ASLEEP] = condition->asleep != NULL,
        [CONDITION_EVENT] = event,
        [CONDITION_ANY] = condition->any.count > 0,
        [CONDITION_ALL] = condition->all.count > 0,
        [CONDITION_NONE_OF] = condition->none.count > 0,
    };
    int count = 0;
    for (ConditionKind kind = CONDITION_MEASURE; kind <= CONDITION_NONE_OF; kind++) {
        count += forms[kind];
        condition->kind = forms[kind] ? kind : condition->kind;
    }
    if (count != 1) {
        return fault_set(
            reader->fault, FAULT_INVALID, NULL,
            "must have exactly one of: body and field (or distance) with below or above, touch, asleep, "
            "event, any, all, none");
    }
    condition->below = below ? condition->below : INFINITY;
    condition->above = above ? condition->above : -INFINITY;
    if (condition->above >= condition->below) {
        return fault_set(reader->fault, FAULT_INVALID, "above",
                         "must be less than `below`; for either side, use `any`");
    }
    return condition->kind != CONDITION_MEASURE ||
           (measure_check(measure, reader->fault) &&
            (below || above || fault_set(reader->fault, FAULT_INVALID, NULL, "needs `below` or `above`")));
}

const Type condition_type = {
    RECORD(Condition, condition_fields),
    .finish = finish_condition,
    .topic = "condition",
    .about =
        "A test of the world, made after each tick. It takes one form: a measure (`body` and `field`, or "
        "`distance`) with `below`, `above` or both; `touch`; `asleep`; `event`; or `any`, `all` or `none` of "
        "other conditions. A measure of a body that does not exist is neither below nor above anything.",
    .example = "{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":600,\"until\":{\"any\":[{\"touch\":["
               "\"crate\",\"ground\"]},"
               "{\"body\":\"crate\",\"field\":\"position.y\",\"below\":-5}]}}}",
};

static List parts_of(const Condition *condition, const char **key) {
    *key = condition->any.count ? "any" : condition->all.count ? "all" : "none";
    return condition->any.count ? condition->any : condition->all.count ? condition->all : condition->none;
}

static bool is_dynamic_match(const PhysdWorld *physics, PhysdBodyId id, const char *glob) {
    if (!name_matches(glob, physd_body_name(physics, id))) {
        return false;
    }
    PhysdBodyDef def = physd_body_get(physics, id);
    return def.type == PHYSD_DYNAMIC && def.enabled;
}

static bool any_dynamic_match(const PhysdWorld *physics, const char *glob) {
    FOR_EACH_BODY(physics, id) {
        if (is_dynamic_match(physics, id, glob)) {
            return true;
        }
    }
    return false;
}

bool condition_check_names(const Condition *condition, const PhysdWorld *physics, Fault *fault) {
    const char *key;
    List parts = parts_of(condition, &key);
    for (uint32_t i = 0; i < parts.count; i++) {
        if (!condition_check_names((const Condition *)parts.items + i, physics, fault)) {
            return fault_in_item(fault, key, i);
        }
    }
    PhysdBodyId id;
    if (condition->asleep && !name_is_glob(condition->asleep)) {
        return body_need(physics, condition->asleep, "asleep", &id, fault);
    }
    if (condition->asleep && !any_dynamic_match(physics, condition->asleep)) {
        return fault_set(fault, FAULT_NOT_FOUND, "asleep", "no dynamic body matches \"%s\"",
                         condition->asleep);
    }
    return measure_check_names(&condition->measure, physics, fault) &&
           bodies_need(physics, condition->touch, "touch", NULL, fault);
}

static bool are_asleep(const PhysdWorld *physics, const char *glob) {
    if (!name_is_glob(glob)) {
        PhysdBodyId id = physd_body_find(physics, glob);
        return id.generation && physd_body_get(physics, id).sleeping;
    }
    for (uint32_t i = physd_world_awake_count(physics); i-- > 0;) {
        if (is_dynamic_match(physics, physd_world_awake_body(physics, i), glob)) {
            return false;
        }
    }
    return any_dynamic_match(physics, glob);
}

static bool concerns(const PhysdEvent *event, const char *body) {
    return !body || strcmp(event->a, body) == 0 || (event->b && strcmp(event->b, body) == 0);
}

// Either body may be NULL, for any.
static bool was_raised(const World *world, const EventMark *since, PhysdEventType type, const char *a,
                       const char *b) {
    const EventLog *log = &world->events;
    bool some = log->end.counts[type] > since->counts[type];
    for (uint64_t serial = event_log_from(log, since->serial); some && a && serial < log->end.serial;
         serial++) {
        PhysdEvent event = event_log_get(log, serial);
        if (event.type == type && concerns(&event, a) && concerns(&event, b)) {
            return true;
        }
    }
    return some && !a;
}

static bool are_touching(const World *world, const EventMark *since, const char *const names[2]) {
    PhysdBodyId a = physd_body_find(world->physics, names[0]);
    PhysdBodyId b = physd_body_find(world->physics, names[1]);
    return (a.generation && b.generation && physd_bodies_touch(world->physics, a, b)) ||
           was_raised(world, since, PHYSD_EVENT_TOUCH_BEGIN, names[0], names[1]) ||
           was_raised(world, since, PHYSD_EVENT_TRIGGER_ENTER, names[0], names[1]);
}

static bool some_part_is(bool wanted, List parts, const World *world, const EventMark *since) {
    for (uint32_t i = 0; i < parts.count; i++) {
        if (condition_holds((const Condition *)parts.items + i, world, since) == wanted) {
            return true;
        }
    }
    return false;
}

bool condition_holds(const Condition *condition, const World *world, const EventMark *since) {
    switch (condition->kind) {
    case CONDITION_MEASURE: {
        double value = measure_read(&condition->measure, world->physics);
        return value > condition->above && value < condition->below;
    }
    case CONDITION_TOUCH:
        return are_touching(world, since, condition->touch.items);
    case CONDITION_ASLEEP:
        return are_asleep(world->physics, condition->asleep);
    case CONDITION_EVENT:
        return was_raised(world, since, condition->event, condition->measure.body, NULL);
    case CONDITION_ANY:
        return some_part_is(true, condition->any, world, since);
    case CONDITION_ALL:
        return !some_part_is(false, condition->all, world, since);
    case CONDITION_NONE_OF:
        return !some_part_is(true, condition->none, world, since);
    default:
        return false;
    }
}

static void explain_measure(Buffer *text, const Condition *condition, const World *world) {
    const Measure *measure = &condition->measure;
    if (measure->body) {
        buffer_printf(text, "%s of \"%s\"", measure->field.path, measure->body);
    } else {
        buffer_append_text(text, "the distance");
    }
    if (isfinite(condition->above)) {
        buffer_printf(text, " above %g", condition->above);
    }
    if (isfinite(condition->below)) {
        buffer_printf(text, " below %g", condition->below);
    }
    double value = measure_read(measure, world->physics);
    buffer_printf(text, isnan(value) ? " (no such body)" : " (it is %g)", value);
}

void condition_explain(Buffer *text, const Condition *condition, const World *world) {
    const char *key;
    List parts = parts_of(condition, &key);
    const char *const *pair = condition->touch.items;
    if (parts.count > 0) {
        buffer_printf(text, "%s of [", key);
        for (uint32_t i = 0; i < parts.count; i++) {
            condition_explain(text, (const Condition *)parts.items + i, world);
            buffer_append_text(text, i + 1 < parts.count ? "; " : "]");
        }
    } else if (condition->kind == CONDITION_TOUCH) {
        buffer_printf(text, "\"%s\" touching \"%s\"", pair[0], pair[1]);
    } else if (condition->kind == CONDITION_ASLEEP) {
        buffer_printf(text, "\"%s\" asleep", condition->asleep);
    } else if (condition->kind == CONDITION_EVENT) {
        buffer_printf(text, "a %s event of %s", physd_event_name(condition->event),
                      condition->measure.body ? condition->measure.body : "any body");
    } else {
        explain_measure(text, condition, world);
    }
}

#define DEADLINE(member) AT(Expectation, member), .flags = FIELD_OPTIONAL, .min = 1, .max = UINT32_MAX

static const Field expectation_fields[] = {
    {"name", &type_name, "For reports", AT(Expectation, name)},
    {"by_tick", &type_u64, "The condition holds after some tick up to this one", DEADLINE(by_tick)},
    {"at_tick", &type_u64, "It holds after this very tick", DEADLINE(at_tick)},
    {"through_tick", &type_u64, "It holds after every tick up to this one", DEADLINE(through_tick)},
    {"condition", &condition_type, AT(Expectation, condition), .flags = FIELD_INLINE | FIELD_REQUIRED},
    {0},
};

static bool finish_expectation(Reader *reader, void *record) {
    Expectation *expectation = record;
    expectation->tick = expectation->by_tick + expectation->at_tick + expectation->through_tick;
    expectation->kind = expectation->by_tick   ? EXPECT_BY_TICK
                        : expectation->at_tick ? EXPECT_AT_TICK
                                               : EXPECT_THROUGH_TICK;
    return !!expectation->by_tick + !!expectation->at_tick + !!expectation->through_tick == 1 ||
           fault_set(reader->fault, FAULT_INVALID, NULL,
                     "must have exactly one of by_tick, at_tick and through_tick");
}

const Type expectation_type = {
    RECORD(Expectation, expectation_fields),
    .finish = finish_expectation,
    .topic = "expectation",
    .about = "A condition with a deadline, in a scene's `expect`.",
    .example = "{\"tool\":\"scene_load\",\"arguments\":{\"scene\":{\"bodies\":[{\"name\":\"ball\",\"shape\":"
               "\"sphere\",\"radius\":0.5}],"
               "\"expect\":[{\"name\":\"it "
               "falls\",\"at_tick\":60,\"body\":\"ball\",\"field\":\"position.y\",\"below\":-4.9}]}}}",
};

Verdict expectation_judge(const Expectation *expectation, const World *world, const EventMark *since) {
    uint64_t tick = physd_world_tick(world->physics);
    if (expectation->kind == EXPECT_AT_TICK && tick != expectation->tick) {
        return tick < expectation->tick ? VERDICT_OPEN : VERDICT_FAILED;
    }
    bool holds = condition_holds(&expectation->condition, world, since);
    bool decided = tick >= expectation->tick || holds == (expectation->kind == EXPECT_BY_TICK);
    return !decided ? VERDICT_OPEN : holds ? VERDICT_HELD : VERDICT_FAILED;
}
