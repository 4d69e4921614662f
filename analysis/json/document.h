/* A JSON object that is made in parts. Printed, it holds one element of a list at a time, so memory
   does not grow with the list; the text is that of json_print. */
#pragma once

#include "analysis/json/values.h"

struct json_document {
    FILE *out;    /* NULL to keep the parts */
    json_t *kept; /* the object so far, and its last list */
    json_t *list;
    size_t members, elements;
};

/* With NULL, nothing is printed and json_end returns the object. */
struct json_document json_begin(FILE *out);
json_t *json_end(struct json_document *document);

/* Adds members, which are given as for JSON_OF. */
#define JSON_PUT(document, ...) json_put(document, JSON_OF(__VA_ARGS__))

/* Adds a member that is an array, as JSON_EACH would make it. */
#define JSON_PUT_EACH(document, name, item, list, value) \
    do {                                                 \
        json_begin_list(document, name);                 \
        FOR_EACH (item, list)                            \
            json_put_element(document, value);           \
        json_end_list(document);                         \
    } while (0)

/* The steps of those. They take over the values. */
void json_put(struct json_document *document, json_t *members);
void json_begin_list(struct json_document *document, const char *name);
void json_put_element(struct json_document *document, json_t *element);
void json_end_list(struct json_document *document);
