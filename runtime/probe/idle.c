/* What inlined probes look at, for the do-nothing library. There is one node, with no callee that
   only counts, so every probe calls out. */
#include "runtime/probe/entries.h"

static struct __prof_node only_node;
static struct __prof_node *only_child[] = {&only_node};
static struct __prof_node only_node = {.__children = only_child};

__thread struct __prof_node *volatile __prof_current = &only_node;
__thread int __prof_open_tails;

/* Marked as timed, so that the exit calls out too. */
#define FRAME ((unsigned long)&only_node | 1)

static unsigned long return_frame(void)
{
    return FRAME;
}

static void store_frame(unsigned long *frame)
{
    *frame = FRAME;
}

#define ENTRY(name, body) __typeof__(body) idle_##name __asm__(#name) __attribute__((alias(#body)))
ENTRY(__prof_enter, return_frame);
ENTRY(__prof_enter_dynamic, return_frame);
ENTRY(__prof_reenter, return_frame);
ENTRY(__prof_take_over, return_frame);
ENTRY(__prof_enter_fortran, store_frame);
ENTRY(prof0enter, store_frame);
ENTRY(prof0enter_, store_frame);

int __prof_resume(int result, struct __prof_node *node)
{
    (void)node;
    return result;
}
