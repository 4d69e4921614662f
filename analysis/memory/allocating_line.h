/* The variables that a line allocates. The answers are saved with the run's names, so they outlive
   changes to the source. */
#pragma once

#include "analysis/memory/statement.h"
#include "analysis/symbols/code.h"

/* A letter of enum statement_kind and then names, or "" if the source cannot be read. */
const char *allocating_line(const struct run *run, struct code_module module,
                            const struct code_frame *frame);

bool is_fortran_source(const char *file);

/* The names that a line of C or C++ passes to a routine, or declares for it; "" if none are known.
 */
const char *arguments_on_line(const struct run *run, struct code_module module, const char *file,
                              uint32_t line, const char *routine);
