// A link's <collision> elements as colliders, and finding the meshes that they name.
#include "tools/import/locate.h"
#include "tools/import/mesh.h"
#include "tools/import/robot.h"

#include <string.h>

#define WATER_DENSITY 1000 // kg/m^3
#define ROBOT_GROUP 0x80000000U

// `name` is PACKAGE/FILE. The package is the folder that the request gives for it; else a folder of its name;
// else, since downloads are often renamed, whatever folder above the URDF file holds FILE.
static bool find_in_package(Robot *robot, const char *name, Buffer *path) {
    const Request *request = robot->request;
    size_t length = strcspn(name, "/\\");
    const char *file = name + length + (name[length] != '\0');
    buffer_append(path, name, length);
    const char *given =
        cJSON_GetStringValue(json_member(json_member(request->options, "packages"), buffer_text(path)));
    if (given) {
        Buffer folder = {0};
        buffer_printf(&folder, "%s/", given);
        locate_file(&request->files, buffer_text(&folder), file, path); // reading it will say what is wrong
        buffer_free(&folder);
        return true;
    }
    if (locate_packaged(&request->files, request->path, name, path)) {
        return true;
    }
    robot_note(robot, CAVEAT_NO_PACKAGE, name);
    return locate_above(&request->files, request->path, file, path);
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool find_mesh(Robot *robot, const xmlNode *mesh, Buffer *path) {
    const char *name = xml_need(mesh, "filename", robot->fault);
    if (!name) {
        return false;
    }
    if (strstr(name, "$(") || strstr(name, "${")) {
        return xml_refuse(robot->fault, mesh, "names \"%.300s\"; run xacro on this file first", name);
    }
    const char *packaged = after(name, "package://") ? after(name, "package://") : after(name, "model://");
    if (packaged) {
        return find_in_package(robot, packaged, path) ||
               xml_refuse(
                   robot->fault, mesh,
                   "names \"%.300s\", which is not beside this file or above it%s; `packages` can give "
                   "the package's folder",
                   name, robot->request->files.root ? " inside the root folder" : "");
    }
    const char *local = after(name, "file://") ? after(name, "file://") : name;
    locate_file(&robot->request->files, robot->request->path, local, path);
    return !strstr(local, "://") ||
           xml_refuse(robot->fault, mesh, "must name a path, package:// or file://, got \"%.300s\"", name);
}

static bool write_mesh(Robot *robot, const Link *top, const xmlNode *collision, const xmlNode *mesh,
                       JsonWriter *json) {
    double scale[3] = {1, 1, 1};
    Buffer path = {0};
    bool valid = xml_numbers(mesh, "scale", scale, 3, robot->fault) && find_mesh(robot, mesh, &path);
    MeshOptions options = {{scale[0], scale[1], scale[2]}, UP_FOR_LINK};
    if (valid && !mesh_import(robot->request, buffer_text(&path), &options, json)) {
        Fault cause = *robot->fault;
        valid = xml_refuse(robot->fault, mesh, "%s", cause.reason);
        robot->fault->kind = cause.kind;
    }
    buffer_free(&path);
    const char *concave = xml_text(collision, "concave");
    const char *fit = concave && strcmp(concave, "yes") == 0 ? "exact" : request_text(robot->request, "fit");
    json_string(json, "shape", "mesh");
    json_string(json, "fit", !fit ? "hull" : strcmp(fit, "exact") == 0 && !top->anchored ? "decompose" : fit);
    return valid;
}

static bool read_size(const xmlNode *shape, const char *attribute, double *size, int count, Fault *fault) {
    if (!xml_need(shape, attribute, fault) || !xml_numbers(shape, attribute, size, count, fault)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        if (size[i] < 0) {
            return xml_refuse(fault, shape, "%s must not be negative, got %g", attribute, size[i]);
        }
    }
    return true;
}

// A box's extents; or a radius, a total height and the radius again.
static bool read_primitive(const xmlNode *shape, double size[3], Fault *fault) {
    if (xml_is(shape, "box")) {
        return read_size(shape, "size", size, 3, fault);
    }
    bool sphere = xml_is(shape, "sphere");
    if (!sphere && !xml_is(shape, "cylinder") && !xml_is(shape, "capsule")) {
        return xml_refuse(fault, shape,
                          "is not supported; a shape is a box, sphere, cylinder, capsule or mesh");
    }
    bool valid = read_size(shape, "radius", &size[0], 1, fault) &&
                 (sphere || read_size(shape, "length", &size[1], 1, fault));
    size[1] += xml_is(shape, "cylinder") ? 0 : 2 * size[0];
    size[2] = size[0];
    return valid;
}

// URDF's cylinders lie along Z, and physd's along Y.
static void write_primitive(const xmlNode *shape, const double size[3], Frame *frame, JsonWriter *json) {
    json_string(json, "shape", xml_name(shape));
    if (xml_is(shape, "box")) {
        json_point(json, "size", (PhysdPoint){size[0], size[1], size[2]});
        return;
    }
    json_double(json, "radius", size[0]);
    if (!xml_is(shape, "sphere")) {
        json_double(json, "height", size[1]);
        *frame = frame_compose(*frame, frame_turn((double[]){1, 0, 0}, QUARTER_TURN));
    }
}

static bool write_surface(Robot *robot, const Link *link, JsonWriter *json) {
    const xmlNode *contact = xml_child(link->element, "contact");
    double friction = request_number(robot->request, "friction", -1), restitution = 0;
    if (!xml_numbers(xml_child(contact, "lateral_friction"), "value", &friction, 1, robot->fault) ||
        !xml_numbers(xml_child(contact, "restitution"), "value", &restitution, 1, robot->fault)) {
        return false;
    }
    if (friction >= 0) {
        json_double(json, "friction", friction);
    }
    if (restitution > 0) {
        json_double(json, "restitution", restitution < 1 ? restitution : 1);
    }
    if (link->top->total_mass == 0) {
        json_double(json, "density", WATER_DENSITY);
    }
    if (robot->colliding > ROBOT_MAX_IGNORING && !request_flag(robot->request, "self_collide")) {
        json_uint(json, "group", ROBOT_GROUP);
        json_uint(json, "mask", ~ROBOT_GROUP);
    }
    return true;
}

static bool write_collider(Robot *robot, const Link *link, const xmlNode *collision, uint32_t number,
                           JsonWriter *json) {
    const xmlNode *shape = xml_child(xml_child(collision, "geometry"), NULL);
    if (!shape) {
        return xml_refuse(robot->fault, collision, "needs a <geometry> with a shape in it");
    }
    Frame frame;
    double size[3] = {0};
    bool mesh = xml_is(shape, "mesh");
    if (!xml_origin(collision, &frame, robot->fault) ||
        !(mesh || read_primitive(shape, size, robot->fault))) {
        return false;
    }
    if (!mesh && (size[0] < PHYSD_MIN_SIZE || size[1] < PHYSD_MIN_SIZE || size[2] < PHYSD_MIN_SIZE)) {
        robot_note(robot, CAVEAT_TINY_SHAPE, link->name);
        return true;
    }
    json_begin_object(json, NULL);
    if (link != link->top->namesake) {
        frame = frame_compose(frame_relative(link->top->namesake->place, link->place), frame);
        json_format(json, "name", number == 1 ? "%s" : "%s#%u", link->name, number);
    }
    if (!mesh) {
        write_primitive(shape, size, &frame, json);
    }
    frame_write(json, "position", "rotation", frame);
    bool valid =
        (!mesh || write_mesh(robot, link->top, collision, shape, json)) && write_surface(robot, link, json);
    json_end_object(json);
    return valid;
}

bool robot_write_colliders(Robot *robot, const Link *top, JsonWriter *json) {
    json_begin_array(json, "colliders");
    for (const Link *member = top; member; member = member->next_member) {
        uint32_t number = 0;
        EACH_CHILD(collision, member->element, "collision") {
            if (!write_collider(robot, member, collision, ++number, json)) {
                return false;
            }
        }
    }
    json_end_array(json);
    return true;
}
