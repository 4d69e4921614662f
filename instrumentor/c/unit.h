/* One preprocessed C or C++ file on its way through the instrumentor. */
#pragma once

#include "instrumentor/c/cursors.h"
#include "instrumentor/count_table.h"
#include "instrumentor/edits.h"
#include "instrumentor/line_map.h"
#include "instrumentor/selection.h"
#include "instrumentor/work.h"

enum probe {
    PROBE_NONE,
    PROBE_COUNT,
    PROBE_START_AND_STOP,
    PROBE_LISTED, /* none but a place in the list of unprobed routines */
};

struct routine {
    char *name;                /* as the profile shows it */
    char *qualified_name;      /* with no parameters */
    char *short_name;          /* with no scope either */
    char *result, *parameters; /* its types in full, for selection; NULL if not known */
    size_t name_offset;
    struct span head;      /* from the start of its declaration to its body */
    struct span body;      /* from its opening brace to just past its closing one */
    struct span try_block; /* of a function-try-block: from `try` to past its handlers */
    CXCursor cursor;       /* null for one that only the lexer found */
    bool is_main, is_lambda, is_constexpr;
    bool is_inline; /* by the keyword */

    bool is_barred; /* no probe of any kind would work in it */
    bool allows_cleanups;
    int timer_effect; /* 1 if it leaves a manual timer running, -1 if it only stops one */
    struct routine_choice choice;
    enum probe probe;
    bool takes_over;                 /* see tail_calls.h */
    const char *count, *spare_count; /* see counts.h */

    /* See merging.h. */
    size_t size;              /* in tokens */
    LIST_OF(size_t) mentions; /* where others call it, if no other routine has its name */
    bool is_never_inlined, is_in_light_loop;

    /* See work.h. The first routine of each name keeps what is known of them all. */
    enum work work, namesakes_work;
    bool knows_work, knows_namesakes, is_being_read;
    bool has_long_loop, may_have_long_loop, is_recursive;
};

struct unit {
    struct probe_options options;
    struct selection selection;
    bool is_cxx;
    enum count_storage counts;
    bool avoids_branches; /* since coverage would count them */
    bool is_optimised, has_lto, has_fma;
    bool is_portable;             /* see PRELUDE_PORTABLE in prelude.h */
    bool is_cautious;             /* the compiler has rejected the probes; use only the plainest */
    bool is_watched, has_openmp;  /* the first is for --prof-dependences; see watches.h */
    const char *standard;         /* the -std= flag, or NULL */
    const char *compiler;         /* for the record */
    const char *vendor_directory; /* its headers count as system headers; or NULL */

    char *text;
    size_t size;
    struct line_map map;
    char *code; /* the text with its directives blanked; offsets are the same */

    struct {
        bool exists;                        /* the file is a unit of a C++20 module */
        const struct source_line *fragment; /* where its global fragment begins, or NULL */
    } module;

    CXTranslationUnit parsed;
    const char *parsed_path;
    LIST_OF(size_t) errors;           /* where libclang could not parse the user's code, in order */
    LIST_OF(struct routine) routines; /* in the order of their bodies */
    LIST_OF(struct routine *) routines_by_name;
    LIST_OF(struct span) device_regions; /* statements that may run on an accelerator */
    edit_list edits;
    LIST_OF(char *) count_declarations;
    unsigned site_count;
};

const struct source_line *line_at(const struct unit *unit, size_t offset);
bool unit_is_system(const struct unit *unit, size_t offset);
bool unit_has_error_in(const struct unit *unit, struct span span);

/* Is the -std= flag one of these, such as "98 03"? */
bool unit_standard_is(const struct unit *unit, const char *years);
bool is_before_cxx14(const struct unit *unit);

/* What follows "#pragma" on a line, up to a newline; NULL if the line is no pragma. */
const char *pragma_on(const struct unit *unit, const struct source_line *line);

/* Does the pragma hold one of the words, outside parentheses? */
bool pragma_has(const char *pragma, const char *words);

CXCursor cursor_at(const struct unit *unit, size_t offset);
