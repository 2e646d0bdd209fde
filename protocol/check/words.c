// Findings as sentences.
#include "physd/body.h"
#include "protocol/check/findings.h"

#include <math.h>

enum { MAX_WARNINGS = 3 };

const char *const finding_kind_names[] = {
    "millimetres",  "z_up",          "no_collider",    "falls_through",    "under_floor",     "floor_gap",
    "over_nothing", "overlap",       "joint_violated", "joint_past_limit", "default_density", "mass_ratio",
    "too_soft",     "wheels_buried", "bottomed_out",   "tunnelling",       "weak_joint",      NULL};
_Static_assert(sizeof finding_kind_names / sizeof *finding_kind_names == PHYSD_FINDING_KIND_COUNT + 1,
               "a name for each kind");

const char *const finding_severity_names[] = {"error", "warning", "note", NULL};

static void explain_passing(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding) {
    PhysdBodyDef defs[] = {physd_body_get(physics, finding->bodies[0]),
                           physd_body_get(physics, finding->bodies[1])};
    const PhysdCollider *own = &defs[0].colliders[finding->colliders[0]];
    const PhysdCollider *floor = &defs[1].colliders[finding->colliders[1]];
    bool through = finding->measure < 0;
    buffer_printf(text,
                  "\"%s\" %s through \"%s\", %.3g m %s it, and nothing else is under it: ", defs[0].name,
                  through ? "has fallen" : "will fall", defs[1].name, fabs(finding->measure),
                  through ? "above" : "below");
    if (!defs[1].enabled) {
        buffer_printf(text, "\"%s\" is disabled", defs[1].name);
    } else if (floor->trigger || own->trigger) {
        buffer_printf(text, "\"%s\" is a trigger", defs[floor->trigger].name);
    } else if (!floor->can_collide || !own->can_collide) {
        buffer_printf(text, "\"%s\" has can_collide false", defs[!floor->can_collide].name);
    } else if (!(own->group & floor->mask) || !(floor->group & own->mask)) {
        buffer_printf(text, "its group %u and mask %u do not match that one's mask %u and group %u",
                      own->group, own->mask, floor->mask, floor->group);
    } else {
        buffer_append_text(text, "they ignore each other");
    }
}

static void explain_gap(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding) {
    buffer_printf(text, "the floor has a gap of %.3g m ", finding->measure);
    const char *name = physd_body_name(physics, finding->bodies[0]);
    if (finding->bodies[0].index == finding->bodies[1].index) {
        buffer_printf(text, "between colliders %u and %u of \"%s\"", finding->colliders[0],
                      finding->colliders[1], name);
    } else {
        buffer_printf(text, "between \"%s\" and \"%s\"", name, physd_body_name(physics, finding->bodies[1]));
    }
    if (finding->member_count > 0) {
        buffer_printf(text, ", and \"%s\" is over it and fits through",
                      physd_body_name(physics, finding->members[0]));
    } else if (finding->bound < finding->measure) {
        buffer_printf(text, ", and the thinnest dynamic body is %.3g m thick", finding->bound);
    }
}

static void explain_overlap(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding) {
    PhysdBodyDef other = physd_body_get(physics, finding->bodies[1]);
    const PhysdShape *shape = &other.colliders[finding->colliders[1]].shape;
    buffer_printf(text, "\"%s\" overlaps \"%s\" by %.3g m, %s", physd_body_name(physics, finding->bodies[0]),
                  other.name, finding->measure,
                  finding->stuck ? "and joints hold it there, so they will fight the contact"
                                 : "and will be pushed out");
    if (shape->kind == PHYSD_MESH && physd_geometry_source(shape->geometry)->fit == PHYSD_FIT_HULL) {
        buffer_append_text(text, "; that mesh collides as its convex hull");
    }
    if (finding->member_count > 2) {
        buffer_printf(text, "; %u bodies are in this clump", finding->member_count);
    }
}

static void explain_masses(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding) {
    static const char *const verbs[] = {[PHYSD_LOAD_RESTS] = "rests on",
                                        [PHYSD_LOAD_LANDS] = "will land on",
                                        [PHYSD_LOAD_JOINTED] = "is jointed to"};
    buffer_printf(text, "\"%s\" (%.4g kg) %s \"%s\" (%.4g kg), a mass ratio of %.0f; past 1000, %s",
                  physd_body_name(physics, finding->bodies[0]), finding->measure, verbs[finding->loading],
                  physd_body_name(physics, finding->bodies[1]), finding->bound, finding->badness,
                  finding->loading == PHYSD_LOAD_JOINTED ? "joints under load stretch"
                                                         : "the light one may be crushed or squeezed out");
}

static void explain_joint(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding) {
    PhysdJointDef def = physd_joint_get(physics, finding->joint);
    const PhysdJointKind *kind = physd_joint_kind(def.type);
    buffer_printf(text, "the %s joint \"%s\" ", kind->name, def.name);
    if (finding->kind == PHYSD_FINDING_JOINT_APART) {
        buffer_printf(text, "is out by %.3g m and %.3g rad, and will pull its bodies into line",
                      finding->measure, finding->bound);
    } else if (finding->kind == PHYSD_FINDING_JOINT_LIMIT) {
        buffer_printf(text, "has its %s at %.4g, outside its limits of [%.4g, %.4g], and will snap to them",
                      kind->axis_names[finding->axis], finding->measure, def.axes[finding->axis].lower,
                      def.axes[finding->axis].upper);
    } else {
        buffer_printf(text, "breaks at %.4g N, and a weight of %.4g N hangs on it", finding->bound,
                      finding->measure);
    }
}

// Of the kinds that take one sentence.
static void explain_body(Buffer *text, const char *other, const PhysdFinding *finding) {
    double measure = finding->measure;
    double bound = finding->bound;
    switch (finding->kind) {
    case PHYSD_FINDING_MILLIMETRES:
        buffer_printf(text, "is %.4g m long%s, which looks like millimetres; lengths are in metres", measure,
                      finding->member_count > 0 ? ", and no dynamic body is small" : "");
        break;
    case PHYSD_FINDING_Z_UP:
        buffer_printf(text, "will fall past \"%s\", which stands on edge: the scene looks built with Z up",
                      other);
        break;
    case PHYSD_FINDING_NO_COLLIDER:
        buffer_append_text(text, measure > 0
                                     ? "is dynamic and has no collider, so it falls through everything"
                                     : "is dynamic, but has no solid collider and no mass, so no force "
                                       "moves it");
        break;
    case PHYSD_FINDING_UNDER_FLOOR:
        buffer_printf(text, "is under \"%s\", %.3g m too low, and will fall for ever", other, -measure);
        break;
    case PHYSD_FINDING_OVER_NOTHING:
        buffer_append_text(text, "has nothing under it, and will fall for ever");
        if (finding->bodies[1].generation) {
            buffer_printf(text, ": it looks like a floor for \"%s\", but its type is dynamic, the default",
                          other);
        }
        break;
    case PHYSD_FINDING_DEFAULT_DENSITY:
        buffer_printf(
            text, "has no material, so it is as light as air: %.4g kg at 1 kg/m^3, beside \"%s\" at %.4g kg",
            measure, other, bound);
        break;
    case PHYSD_FINDING_TOO_SOFT:
        buffer_printf(text, "will slump: its weight presses with %.4g Pa, and its stiffness is %.4g Pa",
                      measure, bound);
        break;
    case PHYSD_FINDING_WHEELS_BURIED:
        buffer_printf(text, "will lie on its belly: its lowest tyre ends %.3g m above its underside",
                      measure);
        break;
    case PHYSD_FINDING_BOTTOMED_OUT:
        buffer_printf(text, "will sit on its bump stops: it weighs %.4g N, and its springs bear %.4g N",
                      measure, bound);
        break;
    default:
        buffer_printf(
            text,
            "may pass through \"%s\": with ccd false it moves %.3g m in a tick, and the two are %.3g m thick",
            other, measure, bound);
    }
    if (finding->member_count > 1 && finding->kind != PHYSD_FINDING_MILLIMETRES) {
        buffer_printf(text, "; this holds for %u bodies", finding->member_count);
    }
}

void finding_explain(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding) {
    switch (finding->kind) {
    case PHYSD_FINDING_FALLS_THROUGH:
        explain_passing(text, physics, finding);
        break;
    case PHYSD_FINDING_FLOOR_GAP:
        explain_gap(text, physics, finding);
        break;
    case PHYSD_FINDING_OVERLAP:
        explain_overlap(text, physics, finding);
        break;
    case PHYSD_FINDING_MASS_RATIO:
        explain_masses(text, physics, finding);
        break;
    case PHYSD_FINDING_JOINT_APART:
    case PHYSD_FINDING_JOINT_LIMIT:
    case PHYSD_FINDING_WEAK_JOINT:
        explain_joint(text, physics, finding);
        break;
    default:
        buffer_printf(text, "\"%s\" ", physd_body_name(physics, finding->bodies[0]));
        explain_body(text, finding->bodies[1].generation ? physd_body_name(physics, finding->bodies[1]) : "",
                     finding);
    }
}

// Loading has words of its own for these two, from every body and joint rather than a sample.
static bool is_warned_of_already(const PhysdFinding *finding) {
    return finding->kind == PHYSD_FINDING_JOINT_APART ||
           (finding->kind == PHYSD_FINDING_NO_COLLIDER && finding->measure == 0);
}

void findings_write_warnings(JsonWriter *json, const PhysdWorld *physics) {
    PhysdCheck *check = physd_check_create(physics, true);
    json->buffer->failed |= !check;
    uint32_t count = 0;
    const PhysdFinding *findings = check ? physd_check_findings(check, &count) : NULL;
    bool said[PHYSD_FINDING_KIND_COUNT] = {0};
    int written = 0;
    for (uint32_t i = 0; i < count && written < MAX_WARNINGS; i++) {
        const PhysdFinding *finding = &findings[i];
        if (finding->severity != PHYSD_SEVERITY_NOTE && !said[finding->kind] &&
            !is_warned_of_already(finding)) {
            Buffer text = {0};
            finding_explain(&text, physics, finding);
            buffer_printf(&text, " (%s: scene_check has a fix)", finding_kind_names[finding->kind]);
            json_take_string(json, NULL, &text);
            said[finding->kind] = true;
            written++;
        }
    }
    physd_check_destroy(check);
}
