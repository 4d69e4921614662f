/* How the driver runs the Fortran instrumentor:

       instrument-fortran [--gnu | --flang] [--read-modules] [OPTION...] <SOURCE >REWRITTEN

   On failure it says why, in one line on stderr. */
#pragma once

#include "instrumentor/count_table.h"
#include "instrumentor/fortran/source.h"
#include "instrumentor/options.h"

/* A status with STATUS_NOTES is a success, and its other bits say what the driver must make up for.
 */
enum {
    STATUS_NOTES = 64,
    STATUS_HIDES_MESSAGES = 1, /* the copy has lost something that the compiler may object to */
    STATUS_ALTERS_MODULES = 2, /* its module files would differ from the original's */
};

struct arguments {
    struct dialect dialect;
    struct probe_options options;
    const char *name;     /* --name=FILE: what the source is called */
    const char *compiler; /* --compiler=TEXT: for the profile's record */
    const char *preface;  /* --preface=FILE: made if there is one; see assembly.h */
    enum count_storage counts;
    bool obeys_first_marker; /* -fpreprocessed: the first line names the source */
};

/* Any other word is a flag of the real compiler's, which may say something of the dialect. */
struct arguments read_arguments(int count, char **words);
