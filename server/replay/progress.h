// A progress bar on standard error, drawn only if that is a terminal.
#ifndef SERVER_REPLAY_PROGRESS_H
#define SERVER_REPLAY_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum { PROGRESS_INTERVAL_MILLISECONDS = 100 };

typedef struct ProgressBar {
    bool wanted, shown;
    uint64_t due; // by uv_hrtime
} ProgressBar;

ProgressBar progress_bar_start(void);

// Cheap to call often. `share` is from 0 to 1, and the counts are of `unit`.
void progress_bar_draw(ProgressBar *bar, double share, uint64_t done, uint64_t total, const char *unit);

// Before anything else is printed.
void progress_bar_clear(ProgressBar *bar);

#endif
