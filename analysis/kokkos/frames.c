#include "analysis/kokkos/frames.h"

#include "analysis/support/text.h"
#include "analysis/symbols/cxx_names.h"

static bool is_machinery(const struct call *call)
{
    return call->role == CODE_OF_OPENMP ||
           (call->frame && after_any(call->frame->routine, "Kokkos:: desul:: .omp_outlined"));
}

static bool is_functor(const struct call *call)
{
    return call->frame && is_call_operator(call->frame->routine);
}

size_t calls_before_kernel(const call_list *calls)
{
    /* Frames that are inlined from the system's headers are gone, Kokkos's among them. */
    size_t first = calls->count;
    for (size_t i = 0; i < calls->count; i++) {
        if (is_machinery(&calls->items[i]))
            return i;
        if (is_functor(&calls->items[i]) && !(i && is_functor(&calls->items[i - 1])))
            first = i;
    }
    return first;
}

bool is_kernel_itself(const call_list *calls, size_t at)
{
    const struct call *call = &calls->items[at];
    while (call > calls->items && is_functor(call) && is_functor(call - 1))
        call--;
    return is_machinery(&calls->items[at]) ||
           (is_functor(call) && ((call > calls->items && is_machinery(call - 1)) ||
                                 call == calls->items + calls_before_kernel(calls)));
}
