// XML elements and their attributes. Every fault gives the line.
#ifndef TOOLS_IMPORT_XML_H
#define TOOLS_IMPORT_XML_H

#include "tools/import/frame.h"
#include "tools/import/request.h"

#include <libxml/tree.h>

// The root element, which lasts as long as the process; or NULL.
const xmlNode *xml_parse(const Buffer *text, Fault *fault);

// Likewise, of the request's text or file.
const xmlNode *xml_read(Request *request);

static inline const char *xml_name(const xmlNode *element) {
    return (const char *)element->name;
}
bool xml_is(const xmlNode *element, const char *name);

// The first element from `node` on that has this name, or with NULL any name.
const xmlNode *xml_next(const xmlNode *node, const char *name);

// These two take NULL for an element that is absent, and give NULL for what it lacks.
const xmlNode *xml_child(const xmlNode *element, const char *name);
const char *xml_text(const xmlNode *element, const char *attribute);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define EACH_CHILD(child, parent, name) \
    for (const xmlNode *child = xml_child(parent, name); (child); (child) = xml_next((child)->next, name))

// Returns false.
__attribute__((format(printf, 3, 4))) bool xml_refuse(Fault *fault, const xmlNode *element,
                                                      const char *format, ...);

// Leaves `numbers` as they are if the element or the attribute is absent.
bool xml_numbers(const xmlNode *element, const char *attribute, double *numbers, int count, Fault *fault);

// The attribute, which must be there and not be empty; or NULL.
const char *xml_need(const xmlNode *element, const char *attribute, Fault *fault);

// What the element's <origin> says, if it has one.
bool xml_origin(const xmlNode *element, Frame *frame, Fault *fault);

#endif
