/* TAU's patterns. Its routine patterns are written against signatures such as
   "double *dot(int, double *) C", so they are matched part by part, and a part that is not known
   (at run time, C's types are not) matches anything. */
#pragma once

#include <stdbool.h>

#include "runtime/select/literals.h"

/* Matching runs where malloc may not, so longer signatures are cut. */
enum {
    LONGEST_SIGNATURE = 1024
};

struct routine_identity {
    const char *name;       /* as in the profile: solve, mesh::Grid::refine(int), heat::step */
    const char *file;       /* where it is defined */
    const char *result;     /* its result's type, or NULL */
    const char *parameters; /* "(int, double *)", or NULL if not known or already in the name */
    bool is_fortran;        /* letter case does not count, and the module may be left out */
};

struct routine_pattern {
    char *whole; /* owns the other parts */
    const char *result, *name, *parameters;
};

/* False when memory has run out. Free `whole` afterwards. */
bool routine_pattern_make(struct routine_pattern *pattern, const char *text);
bool routine_pattern_matches(const struct routine_pattern *pattern,
                             const struct routine_identity *routine);

/* With * and ?. A relative pattern is matched against the end of the path, from a slash on. */
bool file_pattern_matches(const char *pattern, const char *path);

/* A part of the pattern that is in every signature, or every path, that it matches. */
struct literal routine_pattern_literal(const struct routine_pattern *pattern);
struct literal file_pattern_literal(const char *pattern);

/* Returns `text`. */
char *write_signature(char text[LONGEST_SIGNATURE], const struct routine_identity *routine);

/* True of a pattern such as "int #(int)", which needs types to match anything. */
bool routine_pattern_needs_types(const struct routine_pattern *pattern);

/* `any_run` stands for any run of characters, and ? for one. */
bool wildcard_matches(const char *pattern, const char *text, char any_run, bool any_case);
