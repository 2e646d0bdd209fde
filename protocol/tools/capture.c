// scene_capture.
#include "protocol/host/host_state.h"
#include "protocol/host/image.h"
#include "protocol/picture/render.h"
#include "protocol/picture/sitting.h"
#include "protocol/picture/unifont.h"
#include "protocol/tools/tools.h"

enum {
    MIN_SIDE = 16,
    MAX_SIDE = 4096,
    MAX_PIXELS = 2048 * 2048, // which take 300 MB while they are drawn
    MAX_FIGURES = 500000,
    MAX_TRIANGLES = 2000000,
    MAX_STROKES = 500000,
    MAX_INLINE_BYTES = 7 << 20, // in base64 this stays under the 10 MiB at which MCP's clients hang up
};

typedef struct CaptureArguments {
    Target target;
    uint32_t width, height;
    bool shadows, grid;
    const char *path;
    Subject subject;
    CameraSpec camera;
} CaptureArguments;

static const Field argument_fields[] = {
    WORLD_FIELD,
    {"width", &type_u32, "In pixels", AT(CaptureArguments, width), .initial = 800, .min = MIN_SIDE,
     .max = MAX_SIDE},
    {"height", &type_u32, "In pixels", AT(CaptureArguments, height), .initial = 600, .min = MIN_SIDE,
     .max = MAX_SIDE},
    {"camera", &camera_type, "Any of focus (a glob), direction, position, target, fov",
     AT(CaptureArguments, camera)},
    {"subject", &subject_type, AT(CaptureArguments, subject), .flags = FIELD_INLINE},
    {"shadows", &type_bool, "Cast them", AT(CaptureArguments, shadows), .initial = 1},
    {"grid", &type_bool, "Rule the ground", AT(CaptureArguments, grid), .initial = 1},
    {"path", &type_string, "Write this .png file instead of returning it", AT(CaptureArguments, path)},
    {0},
};

static void capture_defaults(void *record) {
    record_init(&camera_type, &((CaptureArguments *)record)->camera);
}

static bool capture_finish(Reader *reader, void *record) {
    const CaptureArguments *arguments = record;
    if (arguments->path && !files_named_as(arguments->path, ".png")) {
        return fault_set(reader->fault, FAULT_INVALID, "path", "must end in .png, got \"%.200s\"",
                         arguments->path);
    }
    return arguments->width * arguments->height <= MAX_PIXELS ||
           fault_set(reader->fault, FAULT_LIMIT, "width", "%u by %u passes the limit of %d pixels",
                     arguments->width, arguments->height, MAX_PIXELS);
}

static const Field camera_fields[] = {
    {"position", &type_point, .unit = "m"},
    {"target", &type_point, .unit = "m"},
    {"fov", &type_double, .unit = "rad"},
    {0},
};

static const Field label_fields[] = {
    {"name", &type_string, .about = "In full"},
    {"x", &type_u32, .about = "A pixel of the body, from the left"},
    {"y", &type_u32, .about = "And from the top"},
    {0},
};

static const Field result_fields[] = {
    {IMAGE_KEY, &type_string, "In base64; under MCP it is image content instead", .flags = FIELD_OPTIONAL},
    {"path", &type_string, "As given", .flags = FIELD_OPTIONAL},
    {"width", &type_u32, .about = "In pixels"},
    {"height", &type_u32, .about = "In pixels"},
    {"bytes", &type_u64, .about = "Of the PNG"},
    {"camera", OBJECT_OF(camera_fields), .about = "Give it again for the same view"},
    {"grid_spacing", &type_double, "Between the grid's lines", "m", .flags = FIELD_OPTIONAL},
    {"bodies", &type_u32, .about = "How many were drawn, in view or not"},
    {"bodies_cut", &type_u32, "Left out for the limit, if any", .flags = FIELD_OPTIONAL},
    {"simplified", &type_u32, "Pieces drawn coarser than they are, if any", .flags = FIELD_OPTIONAL},
    {"labels", LIST_OF(OBJECT_OF(label_fields)), "With names: those that found room",
     .flags = FIELD_OPTIONAL},
    {"warnings", LIST_OF(&type_string), "On what could not be drawn, if any", .flags = FIELD_OPTIONAL},
    SITTING_RESULT,
    {0},
};

static void write_counts(JsonWriter *json, const Drawing *drawing) {
    uint32_t drawn = COUNT_OF(drawing->figures, Figure), simplified = 0;
    json_uint(json, "bodies", drawn);
    if (drawing->next.generation) {
        json_uint(json, "bodies_cut", bodies_count_matches(drawing->physics, drawing->spec.match) - drawn);
    }
    FOR_EACH_ITEM(drawing->pieces, const Piece, piece) {
        simplified += piece->simplified;
    }
    if (simplified > 0) {
        json_uint(json, "simplified", simplified);
    }
}

static void write_labels(JsonWriter *json, const Buffer *labels) {
    json_begin_array(json, "labels");
    FOR_EACH_ITEM(*labels, const Label, label) {
        json_begin_object(json, NULL);
        json_string(json, "name", label->name);
        json_int(json, "x", label->x);
        json_int(json, "y", label->y);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_result(Job *job, const Camera *camera, const Rendering *rendering) {
    const CaptureArguments *arguments = job->arguments;
    Sitting *sitting = job->state;
    JsonWriter *json = &(JsonWriter){.buffer = &sitting->members};
    if (arguments->path) {
        json_string(json, "path", arguments->path);
    } else {
        json_base64(json, IMAGE_KEY, rendering->png.data, rendering->png.size);
    }
    json_uint(json, "width", arguments->width);
    json_uint(json, "height", arguments->height);
    json_uint(json, "bytes", rendering->png.size);
    json_begin_object(json, "camera");
    json_point(json, "position", camera->eye);
    json_point(json, "target", xyz_along(camera->eye, camera->axes.z, camera->distance));
    json_double(json, "fov", arguments->camera.fov);
    json_end_object(json);
    if (arguments->grid) {
        json_double(json, "grid_spacing", rendering->grid);
    }
    write_counts(json, &sitting->drawing);
    if (arguments->subject.shows[OVERLAY_NAMES]) {
        write_labels(json, &rendering->labels);
    }
    if (rendering->lacks_font) {
        json_begin_array(json, "warnings");
        json_string(json, NULL,
                    "names that are not ASCII show as boxes: install GNU Unifont as " UNIFONT_PATH
                    ", or name its .hex file in $" UNIFONT_VARIABLE);
        json_end_array(json);
    }
    sitting_write(json, sitting);
}

static bool deliver(Job *job, const Buffer *png) {
    const char *path = ((const CaptureArguments *)job->arguments)->path;
    if (path) {
        return files_replace(&job->host->files, path, png->data, png->size, job->fault) ||
               fault_in_key(job->fault, "path");
    }
    return png->size <= MAX_INLINE_BYTES ||
           fault_set(job->fault, FAULT_LIMIT, "path",
                     "the picture takes %zu bytes, and the limit for one without a path is %d", png->size,
                     MAX_INLINE_BYTES);
}

static bool capture_work(Job *job) {
    const CaptureArguments *arguments = job->arguments;
    Drawing *drawing = &((Sitting *)job->state)->drawing;
    DrawingSpec limits = {
        .max_figures = MAX_FIGURES, .max_triangles = MAX_TRIANGLES, .max_strokes = MAX_STROKES};
    RenderSpec spec = {.width = arguments->width,
                       .height = arguments->height,
                       .shadows = arguments->shadows,
                       .grid = arguments->grid};
    Rendering rendering = {0};
    bool done = sitting_draw(job, &arguments->subject, limits) &&
                camera_place(&spec.camera, &arguments->camera, drawing, (double)spec.width / spec.height,
                             job->fault) &&
                render_drawing(drawing, &spec, &rendering, job->fault) && deliver(job, &rendering.png);
    if (done) {
        write_result(job, &spec.camera, &rendering);
    }
    buffer_free(&rendering.png);
    buffer_free(&rendering.labels);
    return done;
}

static CallStatus capture_run(Job *job) {
    const CaptureArguments *arguments = job->arguments;
    if (arguments->path && job->caller->read_only) {
        fault_set(job->fault, FAULT_FORBIDDEN, "path", "writes a file, and this client may only read");
        return CALL_FAILED;
    }
    if (arguments->path && job->batched) {
        fault_set(job->fault, FAULT_INVALID, "path", "cannot be in a batch, which could not undo the file");
        return CALL_FAILED;
    }
    return sitting_run(job, &arguments->subject, capture_work);
}

const Tool scene_capture_tool = {
    .name = "scene_capture",
    .about = "See the world: a PNG of its colliders. Blue is static, orange dynamic, green kinematic, "
             "yellow soft, magenta a trigger. By default it frames what can move.",
    .details =
        "It shows the world as it was when the call began, and holds up no other client. A picture has at "
        "most 4,194,304 pixels.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(CaptureArguments, argument_fields), .defaults = capture_defaults,
                               .finish = capture_finish},
    .result = result_fields,
    .example = "{\"width\":160,\"height\":120,\"show\":[\"names\",\"contacts\"]}",
    .run = capture_run,
};
