#include "runtime/sites/jumps.h"

#include "runtime/core/measure.h"
#include "runtime/record/metrics.h"

unsigned long __prof_here(void)
{
    return (unsigned long)profrt_current;
}

int __prof_resume(int result, unsigned long here)
{
    struct prof_node *node = (struct prof_node *)here;
    if (result)
        profrt_open_tail_calls = 0;
    if (UNLIKELY(profrt_metrics.count > 1) && result)
        profrt_counters_abandon_read();
    if (profrt_current != node && node != &profrt_no_node) {
        struct prof_thread *thread = profrt_thread();
        if (thread)
            profrt_move_to(thread, profrt_tree_mirror(thread, node));
    }
    return result;
}

/* Timers and library calls have no stack pointer. They end only with a routine above them. */
void profrt_unwind_to(uintptr_t stack)
{
    struct prof_thread *thread = profrt_this_thread;
    struct prof_node *caller = NULL;
    for (struct prof_node *node = profrt_current; node && node->stack < stack; node = node->parent)
        caller = node->stack ? node->parent : caller;
    if (thread && caller && caller->thread == thread && !profrt_busy) {
        profrt_open_tail_calls = 0;
        profrt_move_to(thread, caller);
    }
}

void __prof_caught(void)
{
    profrt_unwind_to((uintptr_t)__builtin_dwarf_cfa());
}
