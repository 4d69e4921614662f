#include "runtime/steps/input.h"

#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/record/identity.h"
#include "runtime/system/lock.h"
#include "runtime/system/text.h"

enum {
    LEAST_BYTES = 2048, /* in a step; more than a program reads to learn its own size */
    STEPS_PER_READ = 4, /* since one buffer may serve a few */
};

static uint64_t own_calls;

static struct input_read counts_in(const char *path)
{
    char text[256];
    unsigned calls = read_small_file(path, text, sizeof text) ? 2 : 0; /* one finds the end */
    own_calls += calls;
    return (struct input_read){0, scan_number_after(text, "syscr: "),
                               scan_number_after(text, "rchar: ")};
}

/* Of all the program's threads, since one may read for another. */
static struct input_read input_by(uint64_t step)
{
    char path[64];
    profrt_begin_work();
    struct input_read watcher = counts_in(
        profrt_format(path, sizeof path, "/proc/self/task/%d/io", (int)profrt_process.watcher));
    struct input_read all = counts_in("/proc/self/io");
    profrt_end_work();
    return (struct input_read){step, all.calls - watcher.calls - own_calls,
                               all.bytes - watcher.bytes};
}

bool profrt_steps_read_input(struct input_read *earlier, uint64_t step)
{
    if (profrt_process.ranks > 1) /* their messages may come through read() */
        return false;
    struct input_read before = *earlier, now = *earlier = input_by(step);
    int64_t steps = (int64_t)(step - before.step);
    return before.step && (int64_t)(now.bytes - before.bytes) >= steps * LEAST_BYTES &&
           (int64_t)(now.calls - before.calls) * STEPS_PER_READ >= steps;
}
