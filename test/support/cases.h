/* A case, in test/cases, is a folder whose Makefile builds ./app, and whose `calls` file lists
   NAME TAB COUNT, summed over threads and processes. With a file named `mpi` it runs on two ranks.
 */
#pragma once

#include <stddef.h>

/* The cases whose names match a shell pattern. */
size_t count_cases(const char *pattern);

/* Builds the `index`th plainly, with --prof-all and by default. All three must say the same when
   built, and print and exit alike. With --prof-all every count must match; by default only a
   routine whose line ends in TAB trivial may be absent. `compilers`, such as "CC=clang", replaces
   the configured ones, or is "". */
void check_case(const char *pattern, size_t index, const char *compilers);
