/* A fatal signal goes to the program's handler if it has one. Otherwise the profile is saved and
   the signal is sent again, to arrive with its default action as this handler returns. The status
   and the core are then those of the plain program. */
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/part.h"
#include "runtime/core/process.h"
#include "runtime/fatal/crash.h"
#include "runtime/fatal/dispositions.h"
#include "runtime/fatal/signal_stacks.h"
#include "runtime/output/storage.h"
#include "runtime/system/system.h"

static void save_for(const siginfo_t *info, const void *context)
{
    profrt_note_crash(info, context);
    profrt_save(STATE_SIGNALLED, info->si_signo);
}

static void die(siginfo_t *info, const void *context)
{
    profrt_block_signals();
    if (profrt_getpid() == profrt_process.id && profrt_begin_dying())
        save_for(info, context);
    profrt_release_signal(info->si_signo);
    pid_t process = profrt_getpid(), thread = profrt_gettid();
    if (syscall(SYS_rt_tgsigqueueinfo, process, thread, info->si_signo, info))
        syscall(SYS_tgkill, process, thread, info->si_signo);
    /* Returning would restore a mask that blocks it, if it came during sigsuspend or pselect. */
    sigdelset(&((ucontext_t *)context)->uc_sigmask, info->si_signo);
}

/* Without our stack, the kernel would have had nowhere to run the program's handler. */
static bool could_not_have_run(const struct sigaction *action, const siginfo_t *info,
                               const void *context)
{
    bool stack_is_ours = profrt_is_own_signal_stack(&((const ucontext_t *)context)->uc_stack);
    return (stack_is_ours || !(action->sa_flags & SA_ONSTACK)) &&
           profrt_is_stack_overflow(info, context);
}

void profrt_on_fatal_signal(int number, siginfo_t *info, void *context)
{
    profrt_abandon_stack_walk();
    struct sigaction action = profrt_deliver_disposition(number);
    if (action.sa_handler == SIG_IGN)
        return;
    if (action.sa_handler == SIG_DFL || could_not_have_run(&action, info, context)) {
        die(info, context);
        return;
    }
    /* A handler that reports the fault and raises it again, as gfortran's does, hides its origin.
     */
    if (info->si_code > 0 &&
        (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL))
        profrt_note_fault(info, context);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    /* abort ends the process once the handler returns, by a way that no handler sees. */
    if (number == SIGABRT && info->si_code == SI_TKILL && profrt_getpid() == profrt_process.id)
        save_for(info, context);
}

static bool start(void)
{
    profrt_take_over_signals();
    return true;
}

static struct prof_part fatal_signals = {
    .start = start,
    .encode = profrt_encode_crash,
};
PROFRT_BUILT_IN_PART(fatal_signals);
