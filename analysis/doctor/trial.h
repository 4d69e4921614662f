/* A checkup's way of trying something for real. */
#pragma once

#include "analysis/model/run.h"

struct trial {
    bool succeeded;
    char *first_message; /* the first line that it printed; allocated */
    struct run *run;     /* what it recorded, or NULL */
};

/* Runs a shell script in an empty temporary directory, with $prof the toolkit's tree and with the
   runs going to that directory. Nothing is left behind. */
struct trial run_trial(const char *script);
void trial_free(struct trial *trial);
