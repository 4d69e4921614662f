#include "analysis/model/ending.h"

#include <math.h>
#include <signal.h>

bool is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT;
}

/* SIGTERM from outside, as at a batch job's time limit, stops the parent too, which then tells. */
static bool is_child(const struct run *run, const struct process *process)
{
    if (process_is_rank(process) || process->is_forked)
        return process->is_forked;
    FOR_EACH (other, run->processes)
        if (other->id == process->parent_id &&
            !strcmp(process_fact(other, "host"), process_fact(process, "host")))
            return true;
    return false;
}

enum run_state process_ending(const struct run *run, const struct process *process)
{
    switch (process->state) {
    case STATE_FINISHED:
        return process->state_detail && !is_child(run, process) ? RUN_FAILED : RUN_FINISHED;
    case STATE_SIGNALLED:
        return is_fault(process->state_detail) || !is_child(run, process) ? RUN_SIGNALLED
                                                                          : RUN_FINISHED;
    case STATE_RUNNING:
        return RUN_UNFINISHED;
    case STATE_ABORTED:
        return RUN_ABORTED;
    default:
        return RUN_FINISHED;
    }
}

enum run_state run_state(const struct run *run)
{
    enum run_state worst = !run->threads.count ? RUN_UNREADABLE
                           : run->damage.count ? RUN_DAMAGED
                                               : RUN_FINISHED;
    int ranks = 0, last_rank = -1;
    FOR_EACH (process, run->processes) {
        enum run_state ending = process_ending(run, process);
        worst = ending > worst ? ending : worst;
        ranks += process->rank > last_rank;
        last_rank = process->rank;
    }
    return ranks < run->ranks && worst < RUN_INCOMPLETE ? RUN_INCOMPLETE : worst;
}

const char *run_state_name(enum run_state state)
{
#define X(constant, name) name,
    return (const char *[]){RUN_STATES(X)}[state];
#undef X
}

double run_exit_status(const struct run *run)
{
    bool is_known = run->processes.count;
    FOR_EACH (process, run->processes) {
        enum run_state ending = process_ending(run, process);
        if (ending != RUN_FINISHED && ending != RUN_UNFINISHED)
            return process->state_detail + (ending == RUN_SIGNALLED ? 128 : 0);
        is_known &=
            process->identity && ending == RUN_FINISHED && process->state != STATE_FINALIZED;
    }
    return is_known ? 0 : NAN;
}
