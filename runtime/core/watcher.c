#include "runtime/core/watcher.h"

#include "runtime/core/background.h"
#include "runtime/core/clock.h"
#include "runtime/core/pause.h"
#include "runtime/core/settings.h"
#include "runtime/core/storage.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/core/thread.h"

#define LONGEST_PAUSE (8 * MILLISECOND)

enum {
    ABSENT,
    RUNNING,
    IMPOSSIBLE
};

static atomic_int state;
static atomic_uint looking;
static _Atomic int64_t last_look;

/* The share of recent looks that found a thread in an untimed routine, in parts of ALL_LOOKS. */
enum {
    ALL_LOOKS = 4096,
    RECENT_LOOKS = 16
};
static int64_t untimed_share;

/* Each look stands for the time since the last, so a late one does not skew the shares. */
static void look(void)
{
    int64_t now = profrt_ticks();
    int64_t weight = now - atomic_exchange(&last_look, now);
    if (profrt_pauses.active)
        return;
    bool finds_untimed = false;
    profrt_threads_hold();
    profrt_begin_racing();
    FOR_EACH_THREAD (thread) {
        struct __prof_node *volatile *current = thread->current;
        if (!current || !thread->watched)
            continue;
        struct prof_node *node = (struct prof_node *)*current;
        node->seen += weight;
        finds_untimed |= node->head.__counted_key != 0;
    }
    profrt_end_racing();
    profrt_threads_release();
    untimed_share += ((finds_untimed ? ALL_LOOKS : 0) - untimed_share) / RECENT_LOOKS;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Waking each millisecond costs about 1% of a core. For the same error, fewer looks do once the run
   is long, and while untimed routines hold little of its time. The pause varies, so that the looks
   do not fall in step with a loop. */
static int64_t pause_between_looks(uint64_t looks)
{
    static int64_t watched;
    if (!looks) {
        watched = 0;
        untimed_share = ALL_LOOKS;
    }
    int64_t for_share = MILLISECOND * ALL_LOOKS / (4 * untimed_share + 1);
    int64_t mean = clamp(for_share, watched / 500, watched / 20);
    mean = clamp(mean, MILLISECOND, LONGEST_PAUSE);
    watched += mean;
    return mean / 2 + (int64_t)(site_finish_key(looks) % (uint64_t)mean);
}

static void watch(void)
{
    int64_t next_snapshot = profrt_next_snapshot(profrt_clock.start_monotonic);
    for (uint64_t looks = 0;;) {
        unsigned was_looking = looking;
        int64_t wait = was_looking ? pause_between_looks(looks++)
                                   : next_snapshot - profrt_kernel_nanoseconds(CLOCK_MONOTONIC);
        if (wait > 0)
            profrt_wait_while(&looking, was_looking, wait);
        if (was_looking)
            look();
        if (profrt_kernel_nanoseconds(CLOCK_MONOTONIC) >= next_snapshot) {
            profrt_follow_credentials();
            if (profrt_threads)
                profrt_save(STATE_RUNNING, 0);
            last_look = profrt_ticks(); /* or one look would stand for all that time */
            next_snapshot = profrt_next_snapshot(profrt_kernel_nanoseconds(CLOCK_MONOTONIC));
        }
    }
}

bool profrt_watcher_start(void)
{
    int expected = ABSENT;
    if (atomic_compare_exchange_strong(&state, &expected, RUNNING) &&
        !profrt_start_background_thread(watch)) {
        state = IMPOSSIBLE;
        profrt_warn("cannot start a thread, so every call is timed and there are no snapshots");
    }
    return state == RUNNING;
}

void profrt_watcher_look_often(void)
{
    if (looking)
        return;
    last_look = profrt_ticks();
    looking = 1;
    profrt_wake(&looking, 1);
}

void profrt_watcher_forked(void)
{
    state = ABSENT;
    looking = 0;
}
