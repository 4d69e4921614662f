/* Fortran has no inline assembly, but the GNU assembler reads several inputs as one. So what cannot
   be said in the source goes into a preface, which it reads before gfortran's output. The object
   works just as well without it. */
#pragma once

#include <stdio.h>

#include "instrumentor/fortran/arguments.h"

/* Adds a trivial routine's descriptor to SITE_UNPROBED_SECTION. */
void write_unprobed(FILE *preface, const char *descriptor);

/* Has the assembler put the counted path of a routine's probes in place of their calls, as
   __prof_enter_inline and __prof_cleanup_inline do in C. Writes nothing except on x86-64. */
void write_inline_probes(FILE *preface, const struct arguments *arguments);
