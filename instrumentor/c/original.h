/* The user's own files, for what the preprocessor drops: comments and exact indentation. */
#pragma once

#include "instrumentor/line_map.h"

struct original_line {
    const char *file_text; /* the whole file, terminated */
    const char *start;     /* NULL if the file cannot be read or has no such line */
};

/* Valid until the next call. */
struct original_line original_of(const struct source_line *line);
