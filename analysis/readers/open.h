/* From what a user types to a run in the model. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/readers/reader.h"
#include "analysis/support/registry.h"

/* Completes the model with what an optional part of the runtime recorded. Either may be NULL. */
struct model_extension {
    void (*run_opened)(struct run *run);
    /* Between decoding a thread's nodes, with their exclusive amounts, and summing them. */
    void (*thread_decoded)(struct run *run, const struct thread *thread, struct profile *profile);
};
DECLARE_REGISTRY(model_extension);

/* Opens a RUN argument, or with NULL the newest run in PROF_DIR. Exits with the cause if nothing of
   it can be read; warns on stderr if only a part can. */
struct run *run_open(const char *argument);

/* Frees a run from run_open, and warns of the damage that showed only when its threads were read.
 */
void run_close(struct run *run);

/* Opens exactly this path, and never exits. NULL if no reader knows it; the run has no threads if
   all of it is damaged. */
struct run *run_read(const char *path);
