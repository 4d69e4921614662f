/* How the driver runs the Fortran instrumentor:

       instrument-fortran [OPTION...] [--prof-...] <SOURCE >REWRITTEN

   On failure it says why, in one line on stderr. */
#pragma once

#include "instrumentor/fortran/source.h"
#include "instrumentor/options.h"

/* A status that means success, but only the plain compile can give the original's messages. */
enum {
    STATUS_NEEDS_PLAIN_RUN = 3
};

struct arguments {
    struct dialect dialect;
    struct probe_options options;
    const char *name;        /* --name=FILE: what the source is called */
    const char *compiler;    /* --compiler=TEXT: for the profile's record */
    const char *unprobed;    /* --unprobed=FILE: made if there are trivial routines to list */
    bool obeys_first_marker; /* -fpreprocessed: the first line names the source */
};

/* Any other word is a flag of the real compiler's, which may say something of the dialect. */
struct arguments read_arguments(int count, char **words);
