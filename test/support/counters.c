#include "test/support/counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "config.h"
#include "test/support/shell.h"

bool can_count_software_events(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_PAGE_FAULTS,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0UL);
    if (counter >= 0)
        close(counter);
    return HAVE_PAPI && counter >= 0;
}

const char *lacks_io_counts(void)
{
    return shell("grep -q 'syscr: [1-9]' /proc/self/io").status
               ? "this kernel does not count system calls"
               : NULL;
}
