// A rig's sections as one JSON tree, which Strut's files and a caller's changes are laid over before it is
// read.
#ifndef PROTOCOL_RIG_DOCUMENT_H
#define PROTOCOL_RIG_DOCUMENT_H

#include "protocol/rig/rig.h"
#include "protocol/rig/section.h"

// Members of a Type for an object whose keys are the caller's.
#define OBJECT_SCHEMA .label = "object", .schema = "\"type\":\"object\""

// By kind.
extern const RigSection *const rig_sections[PHYSD_RIG_KIND_COUNT];

// Those that one rig gives; any more are counted.
enum { MAX_RIG_WARNINGS = 32 };

typedef struct RigWarnings {
    Buffer lines; // each ends with a zero
    uint32_t count;
} RigWarnings;

__attribute__((format(printf, 2, 3))) void rig_warn(RigWarnings *warnings, const char *format, ...);

typedef struct RigDocument {
    Reader reader;
    RigWarnings *warnings;
    PhysdBone *bones;
    uint32_t bone_count;
    cJSON *sections[PHYSD_RIG_KIND_COUNT]; // parts by name; a ragdoll is the one named "ragdoll"
    cJSON *colliders, *auto_colliders;
    int files; // of Strut's, that have been laid or begun
} RigDocument;

// Each part is marked with the layer that it came in: the running rig, one of Strut's files counted from 1,
// or the caller's own sections.
enum { LAYER_RUNNING = 0, LAYER_OWN = 1000 };

static inline void part_set_layer(cJSON *part, int layer) {
    part->valueint = layer;
}
static inline int part_layer(const cJSON *part) {
    return part->valueint;
}

// One from a file is dropped with a warning if it cannot be built.
static inline bool part_is_lenient(const cJSON *part) {
    return part_layer(part) != LAYER_RUNNING && part_layer(part) != LAYER_OWN;
}

// Starts from a definition, or from nothing. The trees last as long as the reader's arena.
bool document_start(RigDocument *document, const PhysdRigDef *def);

// Merges a section's parts into it. Null removes a part or resets a field, and NULL removes every part.
bool document_merge(RigDocument *document, const RigSection *section, cJSON *patch);
bool document_merge_auto_colliders(RigDocument *document, cJSON *patch);

// PHYSD_NO_BONE if there is none.
uint32_t document_bone(const RigDocument *document, const char *name);

// Builds the rig and gives it to the body.
bool document_apply(RigDocument *document, PhysdWorld *physics, PhysdBodyId id);

// Into an open object: all of a definition but its skeleton.
void document_write(JsonWriter *json, const PhysdRigDef *def);

// Puts a member into an object, in place of any with that key. It takes `member`, which may be NULL for lack
// of memory.
bool tree_put(Reader *reader, cJSON *object, const char *key, cJSON *member);

// part.c

// A copy with groups flattened, and keys and preset spelled as physd does. The arena frees it.
cJSON *rig_part_respell(Reader *reader, const RigSection *section, const cJSON *part);

// Of a respelled part: whether its field accepts it.
bool rig_part_check_member(Reader *reader, const RigSection *section, const cJSON *part, cJSON *member);

// From a respelled part, whose key is its name.
bool rig_part_read(Reader *reader, const RigSection *section, cJSON *json, PhysdRigPart *part);

// As an object: how it differs from its preset.
void rig_part_write(JsonWriter *json, const PhysdRigPart *part);

// skeleton.c

extern const Type skeleton_type;       // a List of PhysdBone
extern const Type rig_colliders_type;  // a List of PhysdRigCollider
extern const Type auto_colliders_type; // an AutoColliders

typedef struct AutoColliders {
    Given given;
    bool enabled;
    uint32_t max_cubes;
    cJSON *bones; // names, each with a made_shapes_type
} AutoColliders;

extern const Type made_shapes_type;

void skeleton_write(JsonWriter *json, const PhysdRigDef *def);
void rig_colliders_write(JsonWriter *json, const PhysdRigDef *def);
void auto_colliders_write(JsonWriter *json, const PhysdRigDef *def);

// strut.c

// Reads an object, a path or a list of those, and leaves the files' contents in the tree.
extern const Type strut_type;

bool strut_apply(RigDocument *document, const cJSON *strut);

#endif
