/* CUPTI serves one tool at a time, and a program may be such a tool, as PyTorch is with its
   profiler on. prof records until the program first turns to CUPTI, and then leaves it to the
   program. */
#include <string.h>

#include "runtime/gpu/cupti_adapter.h"
#include "runtime/interpose/rebind.h"
#include "runtime/system/loaded_elf.h"

static bool may_register;

static void *note_import(const struct reference *reference)
{
    may_register |= !strcmp(reference->symbol, "cuptiActivityRegisterCallbacks");
    return reference->target;
}

/* A flush fails until somebody has registered callbacks, which ours would replace. */
bool cupti_is_taken(void)
{
    profrt_rebind_each(note_import);
    return may_register && CUPTI(cuptiActivityFlushAll)(0) == CUPTI_SUCCESS;
}

/* None of these has more than four parameters, and all are integers or pointers. */
#define YIELDING(name)                                             \
    static CUptiResult (*real_##name)(long, long, long, long);     \
    static CUptiResult hook_##name(long a, long b, long c, long d) \
    {                                                              \
        if (!profrt_busy)                                          \
            cupti_stop();                                          \
        return real_##name(a, b, c, d);                            \
    }

YIELDING(cuptiSubscribe)
YIELDING(cuptiSubscribe_v2)
YIELDING(cuptiActivityRegisterCallbacks)
YIELDING(cuptiActivityEnable)

void cupti_yield_when_asked(void)
{
    static struct rebinding entries[] = {
        REBINDING(cuptiSubscribe, 0), REBINDING(cuptiSubscribe_v2, 0),
        REBINDING(cuptiActivityRegisterCallbacks, 0), REBINDING(cuptiActivityEnable, 0)};
    profrt_rebind(entries, sizeof entries / sizeof *entries);
}
