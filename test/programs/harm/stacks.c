/* Says what it can see of signal stacks, and where its handler runs, with and without its own. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

static char own[65536];
static volatile uintptr_t handler_at;

static void handle(int number)
{
    handler_at = (uintptr_t)&number;
}

static void report(const char *base)
{
    stack_t stack;
    struct sigaction action;
    sigaltstack(NULL, &stack);
    sigaction(SIGUSR1, NULL, &action);
    raise(SIGUSR1);
    printf("flags %d, size %zu, blocks 32: %d, on its own: %d, on the thread's: %d\n",
           stack.ss_flags, stack.ss_size, sigismember(&action.sa_mask, 32),
           handler_at - (uintptr_t)own < sizeof own, (uintptr_t)base - handler_at < 65536);
}

int main(void)
{
    char base;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    report(&base);
    sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL);
    report(&base);
}
