// body_list, bodyState and body_contacts.
#include "physd/observe.h"
#include "protocol/base/names.h"
#include "protocol/observe/body_view.h"
#include "protocol/soft/region.h"
#include "protocol/soft/view.h"
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct ListArguments {
    Target target;
    const char *match;
    List fields;
    Page page;
} ListArguments;

static const Field list_fields[] = {
    WORLD_FIELD,
    {"match", &type_name, "A glob on names, such as \"brick*\"", AT(ListArguments, match)},
    {"fields", LIST_OF(&body_field_type), "Fields of bodyState; default type, position and sleeping",
     AT(ListArguments, fields), .max = 64},
    {"page", &page_type, AT(ListArguments, page), .flags = FIELD_INLINE},
    {0},
};

// The cursor is a body's index, so that adding or removing others between pages skips and repeats none.
static bool list_bodies(Job *job) {
    const ListArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    const Field *usual[] = {field_find(body_view_fields, "type", NULL),
                            field_find(body_view_fields, "position", NULL),
                            field_find(body_view_fields, "sleeping", NULL)};
    List fields = is_given(arguments, &arguments->fields) ? arguments->fields
                                                          : (List){usual, sizeof usual / sizeof *usual};
    json_begin_array(job->json, "bodies");
    PhysdBodyId id = physd_body_from(physics, arguments->page.cursor);
    for (uint32_t listed = 0; id.generation; id = physd_body_from(physics, id.index + 1)) {
        if (!name_matches(arguments->match, physd_body_name(physics, id))) {
            continue;
        }
        if (listed++ == arguments->page.limit) {
            break;
        }
        BodyView view = body_view(physics, id);
        json_begin_object(job->json, NULL);
        json_string(job->json, "name", view.def.name);
        body_view_write(job->json, &view, fields);
        json_end_object(job->json);
    }
    json_end_array(job->json);
    page_write(job->json, bodies_count_matches(physics, arguments->match), id.generation != 0, id.index);
    return true;
}

const Tool body_list_tool = {
    .name = "body_list",
    .about = "List bodies by name, each with the chosen fields.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(ListArguments, list_fields)},
    .result =
        (const Field[]){
            {"bodies", LIST_OF(&type_object),
             .about = "Each with `name` and the chosen fields, as in bodyState"},
            {"page", &page_result_type, .flags = FIELD_INLINE},
            {0},
        },
    .example = "{\"match\":\"domino*\",\"fields\":[\"position\",\"speed\"],\"limit\":3}",
    .handle = list_bodies,
};

typedef struct StateArguments {
    Target target;
    const char *body;
    uint32_t limit, cursor;
    RegionChoice particles;
} StateArguments;

static const Field state_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(StateArguments, body),
    {"limit", &type_u32, "The most colliders to list", AT(StateArguments, limit),
     .initial = BODY_VIEW_COLLIDERS, .max = PHYSD_MAX_COLLIDERS},
    {"cursor", &type_u32, "The first collider to list", AT(StateArguments, cursor),
     .max = PHYSD_MAX_COLLIDERS},
    {"particles", &region_choice_type, "Soft body: list all its particles, or a region's",
     AT(StateArguments, particles)},
    {0},
};

static bool read_body(Job *job) {
    const StateArguments *arguments = job->arguments;
    PhysdBodyId id;
    if (!body_need(job->world->physics, arguments->body, "body", &id, job->fault)) {
        return false;
    }
    BodyView view = body_view(job->world->physics, id);
    if (arguments->particles.wanted && !soft_need(job->world->physics, id, "particles", job->fault)) {
        return false;
    }
    PhysdError error;
    if (arguments->particles.wanted &&
        !physd_region_check(job->world->physics, id, &arguments->particles.region, &error)) {
        return fault_set(job->fault, FAULT_INVALID, "particles", "%s", error.message);
    }
    view.source.particles = arguments->particles.wanted ? &arguments->particles.region : NULL;
    view.source.first_collider = arguments->cursor;
    view.source.collider_limit = arguments->limit;
    record_write(job->json, body_view_fields, &view, NULL);
    if (arguments->cursor + arguments->limit < view.def.collider_count) {
        json_uint(job->json, "next_cursor", arguments->cursor + arguments->limit);
    }
    return true;
}

const Tool body_state_tool = {
    .name = "bodyState",
    .about = "All that the solver holds for one body: pose, velocities, mass, inertia, bounds, sleep and "
             "colliders.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(StateArguments, state_fields)},
    .result =
        (const Field[]){
            {"view", OBJECT_OF(body_view_fields), .flags = FIELD_INLINE},
            {"next_cursor", &type_u32, "Present if `colliders` was cut", .flags = FIELD_OPTIONAL},
            {0},
        },
    .example = "{\"body\":\"crate\"}",
    .handle = read_body,
};

typedef struct ContactsArguments {
    Target target;
    const char *body, *other;
    Page page;
} ContactsArguments;

static const Field contacts_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(ContactsArguments, body),
    {"other", &type_name, "Only contacts with this body", AT(ContactsArguments, other)},
    {"page", &page_type, AT(ContactsArguments, page), .flags = FIELD_INLINE},
    {0},
};

static const Field point_fields[] = {
    {"position", &type_point, "In the world", "m", AT(PhysdContactPoint, position)},
    {"penetration", &type_float, "Negative for a gap", "m", AT(PhysdContactPoint, penetration)},
    {"impulse", &type_float, "Along the normal", "N s", AT(PhysdContactPoint, impulse)},
    {0},
};

static const Field contact_fields[] = {
    {"other", &(const Type){.label = "string", .schema = "\"type\":\"string\""},
     .about = "The body that it touches"},
    {"collider", &type_u32, "Its own, by index", AT(PhysdContact, collider)},
    {"other_collider", &type_u32, "The other's", AT(PhysdContact, other_collider)},
    {"normal", &type_vec3, "The direction in which the body is pushed", AT(PhysdContact, normal)},
    {"penetration", &type_float, "Of the deepest point", "m", AT(PhysdContact, penetration)},
    {"impulse", &type_float, "Over the whole last tick; times tick_rate, the force", "N s",
     AT(PhysdContact, impulse)},
    {"points", LIST_OF(OBJECT_OF(point_fields)), .about = "Up to four"},
    {"particles", LIST_OF(&type_u32), "Of a soft body: those that touch", .flags = FIELD_OPTIONAL},
    {"other_particles", LIST_OF(&type_u32), "Likewise of the other", .flags = FIELD_OPTIONAL},
    {0},
};

static void write_contact(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id,
                          const PhysdContact *contact) {
    json_begin_object(json, NULL);
    json_string(json, "other", physd_body_name(physics, contact->other));
    record_write(json, contact_fields, contact, NULL);
    soft_write_touching(json, "particles", physics, id, contact->other);
    soft_write_touching(json, "other_particles", physics, contact->other, id);
    json_begin_array(json, "points");
    for (uint32_t i = 0; i < contact->point_count; i++) {
        record_write_object(json, NULL, point_fields, &contact->points[i]);
    }
    json_end_array(json);
    json_end_object(json);
}

static bool read_contacts(Job *job) {
    const ContactsArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    PhysdBodyId id;
    PhysdBodyId other = {0};
    if (!body_need(physics, arguments->body, "body", &id, job->fault) ||
        (arguments->other && !body_need(physics, arguments->other, "other", &other, job->fault))) {
        return false;
    }
    uint32_t count = physd_body_contacts(physics, id, NULL, 0);
    PhysdContact *contacts = job_alloc(job, count, sizeof *contacts);
    if (!contacts) {
        return false;
    }
    physd_body_contacts(physics, id, contacts, count);
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!arguments->other || contacts[i].other.index == other.index) {
            contacts[total++] = contacts[i];
        }
    }
    uint32_t end = page_end(&arguments->page, total);
    json_begin_array(job->json, "contacts");
    for (uint32_t i = arguments->page.cursor; i < end; i++) {
        write_contact(job->json, physics, id, &contacts[i]);
    }
    json_end_array(job->json);
    page_write(job->json, total, end < total, end);
    return true;
}

const Tool body_contacts_tool = {
    .name = "body_contacts",
    .about = "What a body touched in the last tick: where, how deep and how hard.",
    .details =
        "There is an entry for each plane of contact, so compounds and meshes can give several for one pair.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(ContactsArguments, contacts_fields)},
    .result =
        (const Field[]){
            {"contacts", LIST_OF(OBJECT_OF(contact_fields)), .about = "Ordered by the other body"},
            {"page", &page_result_type, .flags = FIELD_INLINE},
            {0},
        },
    .setup = "[{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":180}}]",
    .example = "{\"body\":\"crate\"}",
    .handle = read_contacts,
};
