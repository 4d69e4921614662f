/* A format of prof export. */
#pragma once

#include <stdio.h>

#include "analysis/model/run.h"
#include "analysis/support/registry.h"

/* It has one of the two functions. Both exit with a message on failure. */
struct exporter {
    const char *name, *summary;
    void (*write_stream)(struct run *run, FILE *out);
    void (*write_directory)(struct run *run, const char *path);
    const char *default_path; /* used without -o; NULL means stdout */
    /* If set, exits if the run lacks what the format needs, before an earlier export is emptied. */
    void (*check)(const struct run *run);
};
DECLARE_REGISTRY(exporter);
