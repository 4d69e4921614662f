/* The kernel's generic events, under PAPI's names for them. PAPI turns them off, with all else, on
   a processor that is newer than its tables, although the kernel can count them there. */
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/papi/group.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define HARDWARE(name, event)                           \
    {                                                   \
        name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event \
    }
#define SOFTWARE(name, event)                           \
    {                                                   \
        name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event \
    }

static const struct {
    const char *name;
    uint32_t type, config;
} events[] = {
    HARDWARE("CYCLES", CPU_CYCLES),
    HARDWARE("CPU-CYCLES", CPU_CYCLES),
    HARDWARE("INSTRUCTIONS", INSTRUCTIONS),
    HARDWARE("CACHE-REFERENCES", CACHE_REFERENCES),
    HARDWARE("CACHE-MISSES", CACHE_MISSES),
    HARDWARE("BRANCHES", BRANCH_INSTRUCTIONS),
    HARDWARE("BRANCH-MISSES", BRANCH_MISSES),
    SOFTWARE("CPU-CLOCK", CPU_CLOCK),
    SOFTWARE("TASK-CLOCK", TASK_CLOCK),
    SOFTWARE("PAGE-FAULTS", PAGE_FAULTS),
    SOFTWARE("MINOR-FAULTS", PAGE_FAULTS_MIN),
    SOFTWARE("MAJOR-FAULTS", PAGE_FAULTS_MAJ),
};

const char *kernel_refusal(int error)
{
    if (error == EACCES || error == EPERM)
        return "the kernel forbids it; see /proc/sys/kernel/perf_event_paranoid";
    if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)
        return "this machine does not provide it; virtual machines often have no hardware counters";
    return profrt_error_text(error);
}

static void close_events(const struct group *group, struct open_group *open, bool inherited)
{
    (void)inherited;
    for (int i = 0; i < group->count && open->handles[i] >= 0; i++)
        profrt_close(open->handles[i]);
}

static const char *open_events(const struct group *group, struct open_group *open)
{
    for (int i = 0; i < group->count; i++) {
        struct perf_event_attr request = {
            .size = sizeof request,
            .type = events[group->codes[i]].type,
            .config = events[group->codes[i]].config,
            .read_format = PERF_FORMAT_GROUP | COUNTER_TIMES,
            .disabled = i == 0,
            .pinned =
                i ==
                0, /* a group that loses its counters then fails to read, and never counts short */
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        if ((open->handles[i] = open_counter(&request, 0, -1, i ? open->handles[0] : -1)) < 0) {
            int error = errno;
            close_events(group, open, false);
            return kernel_refusal(error);
        }
    }
    open->leader = open->handles[0];
    ioctl(open->handles[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
    return NULL;
}

static bool read_events(const struct group *group, struct open_group *open, long long *counts)
{
    long long words[3 + MAX_METRICS]; /* their number and the two times come first */
    size_t size = (size_t)group->count * sizeof *counts, whole = 3 * sizeof *words + size;
    if (own_read(open->handles[0], words, whole) != (long)whole)
        return false;
    memcpy(counts, words + 3, size);
    return true;
}

static const struct group_methods methods = {open_events, read_events, close_events};

const char *find_kernel_event(const char *name, struct group *single)
{
    for (size_t i = 0; !strncasecmp(name, "perf::", 6) && i < sizeof events / sizeof *events; i++) {
        if (!strcasecmp(name + 6, events[i].name)) {
            single->methods = &methods;
            single->codes[0] = (int)i;
            return NULL;
        }
    }
    return "it is not one of the kernel's generic events";
}
