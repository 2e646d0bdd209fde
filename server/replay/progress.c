// Drawing the progress bar.
#include "server/replay/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define FULL_BAR "########################"

ProgressBar progress_bar_start(void) {
    const char *terminal = getenv("TERM");
    return (ProgressBar){.wanted = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0)};
}

void progress_bar_draw(ProgressBar *bar, double share, uint64_t done, uint64_t total, const char *unit) {
    if (!bar->wanted || (bar->shown && uv_hrtime() < bar->due)) {
        return;
    }
    int width = sizeof FULL_BAR - 1;
    fprintf(stderr, "\r[%-*.*s] %3d%% %" PRIu64 "/%" PRIu64 " %s\x1b[K", width, (int)(share * width),
            FULL_BAR, (int)(share * 100), done, total, unit);
    bar->shown = true;
    bar->due = uv_hrtime() + (uint64_t)PROGRESS_INTERVAL_MILLISECONDS * 1000000;
}

void progress_bar_clear(ProgressBar *bar) {
    if (bar->shown) {
        fputs("\r\x1b[K", stderr);
        bar->shown = false;
    }
}
