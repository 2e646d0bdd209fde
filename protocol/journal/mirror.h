// Applies records to a host, so that it becomes what their writer was. Recovery and replicas both do that.
#ifndef PROTOCOL_JOURNAL_MIRROR_H
#define PROTOCOL_JOURNAL_MIRROR_H

#include "protocol/journal/change.h"

// Set `host`, and zero the rest. A group of records, or a checkpoint, shows only once all of it has come.
typedef struct Mirror {
    Host *host;
    World *draft; // takes the records of an unfinished group
    bool in_checkpoint;
    Buffer staged; // of Change: an unfinished checkpoint
} Mirror;

typedef enum MirrorOutcome {
    MIRROR_SAME,
    MIRROR_DIFFERENT, // the world is not what the writer's was; the fault says how
    MIRROR_REFUSED,   // it differs so much that an edit does not apply
    MIRROR_FAILED,    // the record makes no sense here, or a limit is in its way
} MirrorOutcome;

// It may take what the change holds, and leave it zeroed.
MirrorOutcome mirror_apply(Mirror *mirror, Change *change, Fault *fault);

bool mirror_is_between_groups(const Mirror *mirror);

// Forgets an unfinished group or checkpoint.
void mirror_reset(Mirror *mirror);

#endif
