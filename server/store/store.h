// `--data`: keeps every change in a folder, and holds the server's replies back until it is there.
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H

#include "server/server.h"

typedef struct Store Store;

typedef struct StoreConfig {
    const char *folder;
    double checkpoint_seconds; // of work for a recovery to repeat, at which a checkpoint is written
    bool has_scene;            // the host has loaded one, which only a new folder keeps
} StoreConfig;

// Recovers the server's host from the folder. It blocks. NULL means that it has logged why.
Store *store_open(Server *server, const StoreConfig *config);

// After server_free and before the host goes. Writes a last checkpoint, and returns false if that fails.
bool store_close(Store *store);

#endif
