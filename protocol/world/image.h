// All of a world that a snapshot, a fork or a loaded scene carries.
#ifndef PROTOCOL_WORLD_IMAGE_H
#define PROTOCOL_WORLD_IMAGE_H

#include "physd/world.h"
#include "protocol/base/fault.h"

typedef struct WorldImage {
    PhysdWorld *physics;
    PhysdWorld *start; // what `stop` goes back to; NULL in edit mode
    char *notes;       // the scene's members that the simulation ignores, as JSON text; may be NULL
} WorldImage;

// In constant time, but for the notes.
bool world_image_copy(WorldImage *copy, const WorldImage *image, Fault *fault);
void world_image_free(WorldImage *image);

#endif
