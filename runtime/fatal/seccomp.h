/* Whether the runtime can go on under a seccomp filter. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* Does the filter allow every system call that the runtime makes? */
bool profrt_filter_allows_runtime(const struct sock_fprog *filter);
