// The fields of a bounded list.
#include "protocol/tools/page.h"

static const Field page_fields[] = {
    {"limit", &type_u32, "The most to list", AT(Page, limit), .initial = PAGE_DEFAULT_LIMIT, .min = 1,
     .max = PAGE_MAX_LIMIT},
    {"cursor", &type_u32, "The last reply's next_cursor", AT(Page, cursor), .flags = FIELD_OPTIONAL},
    {0},
};
const Type page_type = {RECORD(Page, page_fields)};

static const Field result_fields[] = {
    {"total", &type_u32, .about = "How many there are, listed or not"},
    {"next_cursor", &type_u32, "Null unless the list was cut", .flags = FIELD_NULLABLE},
    {0},
};
const Type page_result_type = {.fields = result_fields};

uint32_t page_end(const Page *page, uint32_t total) {
    return (uint64_t)page->cursor + page->limit < total ? page->cursor + page->limit : total;
}

void page_write(JsonWriter *json, uint32_t total, bool cut, uint32_t next) {
    json_uint(json, "total", total);
    if (cut) {
        json_uint(json, "next_cursor", next);
    } else {
        json_null(json, "next_cursor");
    }
}
