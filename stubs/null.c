/* The do-nothing library. It has every function that the API or a probe may call, by a list that
   the build takes from the runtime, so objects that were built for measuring link against it. */
#include "runtime/probe/probe.h"

/* It has no children, so a probe always calls entry, which gives it back as the frame. */
static struct __prof_node only_node;
__thread struct __prof_node *volatile __prof_current = &only_node;

static void *do_nothing(void)
{
    return &only_node;
}

int __prof_resume(int result, struct __prof_node *node)
{
    (void)node;
    return result;
}

#define NULL_FUNCTION(name) \
    void *null_##name(void) __asm__(#name) __attribute__((weak, alias("do_nothing")));
#include "null_functions.h"
