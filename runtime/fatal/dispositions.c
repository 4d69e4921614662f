#include "runtime/fatal/dispositions.h"

#include <stdatomic.h>
#include <unistd.h>

#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/system.h"

/* The C library's own, under names that are not interposed. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

#define BIT(number) (1U << (number))
#define FAULTS \
    (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGABRT) | BIT(SIGTRAP))
#define REQUESTS                                                                             \
    (BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGQUIT) | BIT(SIGTERM) | BIT(SIGXCPU) | BIT(SIGXFSZ) | \
     BIT(SIGPIPE) | BIT(SIGALRM) | BIT(SIGUSR1) | BIT(SIGUSR2))

enum {
    SIGNALS = 32
};

static atomic_uint taken;
static atomic_bool interrupts[NSIG];

/* Two copies, so that a handler reads a whole one while another thread writes the next. */
static struct {
    struct sigaction copies[2];
    atomic_uint current;
} wanted[SIGNALS];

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

static int install(int number, const struct sigaction *action)
{
    struct sigaction real = *action;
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
    remember(number, action);
    return __sigaction(number, &real, NULL);
}

void profrt_take_over_signals(void)
{
    /* The kernel drops these for a container's first process, where a handler would interrupt it.
     */
    unsigned signals = FAULTS | (profrt_getpid() == 1 ? 0 : REQUESTS);
    for (int number = 1; number < SIGNALS; number++) {
        struct sigaction action;
        if (signals & BIT(number) && !__sigaction(number, NULL, &action) &&
            !install(number, &action))
            taken |= BIT(number);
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

#define IS_TAKEN(number) ((number) > 0 && (number) < SIGNALS && taken & BIT(number))

/* ThreadSanitizer calls this before it is ready to run instrumented code. */
__attribute__((weak, no_sanitize("thread"))) int
sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return IS_TAKEN(number) ? exchange(number, action, old) : __sigaction(number, action, old);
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
