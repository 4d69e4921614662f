/* The kinds of profile, and the runs of any kind in a directory. */
#pragma once

#include "analysis/model/run.h"
#include "analysis/support/registry.h"

/* A kind of profile. */
struct reader {
    /* Is the file or directory one run of this kind? */
    bool (*recognises)(const char *path);
    /* Fills a new run, and notes in its `damage` what could not be read. */
    void (*read)(struct run *run);
};
DECLARE_REGISTRY(reader);

/* NULL if the path is not one run of any kind. */
const struct reader *reader_for(const char *path);

/* PROF_DIR, or its default. */
const char *runs_directory(void);

typedef text_list path_list;

/* The runs in a directory, oldest first; or at most `most`, newest first. */
path_list list_runs(const char *directory);
path_list newest_runs(const char *directory, size_t most);
