/* For a processor that the unwinder does not know. */
#include "runtime/sampling/call_stacks.h"

atomic_uint profrt_unloads;

void profrt_call_stacks_start(void)
{
}
