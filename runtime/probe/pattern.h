/* TAU's patterns. Its routine patterns are written against signatures such as
   "double *dot(int, double *) C", so they are matched part by part, and a part that is not known
   (at run time, C's types are not) matches anything. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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

/* Keys spare trying each of a long list of patterns. A pattern can match only what has its key,
   unless that is 0. A routine has two, which may be equal. Other keys are above UINT32_MAX. */
uint64_t routine_pattern_key(const struct routine_pattern *pattern);
void routine_keys(const struct routine_identity *routine, uint64_t keys[2]);
uint64_t file_pattern_key(const char *pattern);
uint64_t path_key(const char *path);

/* `any_run` stands for any run of characters, and ? for one. */
bool wildcard_matches(const char *pattern, const char *text, char any_run, bool any_case);
