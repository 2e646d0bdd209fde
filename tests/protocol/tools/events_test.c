// Events, their log, and contacts.
#include "protocol/world/event_log.h"
#include "tests/protocol/fixture.h"

HOST_SUITE(events);

#define DROP                                       \
    GROUND ",{'name':'zone','type':'static'," CUBE \
           ",'position':[0,3,0],'trigger':true},{'name':'ball'," BALL ",'position':[0,5,0]}"

Test(events, come_in_order_and_reading_consumes_nothing) {
    load(DROP);
    const cJSON *result = call("sim_step", "{'ticks':200}");
    cr_expect_str_eq(shown(result, "event_counts"),
                     "{'trigger_exit':1,'trigger_enter':1,'touch_begin':1,'sleep':1}");
    cr_expect_str_eq(shown(call("events_read", "{}"), "events"), shown(result, "events"));
    cr_expect_str_eq(string(result, "events.0.a"), "zone");
    cr_expect_float_eq(number(result, "events.2.speed"), 9.4, 0.2);

    const cJSON *first = call("events_read", "{'limit':3}");
    const cJSON *rest = call("events_read", "{'since':%g}", number(first, "next_cursor"));
    cr_expect(number(first, "total") == 4 && length(rest, "events") == 1);
    cr_expect_eq(length(call("events_read", "{'types':['touchBegin','sleep'],'match':'gr*'}"), "events"), 1);
    call("body_remove", "{'body':'ball'}");
    cr_expect_str_eq(
        string(call("events_read", "{'since':%g}", number(rest, "next_cursor")), "events.0.type"),
        "touch_end");
}

Test(events, an_old_cursor_answers_reset) {
    load(DROP);
    double empty = number(call("events_read", "{}"), "next_cursor");
    step(200);
    cr_expect(cJSON_IsFalse(find(call("events_read", "{'since':%g}", empty), "reset")));
    double cursor = number(call("events_read", "{}"), "next_cursor");
    call("sim_restore", "{'tick':10}");
    step(190);
    const cJSON *again = call("events_read", "{'since':%g}", cursor);
    cr_expect(cJSON_IsTrue(find(again, "reset")) && length(again, "events") == 4);
}

static void add_events(EventLog *log, int count) {
    for (int i = 0; i < count; i++) {
        event_log_add(log, &(PhysdEvent){.tick = log->end.serial, .a = log->end.serial % 2 ? "odd" : "even"});
    }
}

static bool is_intact(const EventLog *log) {
    bool intact = true;
    for (uint64_t serial = event_log_from(log, 0); serial < log->end.serial; serial++) {
        PhysdEvent event = event_log_get(log, serial);
        intact &= event.tick == serial && strcmp(event.a, serial % 2 ? "odd" : "even") == 0;
    }
    return intact;
}

Test(events, the_log_is_bounded_and_can_be_taken_back_across_its_pages) {
    static const int undone[] = {0, 3, EVENT_PAGE_SIZE, 3 * EVENT_PAGE_SIZE};
    for (int i = 0; i < 4; i++) {
        EventLog log = {0};
        add_events(&log, 3 * EVENT_PAGE_SIZE - 5);
        cr_assert_eq(event_log_from(&log, 0), EVENT_PAGE_SIZE);
        EventMark mark = log.end;
        add_events(&log, undone[i]);
        event_log_truncate(&log, &mark);
        add_events(&log, 10);
        cr_assert(log.end.serial == mark.serial + 10 && is_intact(&log));
        event_log_free(&log);
    }
}

Test(events, contacts_carry_the_weight) {
    load(GROUND ",{'name':'low'," CUBE ",'position':[0,0.5,0],'mass':4,'can_sleep':false},{'name':'top'," CUBE
                ",'position':[0,1.5,0],'mass':2}");
    step(120);
    cr_expect_eq(number(call("body_contacts", "{'body':'low','limit':1}"), "total"), 2);
    const cJSON *above = call("body_contacts", "{'body':'low','other':'top'}");
    cr_expect(length(above, "contacts") == 1 && length(above, "contacts.0.points") == 4);
    cr_expect_float_eq(number(above, "contacts.0.impulse"), 2 * 9.81 / 60, 1e-3);
    cr_expect_float_eq(number(above, "contacts.0.normal.1"), -1, 1e-4);
}
