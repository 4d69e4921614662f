#include "runtime/core/thread.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/event.h"
#include "runtime/core/measure.h"
#include "runtime/core/metrics.h"
#include "runtime/core/part.h"
#include "runtime/core/pause.h"
#include "runtime/core/process.h"
#include "runtime/core/system.h"
#include "runtime/core/throttle.h"

/* Past this many records, a new thread takes over that of one that has ended. */
enum {
    SEPARATE_THREADS = 512
};

struct prof_thread *_Atomic profrt_threads;
__thread struct prof_thread *profrt_this_thread;
__thread struct __prof_node *volatile __prof_current = &profrt_no_node.head;

static struct prof_thread *newest, *idle;
static pthread_key_t end_key;
static atomic_uint holders, ending_threads;

static __thread bool attaching;
static __thread unsigned end_rounds;
static __thread struct prof_thread *former_record;

void profrt_threads_hold(void)
{
    holders++;
}

void profrt_threads_release(void)
{
    if (!--holders && ending_threads)
        profrt_wake(&holders, INT_MAX);
}

static void await_holders(void)
{
    ending_threads++;
    for (unsigned count; (count = holders);)
        profrt_wait_while(&holders, count, FOR_EVER);
    ending_threads--;
}

/* Other keys' destructors may hold probes. They attach the thread again, to the same record. */
static void end_thread(void *record)
{
    struct prof_thread *thread = record;
    profrt_begin_work();
    profrt_move_to(thread, thread->root);
    FOR_EACH_PART (part, thread_ends)
        part->thread_ends(thread);
    profrt_counters_stop(thread);
    thread->current = NULL;
    await_holders();
    __prof_current = &profrt_no_node.head;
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
        thread->root->head.__calls++;
    }
    return thread;
}

static void start_measuring(struct prof_thread *thread)
{
    profrt_throttle_start_thread(thread);
    profrt_counters_start(thread);
    thread->last_ticks = profrt_ticks();
    thread->paused_ticks = profrt_paused_ticks(thread->last_ticks);
}

struct prof_thread *profrt_thread_attach(void)
{
    if (attaching || !profrt_start())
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
            __prof_current = &thread->root->head;
            profrt_this_thread = thread;
            /* The C library may not call end_thread again, so only a first visit is published. */
            if (!end_rounds)
                thread->current = &__prof_current;
            FOR_EACH_PART (part, thread_starts)
                part->thread_starts(thread);
        }
    }
    attaching = false;
    profrt_end_work();
    return profrt_this_thread;
}

void profrt_threads_forked(void)
{
    struct prof_thread *thread = profrt_this_thread;
    holders = ending_threads = 0;
    idle = former_record = NULL;
    profrt_threads = newest = thread;
    if (!thread)
        return;
    thread->next = NULL;
    thread->index = 0;
    thread->occupants = 1;
    thread->id = profrt_getpid();
    thread->timeline = NULL;
    thread->watched = false;
    FOR_EACH_NODE (node, thread) {
        node->head.__counted_key = node->head.__calls = node->timed_calls = 0;
        memset(node->head.__shortcuts, 0, sizeof node->head.__shortcuts);
        node->seen = 0;
        node->flags &= ~(unsigned)NODE_UNTIMED & 0xFF;
        memset(node->amounts, 0, profrt_metrics.count * sizeof *node->amounts);
    }
    thread->root->head.__calls = 1;
    profrt_events_clear(thread);
    attaching = true;
    start_measuring(thread);
    attaching = false;
}
