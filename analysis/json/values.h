/* JSON values over jansson, for text of any bytes and figures that may be missing. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "instrumentor/support/memory.h"

/* A byte that is not UTF-8 becomes the four characters \xNN. NULL gives null. */
json_t *json_text(const char *text);

/* The same, and frees the text. */
json_t *json_text_taken(char *text);

/* A whole number is written as one. NAN and infinity give null, which means "not measured". */
json_t *json_figure(double value);

struct json_member {
    const char *name;
    json_t *value; /* taken over; NULL leaves the member out */
};

/* JSON_OF({"name", json_text(name)}, {"seconds", json_figure(seconds)}) */
#define JSON_OF(...) JSON_ADD(must(json_object()), __VA_ARGS__)

/* Adds members to an object, and yields it. */
#define JSON_ADD(object, ...) \
    json_add_members(object, (const struct json_member[]){__VA_ARGS__, {NULL, NULL}})
json_t *json_add_members(json_t *object, const struct json_member *members);

/* An array with `value` for each `item` of a LIST_OF. */
#define JSON_EACH(item, list, value)                    \
    ({                                                  \
        json_t *item##_array = must(json_array());      \
        FOR_EACH (item, list)                           \
            json_array_append_new(item##_array, value); \
        item##_array;                                   \
    })

json_t *json_figures(const double *values, size_t count);

/* Releases the value, and returns its text with jansson's flags for layout. The caller frees it. */
char *json_encode(json_t *value, size_t layout);

/* Both release the value. The first indents and ends the line; the second is compact. */
void json_print(FILE *out, json_t *value);
void json_print_compact(FILE *out, json_t *value);

/* The same to a file, as replace_file writes one. */
void json_save(const char *path, json_t *value);

/* A text as JSON spells it, with its quotes. The caller frees it. */
char *json_quoted(const char *text);

/* An object's members without its braces, for a document that is written in parts. */
void json_print_members(FILE *out, json_t *object);
