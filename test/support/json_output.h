/* A command's JSON, and the values in it by paths such as "findings.0.kind". */
#pragma once

#include <jansson.h>

/* Each fails the test if the text is not JSON, or the path leads to nothing of that type. */
json_t *parse_json(const char *text);
json_t *json_at(json_t *root, const char *path);
const char *text_at(json_t *root, const char *path);
double number_at(json_t *root, const char *path);
size_t length_at(json_t *root, const char *path);

#define JSON_FROM(...) parse_json(RUN(__VA_ARGS__))
