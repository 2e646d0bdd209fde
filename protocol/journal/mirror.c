// Repeats changes through the same door as the originals, and compares ticks and hashes.
#include "protocol/journal/mirror.h"

#include "protocol/host/host_state.h"

#include <inttypes.h>
#include <string.h>

static MirrorOutcome refuse(const Change *change, Fault *fault) {
    fault_set(fault, FAULT_INVALID, NULL, "a record of kind \"%s\" is out of place",
              change_kind_names[change->kind]);
    return MIRROR_FAILED;
}

static MirrorOutcome compare(const PhysdWorld *physics, const Change *change, Fault *fault) {
    uint64_t tick = physd_world_tick(physics);
    // The writer takes no hash of a spoiled world, or after an edit inside a group.
    uint64_t hash = change->hash != 0 ? physd_world_hash(physics) : 0;
    if (tick != change->tick || hash != change->hash) {
        fault_set(fault, FAULT_CONFLICT, NULL,
                  "hash mismatch in world \"%s\": expected %016" PRIx64 " at tick %" PRIu64
                  ", got %016" PRIx64 " at tick %" PRIu64,
                  change->world, change->hash, change->tick, hash, tick);
        return MIRROR_DIFFERENT;
    }
    if (change->approximate) {
        fault_set(fault, FAULT_CONFLICT, NULL, "the solver's caches of world \"%s\" could not be used",
                  change->world);
        return MIRROR_DIFFERENT;
    }
    return MIRROR_SAME;
}

static MirrorOutcome reset_world(Host *host, Change *change, Fault *fault) {
    World *world = host_world_find(host, change->world);
    if (world && !world_check_fit(world, &change->image, fault)) {
        return MIRROR_FAILED;
    }
    if (world) {
        world->epoch = change->epoch - 1; // so that observers of the replacement see the writer's
        world_replace(world, &change->image, change->name);
    } else if (!(world = host_world_create(host, change->world, &change->image, fault))) {
        return MIRROR_FAILED;
    }
    world->epoch = change->epoch;
    return world_set_mode(world, change->mode, change->time_scale, fault)
               ? compare(world->physics, change, fault)
               : MIRROR_FAILED;
}

static MirrorOutcome keep_snapshot(Host *host, Change *change, Fault *fault) {
    World *world = host_world_need(host, change->world, "world", fault);
    MirrorOutcome outcome = world ? compare(change->image.physics, change, fault) : MIRROR_FAILED;
    if (!world || !snapshot_adopt(world, change->name, &change->image, fault)) {
        return MIRROR_FAILED;
    }
    world_account(world);
    return outcome;
}

// Clears the way for a checkpoint, and gives the worlds that stay no snapshots.
static void drop_the_rest(Host *host, const Change *changes, size_t count) {
    for (uint32_t index = host->world_count; index-- > 0;) {
        World *world = host->worlds[index];
        bool stays = strcmp(world->name, HOST_MAIN_WORLD) == 0;
        for (size_t i = 0; i < count && !stays; i++) {
            stays = strcmp(changes[i].world, world->name) == 0;
        }
        if (stays) {
            snapshots_free(&world->snapshots);
            world_account(world);
        } else {
            host_world_drop(host, world);
        }
    }
}

// A checkpoint lists the worlds from the oldest, and so must the host.
static void move_to_end(Host *host, const char *name) {
    for (uint32_t i = 0; i + 1 < host->world_count; i++) {
        World *world = host->worlds[i];
        if (strcmp(world->name, name) == 0) {
            host->worlds[i] = host->worlds[i + 1];
            host->worlds[i + 1] = world;
        }
    }
}

static MirrorOutcome install_checkpoint(Mirror *mirror, Fault *fault) {
    Change *changes = (Change *)mirror->staged.data;
    size_t count = mirror->staged.size / sizeof *changes;
    drop_the_rest(mirror->host, changes, count);
    MirrorOutcome worst = MIRROR_SAME;
    for (size_t i = 0; i < count && worst != MIRROR_FAILED; i++) {
        Fault own;
        MirrorOutcome outcome =
            (changes[i].kind == JOURNAL_RESET ? reset_world : keep_snapshot)(mirror->host, &changes[i], &own);
        move_to_end(mirror->host, changes[i].world);
        if (outcome > worst) {
            worst = outcome;
            *fault = own;
        }
    }
    mirror_reset(mirror);
    return worst;
}

static MirrorOutcome stage(Mirror *mirror, Change *change, Fault *fault) {
    if (change->kind == CHANGE_END) {
        return install_checkpoint(mirror, fault);
    }
    if ((change->kind != JOURNAL_RESET && change->kind != JOURNAL_SNAPSHOT) || !change->image.physics) {
        return refuse(change, fault);
    }
    buffer_append(&mirror->staged, change, sizeof *change);
    if (mirror->staged.failed) {
        fault_no_memory(fault);
        return MIRROR_FAILED;
    }
    *change = (Change){0};
    return MIRROR_SAME;
}

static bool repeat(World *world, const Change *change, Fault *fault) {
    switch (change->kind) {
    case JOURNAL_EDIT:
        return world_edit(world, &change->command, NULL, NULL, fault);
    case JOURNAL_MODE:
        return world_set_mode(world, change->mode, change->time_scale, fault);
    default:
        return journal_apply(world, &(JournalEntry){.kind = change->kind, .name = change->name}, fault);
    }
}

static MirrorOutcome repeat_and_compare(World *world, const Change *change, Fault *fault) {
    if (repeat(world, change, fault)) {
        return compare(world->physics, change, fault);
    }
    if (change->kind != JOURNAL_EDIT || fault->kind == FAULT_LIMIT || fault->kind == FAULT_NO_MEMORY) {
        return MIRROR_FAILED;
    }
    FaultMessage cause = fault_message(fault);
    fault_set(fault, FAULT_CONFLICT, NULL, "%s at tick %" PRIu64 " of world \"%s\" was refused: %s",
              change->command.tool->name, change->tick, change->world, cause.text);
    return MIRROR_REFUSED;
}

// As the batch did that made the group.
static MirrorOutcome apply_to_draft(Mirror *mirror, World *world, const Change *change, Fault *fault) {
    if (!mirror->draft && !(mirror->draft = world_branch(world, &world->image, WORLD_DRAFT, fault))) {
        return MIRROR_FAILED;
    }
    MirrorOutcome outcome = repeat_and_compare(mirror->draft, change, fault);
    if (outcome != MIRROR_FAILED && !change->more) {
        outcome = world_adopt(world, mirror->draft, fault) ? outcome : MIRROR_FAILED;
        mirror_reset(mirror);
    }
    return outcome;
}

static bool is_in_place(const Mirror *mirror, const Change *change) {
    bool batches = change->kind == JOURNAL_EDIT || change->kind == JOURNAL_TICK ||
                   (change->kind == JOURNAL_MODE && change->mode != WORLD_EDIT);
    if (mirror->draft || change->more) {
        return batches && (!mirror->draft || strcmp(mirror->draft->name, change->world) == 0);
    }
    return change->kind < CHANGE_JOURNAL &&
           (change->kind != JOURNAL_DROP || strcmp(change->world, HOST_MAIN_WORLD) != 0);
}

MirrorOutcome mirror_apply(Mirror *mirror, Change *change, Fault *fault) {
    if (change->kind == CHANGE_CHECKPOINT) {
        mirror_reset(mirror);
        mirror->in_checkpoint = true;
        return MIRROR_SAME;
    }
    if (mirror->in_checkpoint) {
        return stage(mirror, change, fault);
    }
    if (!is_in_place(mirror, change)) {
        return refuse(change, fault);
    }
    if (change->kind == JOURNAL_RESET) {
        return reset_world(mirror->host, change, fault);
    }
    World *world = host_world_need(mirror->host, change->world, "world", fault);
    if (!world || !world_check_whole(world, fault)) {
        return MIRROR_FAILED;
    }
    if (change->kind == JOURNAL_DROP) {
        host_world_drop(mirror->host, world);
        return MIRROR_SAME;
    }
    MirrorOutcome outcome = mirror->draft || change->more ? apply_to_draft(mirror, world, change, fault)
                                                          : repeat_and_compare(world, change, fault);
    if (change->kind == JOURNAL_TICK) {
        world->next_tick_at = host_now(mirror->host) + world_tick_interval(world);
    }
    world_account(world);
    return outcome;
}

bool mirror_is_between_groups(const Mirror *mirror) {
    return !mirror->draft && !mirror->in_checkpoint;
}

void mirror_reset(Mirror *mirror) {
    world_destroy(mirror->draft);
    for (size_t offset = 0; offset < mirror->staged.size; offset += sizeof(Change)) {
        change_free((Change *)(mirror->staged.data + offset));
    }
    buffer_free(&mirror->staged);
    *mirror = (Mirror){.host = mirror->host};
}
