#include "runtime/sampling/scanner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/background.h"
#include "runtime/core/clock.h"
#include "runtime/core/pause.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/sampling/sampler.h"

#define SHORTEST_PAUSE (5 * MILLISECOND)
#define LONGEST_PAUSE (60 * MILLISECOND)
#define THREADS "/proc/self/task"

enum {
    SCANS_BETWEEN_LISTINGS = 16,
    RECENT_SCANS = 8,
    WALL_PER_OWN_CPU = 400, /* the scanner aims to keep to 0.25% of a core */
};

/* Defined under a sanitizer, where the child of a fork cannot safely start a thread. */
extern void __sanitizer_set_report_path(const char *path)
    __attribute__((weak, visibility("default")));

static atomic_bool is_started, sees_blocking;
static struct unwinder unwinder;
static struct stack stack;
static uint64_t scans_since_blocked;

/* The C library registers a list for each thread it makes. The runtime's own threads have none. */
static bool is_of_program(pid_t id)
{
    void *list = NULL;
    return syscall(SYS_get_robust_list, id, &list, &(size_t){0}) ? errno != ESRCH : list != NULL;
}

static void list_threads(void)
{
    static _Alignas(struct dirent64) char entries[4096];
    int directory = profrt_open(THREADS, O_RDONLY | O_DIRECTORY);
    if (directory < 0)
        return;
    for (long size; (size = syscall(SYS_getdents64, directory, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            pid_t id = (pid_t)scan_field(&(const char *){entry->d_name}, 10);
            at += entry->d_reclen;
            if (!id || sampler_of(id) || !is_of_program(id))
                continue;
            profrt_lock();
            sampler_start_alone(id);
            profrt_unlock();
        }
    }
    profrt_close(directory);
}

/* The directory has a link for each thread, so most scans need not read it. */
static long count_unsampled_threads(void)
{
    struct stat status;
    long count = syscall(SYS_newfstatat, AT_FDCWD, THREADS, &status, 0) ? 0 : (long)status.st_nlink;
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next)
        count -= sampler->id != 0;
    return count;
}

static size_t read_system_call(pid_t id, char *text, size_t capacity)
{
    char path[64];
    return read_small_file(profrt_format(path, sizeof path, THREADS "/%d/syscall", id), text,
                           capacity);
}

/* The kernel says "running", or else ends the line with the stack pointer and program counter. */
static bool unwind_if_blocked(pid_t id)
{
    char text[256];
    read_system_call(id, text, sizeof text);
    uintptr_t stack_pointer = 0, counter = 0;
    for (const char *at = text; (at = strstr(at, "0x"));) {
        stack_pointer = counter;
        counter = scan_field(&at, 16);
    }
    if (counter)
        unwind_blocked(&unwinder, counter, stack_pointer, &stack);
    return counter;
}

static uint32_t probe_of(const struct sampler *sampler)
{
    const struct prof_thread *record = sampler->record;
    profrt_threads_hold();
    struct __prof_node *volatile *current = record ? record->current : NULL;
    uint32_t probe = sampler_probe(sampler, current ? *current : NULL);
    profrt_threads_release();
    return probe;
}

static void sample_if_blocked(struct sampler *sampler, int64_t cpu_time, int64_t interval)
{
    struct sighting *seen = &sampler->seen;
    int64_t ran = cpu_time - seen->cpu_time;
    uint32_t probe = 0;
    if (ran)
        seen->blocked_at = NULL;
    if (!seen->blocked_at) {
        if (ran > interval - interval / 32 || !unwind_if_blocked(seen->id))
            return;
        probe = probe_of(sampler);
        scans_since_blocked = 0;
        /* A thread that has woken meanwhile was still blocked, but where is no longer known. */
        if (thread_cpu_time(seen->id) != cpu_time && stack.count) {
            stack.count = 1;
            stack.is_complete = false;
        }
    }
    if (atomic_flag_test_and_set(&sampler->tree_in_use))
        return;
    if (seen->blocked_at || (seen->blocked_at = stack_tree_find(&sampler->tree, probe, &stack))) {
        seen->blocked_at->blocked += interval;
        seen->blocked_at->count++;
    }
    atomic_flag_clear(&sampler->tree_in_use);
}

/* Only a thread that computes gets an event. It loses it while its signals do not arrive, because
   an event's signals queue, and the kernel answers a full queue with SIGIO. */
static void review_event(struct sampler *sampler, int64_t cpu_time)
{
    struct sighting *seen = &sampler->seen;
    uint64_t count = sampler->interrupt_count;
    bool is_answering = count != seen->interrupt_count;
    if (is_answering)
        seen->cpu_time_at_interrupt = cpu_time;
    seen->interrupt_count = count;
    bool offers = is_answering && !seen->was_offered_event;
    if (!offers &&
        !(sampler->interrupts.event && cpu_time - seen->cpu_time_at_interrupt > 50 * MILLISECOND))
        return;
    seen->was_offered_event = offers;
    void *event = offers ? interrupts_new_event(seen->id) : NULL;
    profrt_lock();
    if (sampler->id == seen->id)
        event = atomic_exchange(&sampler->interrupts.event, event);
    profrt_unlock();
    interrupts_free_event(event);
}

static void look_at(struct sampler *sampler, pid_t id, int64_t interval)
{
    int64_t cpu_time = thread_cpu_time(id);
    if (cpu_time < 0) {
        profrt_lock();
        if (sampler->id == id)
            sampler_stop(sampler);
        profrt_unlock();
        return;
    }
    if (sampler->seen.id != id)
        sampler->seen = (struct sighting){.id = id, .cpu_time = cpu_time};
    if (sees_blocking && !profrt_pauses.active)
        sample_if_blocked(sampler, cpu_time, interval);
    sampler->seen.cpu_time = cpu_time;
    review_event(sampler, cpu_time);
}

/* A fraction of the run so far, and a smaller one while threads are found blocked. It varies, to
   stay out of step with the program. */
static int64_t pause_before(uint64_t scan, int64_t elapsed)
{
    int64_t mean = elapsed / (scans_since_blocked < RECENT_SCANS ? 60 : 12);
    int64_t owed = (thread_cpu_time(0) - 3 * MILLISECOND) * WALL_PER_OWN_CPU - elapsed;
    mean = owed > mean ? owed : mean;
    mean = mean < SHORTEST_PAUSE ? SHORTEST_PAUSE : mean > LONGEST_PAUSE ? LONGEST_PAUSE : mean;
    scans_since_blocked++;
    return mean / 2 + (int64_t)(site_finish_key(scan) % (uint64_t)mean);
}

static void scan(void)
{
    char text[256];
    pid_t self = unwinder.memory.copier = profrt_gettid();
    sees_blocking = read_system_call(self, text, sizeof text) &&
                    memory_read(&unwinder.memory, (uintptr_t)&self, text, 1);
    int64_t start = profrt_nanoseconds(CLOCK_MONOTONIC), last = start;
    long unsampled = -1;
    for (uint64_t scans = 0;; scans++) {
        profrt_sleep(pause_before(scans, last - start));
        int64_t now = profrt_nanoseconds(CLOCK_MONOTONIC);
        interrupts_keep_installed();
        if (scans % SCANS_BETWEEN_LISTINGS == 0)
            profrt_follow_credentials();
        for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
            pid_t id = sampler->id;
            if (id && id != self)
                look_at(sampler, id, now - last);
        }
        if (count_unsampled_threads() != unsampled || scans % SCANS_BETWEEN_LISTINGS == 0) {
            list_threads();
            unsampled = count_unsampled_threads();
        }
        last = now;
    }
}

void scanner_start(void)
{
    if (!is_started && !atomic_exchange(&is_started, true))
        profrt_start_background_thread(scan);
}

void scanner_forked(void)
{
    /* The parent's scanner may have been half way through a rule. */
    if (is_started)
        memset(unwinder.rules, 0, sizeof unwinder.rules);
    is_started = __sanitizer_set_report_path != NULL;
    sees_blocking = false;
}

bool scanner_sees_blocking(void)
{
    return sees_blocking;
}
