/* Small conveniences over libclang. */
#pragma once

#include <clang-c/Index.h>
#include <stdbool.h>
#include <stddef.h>

/* Offsets in the parsed text. */
struct span {
    size_t start, end;
};

static inline bool span_holds(struct span span, size_t offset)
{
    return offset >= span.start && offset < span.end;
}

size_t offset_of(CXSourceLocation location);
struct span span_of(CXCursor cursor);

/* Null if there is none. */
CXCursor first_child(CXCursor cursor);
CXCursor last_child(CXCursor cursor);

/* Frees the string, and returns a copy. */
char *take_string(CXString string);
char *spelling_of(CXCursor cursor);

/* False if it is not an integer constant. */
bool evaluate_integer(CXCursor expression, unsigned long long *value);
