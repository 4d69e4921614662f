/* Sample programs that say in comments what their profile must hold. */
#pragma once

#include "test/support/table.h"

/* Builds test/programs/`program` with `compiler` and `flags`, plainly and through the wrapper with
   `options`. Both builds must be silent, and both programs must print the same. Returns the CSV. */
struct table build_both_ways(const char *compiler, const char *flags, const char *options,
                             const char *program);

/* The calls of the regions with exactly this name. */
long calls_named(const struct table *table, const char *name);

/* Calls `check` for each line of the program that holds `mark`, with what follows it. */
void check_marks(const char *program, const char *mark,
                 void (*check)(const struct table *table, int line, char *text),
                 const struct table *table);
