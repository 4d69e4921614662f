/* Makes the descriptors of probe sites; see runtime/probe/site.h. */
#pragma once

#include "runtime/probe/site.h"

#define SITE_ROUTINE 'r'
#define SITE_LOOP 'l'
#define SITE_CALL 'c'
#define SITE_TIMER 't'
#define SITE_PHASE 'p'

/* `file` is made absolute, so that reports find the source and every spelling of a header's path
   gives one site. `compiler` may be NULL. */
char *site_descriptor(char kind, const char *name, const char *file, unsigned line,
                      unsigned last_line, const char *compiler);
