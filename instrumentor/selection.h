/* What gets a probe, in any language: the --prof-* options and the selection file together. */
#pragma once

#include "instrumentor/options.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"
#include "runtime/select/verdict.h"

struct selection {
    const struct probe_options *options;
    struct selection_file file; /* empty without --prof-select */
    LIST_OF(char *) call_patterns;
};

/* Exits, naming the file and the line, if the selection file is bad. The driver loads it before any
   instrumentor does, so that this stops the build and is not taken for a reason to fall back. */
struct selection selection_load(const struct probe_options *options);

/* Says on stderr which of the file's commands have no effect here. */
void selection_report_ignored(const struct selection *selection);

struct routine_choice {
    bool is_excluded;    /* no probe of any kind, and it is not listed as trivial */
    bool is_forced;      /* a probe even if it is trivial */
    char kind;           /* of its probe: SITE_ROUTINE, SITE_TIMER or SITE_PHASE */
    bool is_named;       /* a list or a command of the selection file asks for its probe */
    bool is_dynamic;     /* enter with __prof_enter_dynamic */
    bool names_loops;    /* a rule asks for them, so they are timed even if it is trivial */
    unsigned loop_depth; /* time the loops nested this deep or less: 0 none, 1 the outer ones */
};

/* The routine's file may be relative. */
struct routine_choice selection_for_routine(const struct selection *selection,
                                            const struct routine_identity *routine);

/* Should a call of `callee` be timed? The name has no parameters. In Fortran, letter case does not
   count, and "dgemm" is also matched by the pattern "dgemm_". */
bool selection_times_call(const struct selection *selection, const char *callee, bool is_fortran);

/* Say on stderr that a site which was asked for is not timed. A callee that only the pattern "*"
   matches is passed over, since that asks for whatever can be timed. */
void report_untimed(const char *file, unsigned line, const char *what, const char *why);
void report_untimed_call(const struct selection *selection, const char *file, unsigned line,
                         const char *callee, bool is_fortran, const char *why);

/* The timers and phases on lines of `path`. Each has `name`, `first_line`, `last_line` and
   `is_dynamic`. */
typedef LIST_OF(const struct rule *) rule_list;
rule_list selection_ranges(const struct selection *selection, const char *path);

/* SITE_TIMER or SITE_PHASE. */
char range_kind(const struct rule *range);

/* An instrumentor that cannot place a range says so on stderr with this, and goes on. */
void selection_report_misplaced(const struct selection *selection, const struct rule *range,
                                const char *why);
