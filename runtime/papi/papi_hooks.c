/* PAPI opens the kernel's counters at the lowest free descriptors, lets them outlast an exec, and
   does not ask for how long they ran. It has no option for any of this, so its own two ways to the
   kernel lead here. They act only during prof's calls of PAPI. */
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/interpose/rebind.h"
#include "runtime/papi/group.h"
#include "runtime/system/loaded_elf.h"

__thread struct open_group *group_in_papi __attribute__((tls_model("global-dynamic")));

static bool sees_reads;

static long hook_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    struct open_group *open = group_in_papi;
    if (number != SYS_perf_event_open || !open)
        return syscall(number, a, b, c, d, e, f);
    struct perf_event_attr *request = (void *)a; // NOLINT(performance-no-int-to-ptr)
    int thread = (int)b, leader = (int)d;
    uint64_t format = request->read_format;
    bool gains_times = sees_reads && thread != -1 && leader == -1 && !(format & COUNTER_TIMES);
    request->read_format |= gains_times ? COUNTER_TIMES : 0;
    int counter = open_counter(request, thread, (int)c, leader);
    request->read_format = format;
    if (gains_times || counter == open->leader)
        open->leader = gains_times ? counter : -1;
    return counter;
}

/* The two times follow the first word, and PAPI does not expect them. */
static ssize_t hook_read(int descriptor, uint64_t *words, size_t capacity)
{
    ssize_t size = read(descriptor, words, capacity), added = 2 * sizeof *words;
    if (group_in_papi)
        count_own_io(descriptor, false, size);
    if (!group_in_papi || descriptor != group_in_papi->leader || size <= added)
        return size;
    memmove(words + 1, words + 3, (size_t)(size - added) - sizeof *words);
    return size - added;
}

static void *choose_hook(const struct reference *reference)
{
    if (!profrt_library_is_among(reference->object, (const char *[]){"libpapi.so", NULL}))
        return reference->target;
    sees_reads |= !strcmp(reference->symbol, "read");
    return !strcmp(reference->symbol, "syscall") ? (void *)hook_syscall
           : !strcmp(reference->symbol, "read")  ? (void *)hook_read
                                                 : reference->target;
}

void hook_papi(void)
{
    profrt_rebind_each(choose_hook);
}
