/* A sampled stack, while a Kokkos kernel runs: the kernel's callers, then Kokkos's machinery and
   the kernel's body, for all of which its label stands, then what the body calls. */
#pragma once

#include "analysis/sampling/stack.h"

/* How many calls lead up to the kernel; all of them if it was inlined without a trace. */
size_t calls_before_kernel(const call_list *calls);

/* Of a call that does not come before the kernel. */
bool is_kernel_itself(const call_list *calls, size_t at);
