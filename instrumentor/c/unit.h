/* One preprocessed C or C++ file on its way through the instrumentor. */
#pragma once

#include "instrumentor/c/cursors.h"
#include "instrumentor/edits.h"
#include "instrumentor/line_map.h"
#include "instrumentor/selection.h"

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

    bool is_barred;   /* no probe of any kind would work in it */
    int timer_effect; /* 1 if it leaves a manual timer running, -1 if it only stops one */
    unsigned weight;  /* see triviality.c; 0 until it is weighed */
    char *small_when; /* of a template that is trivial only in some instances: those, as C++ */
    struct namesakes {
        const char *only_in;
        unsigned weight;
        bool may_be_large; /* one has `small_when` */
    } namesakes; /* kept by the first routine of each name: what triviality.c last found of them */
    struct survey {
        const char *only_in;
        size_t count, looping;
    } survey; /* likewise, for generic_calls.c */
    struct routine_choice choice;
    bool is_probed;
    bool spares_small;                /* its probes do nothing in the instances of `small_when` */
    bool may_leave_early, takes_over; /* see tail_calls.h */
};

struct unit {
    struct probe_options options;
    struct selection selection;
    bool is_cxx;
    bool calls_out;               /* probes are plain calls, with nothing inlined */
    bool is_portable;             /* see PROF_PORTABLE in probe.h */
    bool is_cautious;             /* the compiler has rejected the probes; use only the plainest */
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
