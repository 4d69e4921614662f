/* How a run ended. A program answers for the processes that it starts, so their exit statuses, and
   the signals with which it stops them, do not count against the run. */
#pragma once

#include "analysis/model/run.h"

/* X(constant, name), from the best to the worst */
#define RUN_STATES(X)                                                \
    X(RUN_FINISHED, "finished")                                      \
    X(RUN_FAILED, "finished") /* with an exit status other than 0 */ \
    X(RUN_INCOMPLETE, "incomplete")                                  \
    X(RUN_DAMAGED, "damaged")                                        \
    X(RUN_UNFINISHED, "unfinished")                                  \
    X(RUN_SIGNALLED, "signalled")                                    \
    X(RUN_ABORTED, "aborted")                                        \
    X(RUN_UNREADABLE, "unreadable")

enum run_state {
#define X(constant, name) constant,
    RUN_STATES(X)
#undef X
};

/* What the end of one process makes of its run. */
enum run_state process_ending(const struct run *run, const struct process *process);

enum run_state run_state(const struct run *run);
const char *run_state_name(enum run_state state);

/* The first that is not 0, as a shell gives it; NAN if the profile does not record one. */
double run_exit_status(const struct run *run);

/* Is the signal a program's own doing, and not a request to stop? */
bool is_fault(int signal);
