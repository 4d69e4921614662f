#include "runtime/system/reserve.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/resource.h>

#include "runtime/format/pages.h"
#include "runtime/system/system.h"

enum {
    LARGEST_RESERVE = 64 * 1024 * 1024,
    RESERVED_PART = 64, /* of the limit */
    AMPLE_STACK = 64 * 1024,
};

static void *_Atomic reserve;
static size_t reserve_size;

size_t profrt_memory_limit(void)
{
    struct rlimit space, data;
    if (getrlimit(RLIMIT_AS, &space) || getrlimit(RLIMIT_DATA, &data))
        return SIZE_MAX;
    return space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
}

void profrt_reserve_memory(void)
{
    size_t limit = profrt_memory_limit();
    if (limit == SIZE_MAX)
        return;
    reserve_size =
        limit / RESERVED_PART < LARGEST_RESERVE ? limit / RESERVED_PART : LARGEST_RESERVE;
    reserve = pages_new(reserve_size);
}

void profrt_release_memory(void)
{
    pages_free(atomic_exchange(&reserve, NULL), reserve_size);
}

struct errand {
    bool (*task)(void *);
    void *argument;
    bool result;
};

static int run_errand(void *data)
{
    struct errand *errand = data;
    profrt_close(STDIN_FILENO);
    errand->result = errand->task(errand->argument);
    return 0;
}

/* A thread with a copy of the descriptors. The caller waits, and lends its thread-local storage. */
bool profrt_with_free_descriptor(bool (*task)(void *), void *argument)
{
    struct errand errand = {task, argument, false};
    char *stack = pages_new(AMPLE_STACK);
    if (stack)
        clone(run_errand, stack + AMPLE_STACK,
              CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, &errand);
    pages_free(stack, AMPLE_STACK);
    return errand.result;
}

#if defined(__x86_64__)
/* Keeps a frame pointer, so that a walk of the stack finds its way back to the first one. */
void profrt_call_on_stack(void *argument, void (*task)(void *), char *top);
__asm__(".pushsection .text\n"
        ".globl profrt_call_on_stack\n"
        ".hidden profrt_call_on_stack\n"
        ".type profrt_call_on_stack, @function\n"
        "profrt_call_on_stack:\n"
        ".cfi_startproc\n"
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "call *%rsi\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n"
        ".popsection");

struct move {
    void (*task)(void *);
    void *argument;
    stack_t signal_stack;
};

/* A fault would otherwise start again at the top of the signal stack, which is in use. */
static void run_moved(void *data)
{
    struct move *move = data;
    profrt_signal_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    move->task(move->argument);
    move->signal_stack.ss_flags &= ~SS_ONSTACK;
    profrt_signal_stack(&move->signal_stack, NULL);
}
#endif

void profrt_with_ample_stack(void (*task)(void *), void *argument)
{
#if defined(__x86_64__)
    struct move move = {.task = task, .argument = argument};
    if (!profrt_signal_stack(NULL, &move.signal_stack) &&
        (move.signal_stack.ss_flags & SS_ONSTACK) && move.signal_stack.ss_size < AMPLE_STACK) {
        char *stack = pages_new(AMPLE_STACK);
        if (stack) {
            profrt_call_on_stack(&move, run_moved, stack + AMPLE_STACK);
            pages_free(stack, AMPLE_STACK);
            return;
        }
    }
#endif
    task(argument);
}
