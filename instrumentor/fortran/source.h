/* The physical lines of a source, with its INCLUDE files in place. */
#pragma once

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

/* How the real compiler reads the source. */
struct dialect {
    bool is_fixed_form;
    unsigned line_length;   /* 0 if there is no limit, or in free form if no flag sets one */
    bool keeps_short_lines; /* fixed form: they are not padded with blanks */
    bool has_long_lines;    /* free form: a flag has lifted the limit */
    bool compiles_d_lines;  /* fixed form: a D in column 1 is a blank, not a comment */
    bool has_openmp, has_openmp_simd, has_openacc;
    bool has_backslash_escapes;
    bool saves_locals; /* local variables are static */
    bool is_gnu, is_flang;
    bool makes_tail_calls, has_fma;
    bool reads_modules; /* gfortran's module files are there to be read, and are up to date */
    bool is_portable;   /* it has rejected the probes, perhaps for their BLOCK constructs */
    bool is_cautious;   /* and those without any; only whole procedures get one */
    bool is_watched;    /* for --prof-dependences; see watches.c */
    unsigned standard;  /* the year of the standard that is enforced, or 0 */
    LIST_OF(const char *) include_directories;
};

struct line {
    const char *text; /* without its end; not terminated */
    unsigned length;
    unsigned number;
    const char *file; /* as the compiler would name it */
    const char *path; /* where that file is */
};

typedef LIST_OF(struct line) line_list;

static inline bool allows_blocks(const struct dialect *dialect)
{
    return !dialect->is_portable && (!dialect->standard || dialect->standard >= 2008);
}
