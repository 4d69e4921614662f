/* For a processor that the unwinder does not know. */
#include "runtime/sampling/call_stacks.h"

atomic_uint profrt_unloads;

bool profrt_allocated_in_constructor_of(const char *const *libraries)
{
    (void)libraries;
    return false;
}

void profrt_call_stacks_start(void)
{
}
