#include "runtime/core/thread.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/core/throttle.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/charge.h"
#include "runtime/record/event.h"
#include "runtime/record/metrics.h"
#include "runtime/record/parts.h"
#include "runtime/record/pauses.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"

enum {
    /* Past this many records, a new thread takes over that of one that has ended. */
    SEPARATE_THREADS = 512,
    /* Of the C library's four rounds of destructors. The sanitizers take the last. */
    ROUNDS_TO_OUTLAST = 2,
};

static struct prof_thread *newest, *idle;
static pthread_key_t end_key;

static __thread bool attaching;
static __thread unsigned end_rounds, rounds_to_outlast;
static __thread struct prof_thread *former_record;

/* Other keys' destructors may hold probes. They attach the thread again, to the same record. */
static void end_thread(void *record)
{
    struct prof_thread *thread = record;
    if (profrt_process.is_sealed)
        return;
    if (rounds_to_outlast) {
        rounds_to_outlast--;
        pthread_setspecific(end_key, thread);
        return;
    }
    profrt_begin_work();
    profrt_move_to(thread, thread->root);
    profrt_counts_stop(thread);
    thread->end_ticks = thread->last_ticks;
    thread->cpu_time = profrt_thread_cpu_time(thread);
    thread->cpu_time_at_start = -1;
    FOR_EACH_PART (part, thread_ends)
        part->thread_ends(thread);
    profrt_counters_stop(thread);
    thread->current = NULL;
    profrt_await_holders();
    profrt_current = &profrt_no_node;
    profrt_this_thread = NULL;
    former_record = thread;
    end_rounds++;
    profrt_lock();
    thread->next_idle = idle;
    idle = thread;
    profrt_unlock();
    profrt_end_work();
}

static struct prof_thread *new_record(pid_t id)
{
    struct prof_thread *thread = profrt_allocate(sizeof *thread);
    struct prof_region *name =
        profrt_named_region(KIND_ROOT, id == profrt_getpid() ? "(program)" : "(thread)");
    if (!thread || !name || !(thread->root = profrt_tree_new_root(thread, name)))
        return NULL;
    thread->start_ticks = profrt_ticks();
    if (newest) {
        thread->index = newest->index + 1;
        newest->next = thread;
    } else {
        pthread_key_create(&end_key, end_thread);
        profrt_threads = thread;
    }
    return newest = thread;
}

static struct prof_thread *take_record(pid_t id)
{
    struct prof_thread **link = &idle;
    while (former_record && *link && (*link != former_record || (*link)->id != id))
        link = &(*link)->next_idle;
    bool returning = former_record && *link;
    if (!returning)
        link = &idle;
    struct prof_thread *thread = *link;
    if (thread && (returning || newest->index + 1 >= SEPARATE_THREADS))
        *link = thread->next_idle;
    else
        thread = new_record(id);
    if (thread && !returning) {
        thread->id = id;
        thread->occupants++;
        thread->root->calls += !former_record; /* which another thread has taken since */
    }
    return thread;
}

static void start_measuring(struct prof_thread *thread)
{
    profrt_throttle_start_thread(thread);
    profrt_counts_start(thread, end_rounds || thread->current);
    thread->end_ticks = 0;
    thread->cpu_time_at_start = profrt_kernel_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    thread->is_wanted |= !rounds_to_outlast || profrt_settings.sampling;
    profrt_counters_start(thread);
    thread->last_ticks = profrt_ticks();
    thread->paused_ticks = profrt_paused_ticks(thread->last_ticks);
}

struct prof_thread *profrt_thread_attach(void)
{
    if (attaching || profrt_process.is_sealed || !profrt_start())
        return NULL;
    profrt_begin_work();
    attaching = true;
    if (!profrt_this_thread) {
        profrt_lock();
        struct prof_thread *thread = take_record(profrt_gettid());
        profrt_unlock();
        if (thread) {
            pthread_setspecific(end_key, thread);
            start_measuring(thread);
            profrt_current = thread->root;
            profrt_this_thread = thread;
            /* The C library may not call end_thread again, so only a first visit is published. */
            if (!end_rounds)
                thread->current = &profrt_current;
            FOR_EACH_PART (part, thread_starts)
                part->thread_starts(thread);
        }
    }
    attaching = false;
    profrt_end_work();
    return profrt_this_thread;
}

void profrt_thread_begin(void)
{
    rounds_to_outlast = ROUNDS_TO_OUTLAST;
    profrt_thread();
}

void profrt_threads_forked(void)
{
    struct prof_thread *thread = profrt_this_thread;
    profrt_forget_holders();
    idle = former_record = NULL;
    profrt_threads = newest = thread;
    if (!thread)
        return;
    thread->next = NULL;
    thread->index = 0;
    thread->occupants = 1;
    thread->id = profrt_getpid();
    thread->timeline = NULL;
    thread->has_untimed_calls = false;
    thread->start_ticks = profrt_ticks();
    thread->cpu_time = 0;
    FOR_EACH_NODE (node, thread) {
        node->calls = node->timed_calls = 0;
        node->reviewed_ticks = 0;
        node->flags &= ~(unsigned)NODE_UNTIMED;
        memset(node->amounts, 0, profrt_metrics.count * sizeof *node->amounts);
    }
    profrt_counts_forked(thread);
    thread->root->calls = 1;
    profrt_events_clear(thread);
    attaching = true;
    start_measuring(thread);
    attaching = false;
}
