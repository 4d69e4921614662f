/* Where each part of a preprocessed text came from, as its line markers tell. */
#pragma once

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"
#include "runtime/probe/site.h"

struct source_line {
    size_t offset; /* of its start in the preprocessed text */
    const char *file;
    unsigned number;
    bool is_system;    /* in a system header, whoever made the macros that it uses */
    bool is_directive; /* a line marker, a pragma or the like */
    bool is_marker;
};

struct line_map {
    LIST_OF(struct source_line) lines;
    LIST_OF(char *) files;
};

struct line_map line_map_read(const char *text, size_t size);
const struct source_line *line_map_find(const struct line_map *map, size_t offset);
