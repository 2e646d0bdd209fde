// Data declared as tables of fields. One table yields validation into a C struct, writing, JSON Schema and
// documentation.
#ifndef PROTOCOL_SCHEMA_SCHEMA_H
#define PROTOCOL_SCHEMA_SCHEMA_H

#include "physd/geometry.h"
#include "protocol/base/arena.h"
#include "protocol/base/fault.h"
#include "protocol/base/files.h"
#include "protocol/json/writer.h"

typedef struct Type Type;

typedef enum FieldFlag {
    FIELD_REQUIRED = 1 << 0,   // an argument that must be given
    FIELD_OPTIONAL = 1 << 1,   // an argument with no default, or a result that may be absent
    FIELD_NULLABLE = 1 << 2,   // a result that may be null
    FIELD_ABOVE_MIN = 1 << 3,  // `min` itself is refused
    FIELD_INPUT_ONLY = 1 << 4, // record_write passes over it
    FIELD_INLINE = 1 << 5,     // a record whose fields stand among this one's, which win a clash
    FIELD_PATCH = 1 << 6,      // a record of changes: only what is given counts, and null gives the default
} FieldFlag;

// A table of fields ends with {0}. A result's fields have no place in a struct.
typedef struct Field {
    const char *name;
    const Type *type;
    const char *about;
    const char *unit;
    unsigned flags;
    double initial;  // the default of a number, boolean or choice, if not zero
    double min, max; // of a number, of each component of a vector, or of a list's length; both 0: any
    size_t offset, size;
} Field;

// The first member of every struct that is read: a bit for each offset whose field the input gave.
enum { GIVEN_OFFSETS = 1024 };
typedef struct Given {
    uint8_t bits[GIVEN_OFFSETS / 8];
} Given;

// A field's place. It fails to compile for a member beyond the reach of Given: put large members last.
#define AT(Struct, member)                                                                                \
    .offset = offsetof(Struct, member) * sizeof(char[offsetof(Struct, member) < GIVEN_OFFSETS ? 1 : -1]), \
    .size = sizeof(((Struct *)0)->member)

// As in `is_given(arguments, &arguments->point)`. An inline record is given if any of its fields is.
bool is_given(const void *record, const void *member);
void mark_given(void *record, const void *member);

// What reading may use. It never sees a world, so it can run on any thread. A reader that opens a file must
// put what it read into the tree in place of the path, since the journal holds the tree.
typedef struct Reader {
    Arena *arena;
    Fault *fault;
    const Files *files;
    PhysdGeometryLibrary *geometry;
    const char *origin; // the file being read, at whose folder relative paths start; may be NULL
    cJSON *object;      // of the record being read; may be NULL
    bool patch;         // inside a FIELD_PATCH record
} Reader;

// What a list is read into.
typedef struct List {
    void *items;
    uint32_t count;
} List;

struct Type {
    const char *label;  // for people: "integer", "[x,y,z]"
    const char *schema; // for a plain type, JSON Schema members such as "\"type\":\"integer\""
    size_t size;        // of the C value
    bool (*read)(Reader *reader, const Field *field, cJSON *json, void *value);
    void (*write)(JsonWriter *json, const char *key, const Field *field, const void *value); // may be NULL
    void (*set)(void *value, double number); // stores a field's `initial`

    const char *const *choices; // a choice: its spellings, ended by NULL; the C value is an enum
    const Type *element;        // a list
    const Field *fields;        // a record

    void (*defaults)(void *record);               // fills a zeroed record
    bool (*finish)(Reader *reader, void *record); // checks across fields, after all are read

    // A part has a page of its own in `describe`, and is brief wherever else it appears.
    const char *topic, *about;
    const char *example; // a whole call, as {"tool", "arguments"}, that works on the demo scene
};

extern const Type type_bool;
extern const Type type_flag;          // a boolean that is kept in a uint32_t
extern const Type type_u32, type_u64; // whole numbers; 64 bits reach only to 2^53 - 1
extern const Type type_bits;          // uint32_t, where -1 is also accepted for all bits
extern const Type type_float, type_double;
extern const Type type_string;           // const char *, which points into the tree
extern const Type type_name;             // a string of 1 to 255 bytes
extern const Type type_names;            // a List of names; a lone name is accepted
extern const Type type_vec3, type_point; // PhysdVec3 and PhysdPoint; see also type_direction
extern const Type type_direction;        // a PhysdPoint that is not zero
extern const Type type_quat;             // PhysdQuat
extern const Type type_axes;             // bool[3]
extern const Type type_any, type_object; // cJSON *, unchecked
extern const Type type_hash;             // results only

bool choice_read(Reader *reader, const Field *field, cJSON *json, void *value);
void choice_write(JsonWriter *json, const char *key, const Field *field, const void *value);
void choice_set(void *value, double number);
bool list_read(Reader *reader, const Field *field, cJSON *json, void *value);
bool record_read(Reader *reader, const Field *field, cJSON *json, void *value);

// Members of a Type's initialiser: `static const Type mode_type = {CHOICE(mode_names)};`
#define CHOICE(names)                                                                                      \
    .label = "string", .size = sizeof(int), .read = choice_read, .write = choice_write, .set = choice_set, \
    .choices = (names)
#define LIST(type) .label = "array", .size = sizeof(List), .read = list_read, .element = (type)
#define RECORD(Struct, table) \
    .label = "object", .size = sizeof(Struct), .read = record_read, .fields = (table)

// Nameless types, for use inside a table at file scope.
#define LIST_OF(type) (&(const Type){LIST(type)})
#define OBJECT_OF(table) (&(const Type){.label = "object", .fields = (table)})

// Reads a value that belongs to no field. A record takes NULL as an empty object.
bool schema_read(Reader *reader, const Type *type, cJSON *json, void *value);

// For readers of new types. A range of [0, 0] accepts any finite number.
bool schema_refuse(Reader *reader, const char *expected, const cJSON *json);
bool schema_read_number(Reader *reader, const Field *field, const cJSON *json, double *number);
bool schema_check_length(Reader *reader, const Field *field, const cJSON *json, uint32_t *count);
void *schema_alloc(Reader *reader, size_t count, size_t size);

// Has the arena free a tree, which it returns. NULL, given or returned, means that memory ran out.
cJSON *schema_keep_tree(Reader *reader, cJSON *tree);

// Sets a record to its defaults, with nothing given.
void record_init(const Type *type, void *record);

// Copies the fields that `patch` was given. Inline records are left to the caller.
void record_merge(const Field *fields, void *record, const void *patch);

// The first field that the record was given, inline ones included, or NULL.
const Field *record_first_given(const Field *fields, const void *record);

// Writes, into an open object, the fields whose types can be written. With `usual`, only those that differ
// from it. Inline records are left to the caller.
void record_write(JsonWriter *json, const Field *fields, const void *record, const void *usual);

// All of them, as an object of their own.
void record_write_object(JsonWriter *json, const char *key, const Field *fields, const void *record);

// By lenient name. The fault, if not NULL, suggests the nearest.
const Field *field_find(const Field *fields, const char *name, Fault *fault);

#endif
