#include "runtime/sampling/scanner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/pause.h"
#include "runtime/core/process.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/record/counted_modules.h"
#include "runtime/sampling/sampler.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define SHORTEST_PAUSE (5 * MILLISECOND)
#define LONGEST_PAUSE (60 * MILLISECOND)
#define THREADS "/proc/self/task"

enum {
    SCANS_BETWEEN_LISTINGS = 16,
    RECENT_SCANS = 8,
    WALL_PER_OWN_CPU = 400, /* the scanner aims to keep to 0.25% of a core */
    MOST_UNPLACED_INTERVALS = 4,
    AGE_PER_PAUSE = 150,
};

static double least_rate;
static atomic_bool sees_blocking;
static bool can_unwind_others;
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

static size_t read_thread_file(pid_t id, const char *name, char *text, size_t capacity)
{
    char path[64];
    return read_small_file(profrt_format(path, sizeof path, THREADS "/%d/%s", id, name), text,
                           capacity);
}

static int64_t cpu_time_of(pid_t id)
{
    return profrt_kernel_nanoseconds(profrt_cpu_clock(id, CPU_EXACT));
}

/* The kernel says "running", or else ends the line with the stack pointer and program counter. */
static bool unwind_if_blocked(pid_t id)
{
    char text[256];
    read_thread_file(id, "syscall", text, sizeof text);
    uintptr_t stack_pointer = 0, counter = 0;
    for (const char *at = text; (at = strstr(at, "0x"));) {
        stack_pointer = counter;
        counter = scan_field(&at, 16);
    }
    if (counter)
        unwind_blocked(&unwinder, id, counter, stack_pointer, &stack);
    return counter;
}

static uint32_t probe_of(const struct sampler *sampler)
{
    const struct prof_thread *record = sampler->record;
    profrt_threads_hold();
    struct prof_node *volatile *current = record ? record->current : NULL;
    uint32_t probe = sampler_probe(sampler, current ? *current : NULL);
    profrt_threads_release();
    return probe;
}

/* A wait for a processor belongs to the sleep before it if the thread had slept, and otherwise to
   the code that was pushed aside. The kernel counts the switches of each kind, and a wait once it
   has ended. */
static void deduct_waiting(struct sighting *seen)
{
    static char text[4096];
    read_thread_file(seen->id, "schedstat", text, sizeof text);
    int64_t wait = (int64_t)scan_number_after(text, " ") - seen->wait;
    if (wait < MILLISECOND)
        return;
    read_thread_file(seen->id, "status", text, sizeof text);
    int64_t sleeps =
        (int64_t)scan_number_after(text, "\nvoluntary_ctxt_switches:\t") - seen->sleeps;
    int64_t pushes =
        (int64_t)scan_number_after(text, "\nnonvoluntary_ctxt_switches:\t") - seen->pushes;
    seen->unplaced -= sleeps > 0 ? wait / (sleeps + pushes) * pushes : wait;
    seen->wait += wait;
    seen->sleeps += sleeps;
    seen->pushes += pushes;
}

static bool find_blocked_stack(const struct sighting *seen, int64_t cpu_time)
{
    if (!can_unwind_others) {
        stack.count = 0;
        stack.is_complete = true;
        return cpu_time == seen->cpu_time;
    }
    if (!unwind_if_blocked(seen->id))
        return false;
    /* A thread that has woken meanwhile was still blocked, but where is no longer known. */
    if (cpu_time_of(seen->id) != cpu_time && stack.count) {
        stack.count = 1;
        stack.is_complete = false;
    }
    return true;
}

/* How long a thread slept is known from its clocks, and only where from the looks. How often they
   find it asleep says nothing: on a core that they share, the watcher runs mostly then. */
static void sample_if_blocked(struct sampler *sampler, int64_t cpu_time, int64_t interval)
{
    struct sighting *seen = &sampler->seen;
    int64_t ran = cpu_time - seen->cpu_time, most = MOST_UNPLACED_INTERVALS * interval;
    seen->unplaced += interval - ran;
    struct stack_node *place = seen->blocked_at;
    bool is_new = false;
    uint32_t probe = 0;
    if (ran || !place) {
        seen->blocked_at = NULL;
        if (!place && ran > interval - interval / 32)
            return;
        deduct_waiting(seen);
        probe = probe_of(sampler);
        is_new = find_blocked_stack(seen, cpu_time);
    }
    seen->unplaced = seen->unplaced > most ? most : seen->unplaced < -most ? -most : seen->unplaced;
    if ((!is_new && !place) || atomic_flag_test_and_set(&sampler->is_in_use))
        return;
    if (is_new) {
        place = seen->blocked_at = stack_tree_find(&sampler->tree, probe, &stack);
        scans_since_blocked = 0;
    }
    if (place && seen->unplaced > 0) {
        place->blocked += seen->unplaced;
        place->count++;
        profrt_history_add(&sampler->history, place->index, seen->unplaced);
        seen->unplaced = 0;
        profrt_process.has_samples = true;
    }
    atomic_flag_clear(&sampler->is_in_use);
}

static bool needs_estimates(const struct sampler *sampler)
{
    const struct prof_thread *record = sampler->record;
    return record && (record->has_untimed_calls || profrt_counted_modules);
}

/* An estimate is as good as its number of samples, so a short run needs them faster. Each costs
   about 10 microseconds, which is spent most where hot routines have lost their clocks. */
static double rate_for(const struct sampler *sampler, int64_t cpu_time)
{
    double rate = !needs_estimates(sampler) ? 0 : sampler->record->has_untimed_calls ? 1000 : 500;
    rate /= cpu_time < 2 * SECOND ? 1 : cpu_time < 8 * SECOND ? 2 : 4;
    return rate > least_rate ? rate : least_rate;
}

/* Only a thread that computes gets events. It loses them while its signals do not arrive, because
   an event's signals queue, and the kernel answers a full queue with SIGIO. */
static void review_events(struct sampler *sampler, int64_t cpu_time, bool wants_detail)
{
    struct sighting *seen = &sampler->seen;
    uint64_t count = sampler->interrupt_count;
    if (count != seen->interrupt_count)
        seen->cpu_time_at_interrupt = cpu_time;
    seen->interrupt_count = count;
    bool computes = cpu_time - seen->first_cpu_time > MILLISECOND;
    bool is_answering = cpu_time - seen->cpu_time_at_interrupt < 50 * MILLISECOND;
    double rate = computes && is_answering ? rate_for(sampler, cpu_time - seen->first_cpu_time) : 0;
    bool with_counters = rate > 0 && sampler->record && (wants_detail || needs_estimates(sampler));
    if (rate == seen->offered_rate && with_counters == seen->was_offered_counters)
        return;
    struct perf_events events = perf_events_open(seen->id, rate, with_counters);
    profrt_lock();
    if (sampler->id == seen->id && !atomic_flag_test_and_set(&sampler->is_in_use)) {
        struct perf_events old = sampler->interrupts.events;
        sampler->interrupts.events = events;
        for (unsigned m = 0; m < MAX_METRICS; m++)
            sampler->sampled_metrics |= (uint32_t)(events.counters[m] != NULL) << m;
        atomic_flag_clear(&sampler->is_in_use);
        events = old;
        seen->offered_rate = rate;
        seen->was_offered_counters = with_counters;
    }
    profrt_unlock();
    perf_events_close(&events);
}

static void look_at(struct sampler *sampler, pid_t id, bool wants_detail)
{
    int64_t cpu_time = cpu_time_of(id), now = profrt_kernel_nanoseconds(CLOCK_MONOTONIC);
    if (!cpu_time) {
        profrt_lock();
        if (sampler->id == id && !sampler->record)
            sampler_stop(sampler);
        profrt_unlock();
        return;
    }
    struct sighting *seen = &sampler->seen;
    if (seen->id != id || seen->moment < sampler->began)
        *seen = (struct sighting){.id = id,
                                  .moment = sampler->began,
                                  .cpu_time = sampler->began_cpu_time,
                                  .first_cpu_time = sampler->began_cpu_time,
                                  .cpu_time_at_interrupt = cpu_time};
    if (!profrt_pauses.active)
        sample_if_blocked(sampler, cpu_time, now - seen->moment);
    seen->moment = now;
    seen->cpu_time = cpu_time;
    review_events(sampler, cpu_time, wants_detail);
}

/* A fraction of the run so far, and a smaller one while threads are found blocked. It varies, to
   stay out of step with the program. */
static int64_t pause_before(uint64_t scan, int64_t elapsed)
{
    int64_t mean = elapsed / (scans_since_blocked < RECENT_SCANS ? 60 : 12);
    int64_t owed = (cpu_time_of(0) - 3 * MILLISECOND) * WALL_PER_OWN_CPU - elapsed;
    mean = owed > mean ? owed : mean;
    mean = mean < SHORTEST_PAUSE ? SHORTEST_PAUSE : mean > LONGEST_PAUSE ? LONGEST_PAUSE : mean;
    /* The end of a sleep is known only to one pause, which must be small beside a short run. */
    int64_t most = SHORTEST_PAUSE + elapsed / AGE_PER_PAUSE;
    mean = mean < most ? mean : most;
    scans_since_blocked++;
    return mean / 2 + (int64_t)(site_finish_key(scan) % (uint64_t)mean);
}

/* The first scan of a new watcher only prepares. */
int64_t scanner_scan(bool wants_detail)
{
    static uint64_t scans;
    static long unsampled = -1;
    pid_t self = profrt_gettid();
    if (unwinder.memory.copier != self) {
        char text[256];
        unwinder.memory.copier = self;
        can_unwind_others = read_thread_file(self, "syscall", text, sizeof text) &&
                            memory_read(&unwinder.memory, (uintptr_t)&self, text, 1);
        sees_blocking = true;
        return SHORTEST_PAUSE / 2;
    }
    interrupts_keep_installed();
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
        pid_t id = sampler->id;
        if (id && id != self)
            look_at(sampler, id, wants_detail);
    }
    if (wants_detail &&
        (count_unsampled_threads() != unsampled || scans % SCANS_BETWEEN_LISTINGS == 0)) {
        list_threads();
        unsampled = count_unsampled_threads();
    }
    return pause_before(scans++,
                        profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - profrt_clock.start_monotonic);
}

void scanner_set_rate(double rate)
{
    least_rate = rate;
}

void scanner_forked(void)
{
    /* The parent's watcher may have been half way through a rule. */
    if (unwinder.memory.copier)
        memset(unwinder.rules, 0, sizeof unwinder.rules);
    sees_blocking = false;
}

bool scanner_sees_blocking(void)
{
    return sees_blocking;
}
