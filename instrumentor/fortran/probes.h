#pragma once

#include "instrumentor/fortran/assembly.h"
#include "instrumentor/fortran/scopes.h"
#include "instrumentor/selection.h"

/* Changes the statements of every routine. `compiler` is for the record, and may be NULL. */
void place_probes(struct source *source, const struct selection *selection, const char *compiler,
                  struct preface *preface);
