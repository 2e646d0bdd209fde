// scene_geometry.
#include "protocol/picture/camera.h"
#include "protocol/picture/sitting.h"
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

enum { MAX_KNOWN = 100000 };

typedef struct GeometryArguments {
    Target target;
    List known;
    uint32_t max_triangles, max_lines;
    bool deforming_only;
    Page page;
    Subject subject;
} GeometryArguments;

static const Field argument_fields[] = {
    WORLD_FIELD,
    {"subject", &subject_type, AT(GeometryArguments, subject), .flags = FIELD_INLINE},
    {"known", &type_names, "The ids of shapes that the caller has, which are left out",
     AT(GeometryArguments, known), .max = MAX_KNOWN},
    {"deforming_only", &type_bool, "List only the bodies that deform, and the lines of all",
     AT(GeometryArguments, deforming_only)},
    {"max_triangles", &type_u32,
     "The page ends once its shapes have this many, and a larger shape is simplified",
     AT(GeometryArguments, max_triangles), .initial = 5000, .min = 1, .max = 250000},
    {"max_lines", &type_u32, "The most to list", AT(GeometryArguments, max_lines), .initial = 1000, .min = 1,
     .max = 100000},
    {"page", &page_type, AT(GeometryArguments, page), .flags = FIELD_INLINE},
    {0},
};

static bool geometry_finish(Reader *reader, void *record) {
    return !((const GeometryArguments *)record)->subject.shows[OVERLAY_NAMES] ||
           fault_set(reader->fault, FAULT_INVALID, "show",
                     "\"names\" is for scene_capture; here every body has its name");
}

static const Type role_type = {CHOICE(role_names)};

// clang-format off
#define PAINT_RESULT \
    {"role", &role_type, .about = "What it takes part in"}, \
    {"color", LIST_OF(&type_double), .about = "Red, green, blue and opacity, from 0 to 1"}
// clang-format on

static const Field shape_fields[] = {
    {"id", &type_hash, .about = "Of its content, so the same in every call"},
    {"vertices", LIST_OF(&type_vec3), .about = "A crease has one for each side"},
    {"normals", LIST_OF(&type_vec3), .about = "Of each vertex"},
    {"triangles", LIST_OF(LIST_OF(&type_u32)), .about = "Counter-clockwise from outside"},
    {"two_sided", &type_bool, .about = "It may be seen from behind"},
    {0},
};

static const Field piece_fields[] = {
    {"shape", &type_hash, .about = "Its id"},
    {"scale", &type_vec3, .about = "Along the shape's axes, before it is turned"},
    {"rotation", &type_quat, .about = "Local to the body"},
    {"position", &type_point, "Local to the body", .unit = "m"},
    PAINT_RESULT,
    {"simplified", &type_bool, "It is coarser than the collider, or only its box", .flags = FIELD_OPTIONAL},
    {0},
};

static const Field body_fields[] = {
    {"name", &type_string, .about = "As in streams"},
    {"position", &type_point, .unit = "m"},
    {"rotation", &type_quat, .about = "In the world"},
    {"deforms", &type_bool, .about = "Ticks change its pieces, and not only its pose"},
    {"pieces", LIST_OF(OBJECT_OF(piece_fields)), .about = "Its colliders, in order, then its parts"},
    {0},
};

static const Field line_fields[] = {
    {"body", &type_string, .about = "That it belongs to"},
    {"from", &type_point, "In the world", .unit = "m"},
    {"to", &type_point, "The same for a dot", .unit = "m"},
    PAINT_RESULT,
    {"width", &type_float, .about = "In pixels"},
    {"through", &type_float, .about = "The share of its opacity that it keeps behind a surface"},
    {0},
};

static const Field focus_fields[] = {
    {"min", &type_point, .unit = "m"}, {"max", &type_point, .unit = "m"}, {0}};

static const Field result_fields[] = {
    {"shapes", LIST_OF(OBJECT_OF(shape_fields)), .about = "Each once, but for those that are known"},
    {"bodies", LIST_OF(OBJECT_OF(body_fields)), .about = "In the world's own order"},
    {"lines", LIST_OF(OBJECT_OF(line_fields)), .about = "Of what `show` asks for"},
    {"focus", OBJECT_OF(focus_fields),
     .about = "The box that scene_capture would frame, of this page's bodies"},
    SITTING_RESULT,
    {"page", &page_result_type, .flags = FIELD_INLINE},
    {0},
};

static double thousandths(double value) {
    return round(1000 * value) / 1000 + 0.0;
}

static void write_paint(JsonWriter *json, Role role, Paint paint) {
    json_string(json, "role", role_names[role]);
    json_begin_array(json, "color");
    json_double(json, NULL, thousandths(paint.color.x));
    json_double(json, NULL, thousandths(paint.color.y));
    json_double(json, NULL, thousandths(paint.color.z));
    json_double(json, NULL, thousandths(paint.opacity));
    json_end_array(json);
}

static void write_shape(JsonWriter *json, const Mesh *mesh) {
    json_begin_object(json, NULL);
    json_hash(json, "id", mesh->id);
    json_begin_array(json, "vertices");
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        json_vec3(json, NULL, mesh->vertices[i].position);
    }
    json_end_array(json);
    json_begin_array(json, "normals");
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        PhysdVec3 normal = mesh->vertices[i].normal;
        json_vec3(json, NULL,
                  xyz_rounded((Xyz){thousandths(normal.x), thousandths(normal.y), thousandths(normal.z)}));
    }
    json_end_array(json);
    json_begin_array(json, "triangles");
    for (const uint32_t *at = mesh->indices; at < mesh->indices + 3 * (size_t)mesh->triangle_count; at += 3) {
        json_begin_array(json, NULL);
        json_uint(json, NULL, at[0]);
        json_uint(json, NULL, at[1]);
        json_uint(json, NULL, at[2]);
        json_end_array(json);
    }
    json_end_array(json);
    json_bool(json, "two_sided", mesh->two_sided);
    json_end_object(json);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(a, b);
}

static void keep_id(void *id) {
    (void)id;
}

// Meshes that were built apart may still be equal, so ids are told apart as they are written.
static bool write_shapes(Job *job, JsonWriter *json, const Drawing *drawing, List known) {
    void *seen = NULL;
    bool whole = true;
    for (uint32_t i = 0; whole && i < known.count; i++) {
        whole = tsearch(((const char *const *)known.items)[i], &seen, compare_ids) != NULL;
    }
    json_begin_array(json, "shapes");
    for (const Mesh *mesh = drawing->meshes.first; whole && mesh; mesh = mesh->next) {
        char *id = job_alloc(job, 1, sizeof "0123456789abcdef");
        if (id) {
            sprintf(id, "%016" PRIx64, mesh->id);
        }
        char *const *kept = id ? tsearch(id, &seen, compare_ids) : NULL;
        whole = kept != NULL;
        if (whole && *kept == id) {
            write_shape(json, mesh);
        }
    }
    json_end_array(json);
    tdestroy(seen, keep_id);
    return whole;
}

static void write_body(JsonWriter *json, const Drawing *drawing, const Figure *figure) {
    json_begin_object(json, NULL);
    json_string(json, "name", figure->name);
    json_point(json, "position", figure->placement.position);
    json_quat(json, "rotation", figure->placement.rotation);
    json_bool(json, "deforms", figure->deforms);
    json_begin_array(json, "pieces");
    for (uint32_t i = 0; i < figure->piece_count; i++) {
        const Piece *piece = ITEMS_OF(drawing->pieces, Piece) + figure->first_piece + i;
        json_begin_object(json, NULL);
        json_hash(json, "shape", piece->mesh->id);
        json_vec3(json, "scale", xyz_rounded(piece->scale));
        json_quat(json, "rotation", piece->placement.rotation);
        json_point(json, "position", piece->placement.position);
        write_paint(json, piece->role, piece->paint);
        if (piece->simplified) {
            json_bool(json, "simplified", true);
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_lines(JsonWriter *json, const Drawing *drawing) {
    json_begin_array(json, "lines");
    FOR_EACH_ITEM(drawing->strokes, const Stroke, stroke) {
        json_begin_object(json, NULL);
        json_string(json, "body", ITEMS_OF(drawing->figures, Figure)[stroke->figure].name);
        json_point(json, "from", stroke->from);
        json_point(json, "to", stroke->to);
        write_paint(json, stroke->role, stroke->paint);
        json_double(json, "width", thousandths(stroke->width));
        json_double(json, "through", thousandths(stroke->through));
        json_end_object(json);
    }
    json_end_array(json);
}

static bool geometry_work(Job *job) {
    const GeometryArguments *arguments = job->arguments;
    Sitting *sitting = job->state;
    const Drawing *drawing = &sitting->drawing;
    JsonWriter *json = &(JsonWriter){.buffer = &sitting->members};
    DrawingSpec spec = {.deforming_only = arguments->deforming_only,
                        .pages = true,
                        .cursor = arguments->page.cursor,
                        .max_figures = arguments->page.limit,
                        .max_triangles = arguments->max_triangles,
                        .max_strokes = arguments->max_lines};
    Extent focus;
    if (!sitting_draw(job, &arguments->subject, spec) || !drawing_focus(drawing, &focus) ||
        !write_shapes(job, json, drawing, arguments->known)) {
        return fault_no_memory(job->fault);
    }
    json_begin_array(json, "bodies");
    FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
        if (figure->deforms || !spec.deforming_only) {
            write_body(json, drawing, figure);
        }
    }
    json_end_array(json);
    write_lines(json, drawing);
    json_begin_object(json, "focus");
    json_point(json, "min", focus.min);
    json_point(json, "max", focus.max);
    json_end_object(json);
    sitting_write(json, sitting);
    page_write(json, bodies_count_matches(sitting->physics, arguments->subject.match),
               drawing->next.generation != 0, drawing->next.index);
    return true;
}

static CallStatus geometry_run(Job *job) {
    return sitting_run(job, &((const GeometryArguments *)job->arguments)->subject, geometry_work);
}

const Tool scene_geometry_tool = {
    .name = "scene_geometry",
    .about = "The triangles and lines that scene_capture draws, as data for a view of your own.",
    .details =
        "A vertex is placed by its piece's scale, rotation and position, then by its body's pose. Fetch "
        "shapes once and follow poses with a stream; only the bodies that deform need fetching again.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE,
    .arguments = &(const Type){RECORD(GeometryArguments, argument_fields), .finish = geometry_finish},
    .result = result_fields,
    .example = "{\"match\":\"domino*\",\"limit\":2}",
    .run = geometry_run,
};
