#include "runtime/fatal/signal_stacks.h"

#include "runtime/core/part.h"
#include "runtime/fatal/dispositions.h"
#include "runtime/format/pages.h"
#include "runtime/record/identity.h"
#include "runtime/system/system.h"

enum {
    /* The program's handler for SIGSEGV may run here too. Only the pages that are used cost memory.
     */
    OWN_SIZE = 512 * 1024,
    ROOM_FOR_A_SAMPLE = 32 * 1024,
};

static struct prof_part signal_stacks;

__attribute__((no_sanitize("thread"))) bool profrt_is_own_signal_stack(const stack_t *stack)
{
    const struct prof_thread *thread = profrt_this_thread;
    return thread && stack->ss_sp && stack->ss_sp == thread->part_data[signal_stacks.slot];
}

static void give_stack(struct prof_thread *thread)
{
    stack_t stack;
    void **memory = &thread->part_data[signal_stacks.slot];
    if (!profrt_signal_stack(NULL, &stack) && stack.ss_flags & SS_DISABLE &&
        (*memory || (*memory = pages_new(OWN_SIZE))))
        profrt_signal_stack(&(stack_t){.ss_sp = *memory, .ss_size = OWN_SIZE}, NULL);
}

/* The record's next occupant gets the same memory. */
static void take_stack(struct prof_thread *thread)
{
    (void)thread;
    stack_t stack;
    if (!profrt_signal_stack(NULL, &stack) && profrt_is_own_signal_stack(&stack))
        profrt_signal_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* ThreadSanitizer calls this before it is ready itself. */
__attribute__((weak, no_sanitize("thread"))) int sigaltstack(const stack_t *stack, stack_t *old)
{
    bool is_set = stack && !(stack->ss_flags & SS_DISABLE);
    if (is_set && stack->ss_size < ROOM_FOR_A_SAMPLE)
        FOR_EACH_PART (part, avoid_signal_stacks)
            part->avoid_signal_stacks();
    int status = profrt_signal_stack(stack, old);
    if (status)
        return status;
    if (old && profrt_is_own_signal_stack(old))
        *old = (stack_t){.ss_flags = SS_DISABLE};
    if (is_set && profrt_process.has_started)
        profrt_allow_signal_stacks();
    if (stack && !is_set && profrt_this_thread)
        give_stack(profrt_this_thread);
    return 0;
}

/* It may have been set before the runtime started, as a sanitizer's is. */
static bool start(void)
{
    stack_t stack;
    if (!profrt_signal_stack(NULL, &stack) && !(stack.ss_flags & SS_DISABLE))
        profrt_allow_signal_stacks();
    return true;
}

static struct prof_part signal_stacks = {
    .start = start, .thread_starts = give_stack, .thread_ends = take_stack};
PROFRT_BUILT_IN_PART(signal_stacks);
