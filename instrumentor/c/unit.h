/* One preprocessed C or C++ file on its way through the instrumentor. */
#pragma once

#include <clang-c/Index.h>

#include "instrumentor/edits.h"
#include "instrumentor/line_map.h"
#include "instrumentor/options.h"

struct span {
    size_t start, end;
};

struct routine {
    char *name;
    size_t name_offset;
    struct span body; /* from its opening brace to just past its closing one */
    CXCursor cursor;  /* null for one that only the lexer found */
    bool is_main, is_trivial;
    LIST_OF(struct span) resumptions; /* calls that may return from another call path */
};

struct unit {
    struct probe_options options;
    bool is_cxx;
    bool calls_out;       /* probes are plain calls, with nothing inlined */
    const char *standard; /* the -std= flag, or NULL */
    const char *compiler; /* for the record */

    char *text;
    size_t size;
    struct line_map map;
    char *code; /* the text with its directives blanked; offsets are the same */

    CXTranslationUnit parsed;
    LIST_OF(size_t) errors; /* where libclang could not parse the user's code */
    LIST_OF(struct routine) routines;
    edit_list edits;
};

/* Fills in `map`, `code`, `parsed` and `errors`. Exits if libclang gives up. */
void unit_parse(struct unit *unit);

bool unit_is_system(const struct unit *unit, size_t offset);
bool unit_has_error_in(const struct unit *unit, struct span span);

size_t offset_of(CXSourceLocation location);
struct span span_of(CXCursor cursor);

/* Frees the string, and returns a copy. */
char *take_string(CXString string);
