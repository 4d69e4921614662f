#include "runtime/fatal/dispositions.h"

#include <stdatomic.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/system/lock.h"
#include "runtime/system/system.h"

/* The C library's own, under names that are not interposed. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

#define BIT SIGNAL_BIT
#define FAULTS                                                                              \
    (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGABRT) | BIT(SIGTRAP) | \
     BIT(SIGSYS))
/* These end no process, or cannot be caught, or are the C library's own. */
#define OTHERS                                                                                 \
    (BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGTSTP) | BIT(SIGTTIN) | \
     BIT(SIGTTOU) | BIT(SIGKILL) | BIT(SIGSTOP) | BIT(SAMPLE_SIGNAL) | BIT(SAMPLE_SIGNAL + 1))

static _Atomic uint64_t taken;
static atomic_bool program_has_signal_stack;
static atomic_bool interrupts[NSIG];

/* Two copies, so that a handler reads a whole one while another thread writes the next. */
static struct {
    struct sigaction copies[2];
    atomic_uint current;
} wanted[NSIG];

static struct sigaction wanted_for(int number)
{
    return wanted[number].copies[wanted[number].current];
}

static void remember(int number, const struct sigaction *action)
{
    unsigned spare = !wanted[number].current;
    wanted[number].copies[spare] = *action;
    wanted[number].current = spare;
}

/* The C library's sigaddset refuses this one. */
__attribute__((no_sanitize("thread"))) static void block_samples(struct sigaction *action,
                                                                 bool blocks)
{
    uint64_t *mask = (uint64_t *)&action->sa_mask;
    *mask = blocks ? *mask | BIT(SAMPLE_SIGNAL) : *mask & ~BIT(SAMPLE_SIGNAL);
}

/* A handler's own stack may have no room for a sample, and the runtime's is not its own. */
__attribute__((no_sanitize("thread"))) static struct sigaction for_kernel(struct sigaction action)
{
    block_samples(&action, action.sa_flags & SA_ONSTACK);
    return action;
}

static int tell_kernel(int number, const struct sigaction *action)
{
    struct sigaction real = for_kernel(*action);
    if (!program_has_signal_stack)
        real.sa_flags &= ~SA_ONSTACK;
    if (action->sa_handler == SIG_DFL) {
        sigfillset(&real.sa_mask);
        real.sa_flags = SA_ONSTACK | SA_RESTART;
    }
    if (action->sa_handler != SIG_IGN) {
        /* After a stack overflow no handler could run on the thread's own stack. */
        real.sa_flags = (real.sa_flags & ~(int)SA_RESETHAND) | SA_SIGINFO |
                        (number == SIGSEGV ? SA_ONSTACK : 0);
        real.sa_sigaction = profrt_on_fatal_signal;
    }
    return __sigaction(number, &real, NULL);
}

static int install(int number, const struct sigaction *action)
{
    remember(number, action);
    return tell_kernel(number, action);
}

/* As `wanted` has it from the start, so that the table's pages need not be touched. */
static bool is_untouched(const struct sigaction *action)
{
    return action->sa_handler == SIG_DFL && !action->sa_flags &&
           !*(const uint64_t *)&action->sa_mask;
}

void profrt_take_over_signals(void)
{
    /* The kernel drops these for a container's first process, where a handler would interrupt it.
     */
    uint64_t signals = profrt_getpid() == 1 ? FAULTS : ~OTHERS;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (signals & BIT(number) && !__sigaction(number, NULL, &action) &&
            !(is_untouched(&action) ? tell_kernel : install)(number, &action))
            taken |= BIT(number);
    }
}

void profrt_allow_signal_stacks(void)
{
    if (atomic_exchange(&program_has_signal_stack, true) || profrt_getpid() != profrt_process.id)
        return;
    profrt_lock();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = wanted_for(number), present;
        if (taken & BIT(number) && action.sa_flags & SA_ONSTACK &&
            !__sigaction(number, NULL, &present) && present.sa_sigaction == profrt_on_fatal_signal)
            install(number, &action);
    }
    profrt_unlock();
}

void profrt_give_back_signals(void)
{
    uint64_t signals = atomic_exchange(&taken, 0);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = wanted_for(number);
        if (signals & BIT(number))
            __sigaction(number, &action, NULL);
    }
}

struct sigaction profrt_deliver_disposition(int number)
{
    struct sigaction action = wanted_for(number);
    if (action.sa_flags & SA_RESETHAND) {
        struct sigaction reset = action;
        reset.sa_handler = SIG_DFL;
        remember(number, &reset);
    }
    return action;
}

void profrt_release_signal(int number)
{
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static int exchange(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction next = action ? *action : (struct sigaction){0}, before;
    /* A child of vfork shares this table with its parent, and must leave it alone. */
    bool is_borrowed = profrt_getpid() != profrt_process.id;
    if (is_borrowed)
        profrt_begin_work();
    else
        profrt_lock();
    /* Something may have gone round these functions, as system and sigset do. */
    int status = __sigaction(number, NULL, &before);
    if (before.sa_sigaction == profrt_on_fatal_signal)
        before = wanted_for(number);
    if (action && next.sa_sigaction == profrt_on_fatal_signal)
        next = wanted_for(number);
    if (action)
        status = is_borrowed ? __sigaction(number, &next, NULL) : install(number, &next);
    if (is_borrowed)
        profrt_end_work();
    else
        profrt_unlock();
    if (old)
        *old = before;
    return status;
}

#define IS_TAKEN(number) ((number) > 0 && (number) < NSIG && taken & BIT(number))

/* ThreadSanitizer calls this before it is ready to run instrumented code. */
__attribute__((weak, no_sanitize("thread"))) int
sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (IS_TAKEN(number))
        return exchange(number, action, old);
    struct sigaction real = action ? for_kernel(*action) : (struct sigaction){0};
    int status = __sigaction(number, action ? &real : NULL, old);
    if (!status && old)
        block_samples(old, false);
    return status;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    if (!(flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    return sigaction(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

__attribute__((weak)) sighandler_t signal(int number, sighandler_t handler)
{
    if (number <= 0 || number >= NSIG || handler == SIG_ERR)
        return ssignal(number, handler);
    return set_handler(number, handler, interrupts[number] ? 0 : SA_RESTART);
}

/* The C library's would keep the choice where only its own `signal` sees it. */
__attribute__((weak)) int siginterrupt(int number, int interrupt)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action))
        return -1;
    interrupts[number] = interrupt;
    action.sa_flags = interrupt ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}

/* What `signal` means in a program compiled as strict ISO C. */
__attribute__((weak)) sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return handler == SIG_ERR ? ssignal(number, handler)
                              : set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}
