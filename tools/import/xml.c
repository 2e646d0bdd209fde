// Reading XML with libxml2, which is never let open a file or a connection of its own.
#include "tools/import/xml.h"

#include <libxml/parser.h>
#include <libxml/xmlerror.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

// No length, mass or angle of a robot comes near this, and sums of such numbers stay finite.
#define MAX_NUMBER 1e30

// The first is the cause; later ones follow from it.
static void keep_first_error(void *context, const xmlError *error) {
    Fault *fault = context;
    if (error->level == XML_ERR_FATAL && !fault->reason[0]) {
        const char *message = error->message ? error->message : "";
        fault_set(fault, FAULT_SYNTAX, NULL, "line %d, column %d: %.*s", error->line, error->int2,
                  (int)strcspn(message, "\n"), message);
    }
}

// XML allows nothing before its declaration, but people leave blank lines there. They are moved to just after
// it, which keeps the numbers of later lines.
static void mend_declaration(char *text) {
    size_t blank = strspn(text, SPACES);
    const char *end = strncmp(text + blank, "<?xml", 5) == 0 ? strstr(text, "?>") : NULL;
    // Many published robots claim XML 0.0, which the parsers of simulators overlook.
    char *version = end ? memmem(text, (size_t)(end - text), "\"0.0\"", 5) : NULL;
    if (version) {
        version[1] = '1';
    }
    if (blank > 0 && end) {
        size_t lines = 0, size = (size_t)(end + 2 - text) - blank;
        for (size_t i = 0; i < blank; i++) {
            lines += text[i] == '\n';
        }
        memmove(text, text + blank, size);
        memset(text + size, ' ', blank);
        memset(text + size, '\n', lines);
    }
}

const xmlNode *xml_parse(const Buffer *text, Fault *fault) {
    fault->reason[0] = '\0';
    xmlSetStructuredErrorFunc(fault, (xmlStructuredErrorFunc)keep_first_error);
    xmlDoc *document = xmlReadMemory(text->data, text->size < INT_MAX ? (int)text->size : INT_MAX, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_BIG_LINES);
    xmlSetStructuredErrorFunc(NULL, NULL);
    if (!document && !fault->reason[0]) {
        fault_set(fault, FAULT_SYNTAX, NULL, "line 1, column 1: there is no XML");
    }
    return document ? xmlDocGetRootElement(document) : NULL;
}

const xmlNode *xml_read(Request *request) {
    Buffer text = {0};
    Fault *fault = &request->fault;
    const xmlNode *root = NULL;
    const char *given = request_text(request, "text");
    buffer_append_text(&text, given ? given : "");
    bool found = given || files_read(&request->files, request->path, &text, fault);
    buffer_text(&text);
    if (found && (!text.failed || fault_no_memory(fault))) {
        mend_declaration(text.data + json_mark_size(text.data, text.size));
        root = xml_parse(&text, fault);
    }
    buffer_free(&text);
    return root;
}

bool xml_is(const xmlNode *element, const char *name) {
    return strcmp(xml_name(element), name) == 0;
}

const xmlNode *xml_next(const xmlNode *node, const char *name) {
    while (node && (node->type != XML_ELEMENT_NODE || (name && !xml_is(node, name)))) {
        node = node->next;
    }
    return node;
}

const xmlNode *xml_child(const xmlNode *element, const char *name) {
    return element ? xml_next(element->children, name) : NULL;
}

const char *xml_text(const xmlNode *element, const char *attribute) {
    return element ? (const char *)xmlGetProp(element, (const xmlChar *)attribute) : NULL;
}

bool xml_refuse(Fault *fault, const xmlNode *element, const char *format, ...) {
    Buffer why = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&why, format, values);
    va_end(values);
    fault_set(fault, FAULT_INVALID, NULL, "line %ld: <%.64s> %s", xmlGetLineNo(element), xml_name(element),
              buffer_text(&why));
    buffer_free(&why);
    return false;
}

bool xml_numbers(const xmlNode *element, const char *attribute, double *numbers, int count, Fault *fault) {
    const char *text = xml_text(element, attribute);
    if (!text) {
        return true;
    }
    char *rest = (char *)text;
    bool valid = true;
    for (int i = 0; i < count && valid; i++) {
        const char *start = rest;
        numbers[i] = strtod(start, &rest);
        valid = rest > start && strchr(SPACES, *rest) && fabs(numbers[i]) <= MAX_NUMBER;
    }
    if (valid && !rest[strspn(rest, SPACES)]) {
        return true;
    }
    return xml_refuse(fault, element, "%s must be %s, got \"%.100s\"%s", attribute,
                      count == 1 ? "a number" : "three numbers with spaces between them", text,
                      strchr(text, '$') ? "; run xacro on this file first" : "");
}

const char *xml_need(const xmlNode *element, const char *attribute, Fault *fault) {
    const char *text = xml_text(element, attribute);
    return (text && text[0]) || xml_refuse(fault, element, "needs the attribute %s", attribute) ? text : NULL;
}

bool xml_origin(const xmlNode *element, Frame *frame, Fault *fault) {
    const xmlNode *origin = xml_child(element, "origin");
    double position[3] = {0}, angles[3] = {0};
    bool valid =
        xml_numbers(origin, "xyz", position, 3, fault) && xml_numbers(origin, "rpy", angles, 3, fault);
    *frame = valid ? frame_from_angles(position, angles) : FRAME_IDENTITY;
    return valid;
}
