// Bounded lists: `limit` and `cursor` in, `total` and `next_cursor` out.
#ifndef PROTOCOL_TOOLS_PAGE_H
#define PROTOCOL_TOOLS_PAGE_H

#include "protocol/schema/schema.h"

enum { PAGE_DEFAULT_LIMIT = 100, PAGE_MAX_LIMIT = 100000 };

typedef struct Page {
    Given given;
    uint32_t limit, cursor;
} Page;

// Both are used inline.
extern const Type page_type, page_result_type;

// For a list indexed by the cursor: the end of this page.
uint32_t page_end(const Page *page, uint32_t total);

// `next` is where the rest starts, if `cut`.
void page_write(JsonWriter *json, uint32_t total, bool cut, uint32_t next);

#endif
