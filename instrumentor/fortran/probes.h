#pragma once

#include <stdio.h>

#include "instrumentor/fortran/scopes.h"
#include "instrumentor/selection.h"

/* Changes the statements of every routine. `compiler` is for the record, and may be NULL.
   The trivial routines are listed in `preface`; see assembly.h. */
void place_probes(struct source *source, const struct selection *selection, const char *compiler,
                  FILE *preface);
