/* Makes the descriptors of probe sites; see runtime/probe/site.h. */
#pragma once

#include <stdio.h>

#include "runtime/probe/site.h"

#define SITE_ROUTINE 'r'
#define SITE_LOOP 'l'
#define SITE_CALL 'c'
#define SITE_TIMER 't'
#define SITE_PHASE 'p'

/* The values of the -ffile-prefix-map flags, each ending in a newline. They apply to `file`. */
#define PREFIX_MAPS_VARIABLE "PROF_INTERNAL_PREFIX_MAPS"

/* `file` is made absolute, so that reports find the source and every spelling of a header's path
   gives one site. `compiler` may be NULL. */
char *site_descriptor(char kind, const char *name, const char *file, unsigned line,
                      unsigned last_line, const char *compiler);

/* As a line of assembly. */
void write_listed_descriptor(FILE *out, const char *descriptor);

/* As runtime/probe/fortran.h describes. */
char *spell_for_fortran(const char *text);

/* The name of a SITE_LOOP. A SITE_CALL has the callee's name, and the call's file and line. */
char *loop_name(const char *routine, unsigned line);

/* Valid until the next call with another file. */
const char *absolute_path(const char *file);
