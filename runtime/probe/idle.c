/* For the do-nothing library: the variable that probes read, and the functions whose result they
   use. An entry mutes its routine at once. */
#define PROF_OWNS_OFFSETS
#include <limits.h>

#include "runtime/probe/probe.h"

extern __thread long __prof_offsets[PROF_MOST_TABLES];
__thread long __prof_offsets[PROF_MOST_TABLES];
__thread const void *volatile __prof_giver;

unsigned long __prof_start(__prof_count *count, unsigned long key, const char *descriptor)
{
    (void)key, (void)descriptor;
    *count = LLONG_MAX / 2;
    return 0;
}

unsigned long __prof_before_tail_call(unsigned long frame)
{
    (void)frame;
    return 0;
}

static void mute_fortran(unsigned long *frame, __prof_count *count)
{
    *frame = __prof_start(count, 0, "");
}

#define ALIAS(name, body) __typeof__(body) idle_##name __asm__(#name) __attribute__((alias(#body)))
ALIAS(prof0start, mute_fortran);
ALIAS(prof0start_, mute_fortran);

int __prof_resume(int result, unsigned long node)
{
    (void)node;
    return result;
}
