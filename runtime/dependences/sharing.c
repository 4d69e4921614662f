/* The watcher opens short windows in which every thread's writes go to a table of cache lines. A
   line's owner gains a credit with each write. Another thread's write to other bytes takes one, and
   counts as contested. So threads that take turns on one core count as if they ran at once. */
#include "runtime/dependences/sharing.h"

#include "runtime/dependences/gate.h"
#include "runtime/format/caches.h"
#include "runtime/system/arena.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"

#define OPEN_TIME (4 * MILLISECOND)
#define CLOSED_TIME (28 * MILLISECOND)

enum {
    LINE_BITS = 13,
    RECENT_WINDOWS = 16,
    MOST_WRITES = 20000 /* of one thread in one window */
};

/* Threads race for these, and a lost update is one write that goes uncounted. */
static volatile struct {
    uintptr_t number;
    const void *owner;
    uint64_t bytes; /* a bit for each that the owner has written */
    uint32_t credit, window;
} lines[1 << LINE_BITS];

struct writing_place {
    struct source_place place;
    uint64_t writes, contested;
    struct writing_place *next;
};

struct writing_thread {
    struct prof_map places;
    unsigned window, writes;
    bool is_busy;
};

atomic_uint profrt_sharing_window;
static atomic_bool has_threads;
static struct writing_place *_Atomic places;
static __thread struct writing_thread self;

static struct writing_place *place_of(const struct hook *hook)
{
    uint64_t key = profrt_pair_key((uintptr_t)hook, 0);
    struct writing_place *place = profrt_map_find(&self.places, key);
    if (LIKELY(place))
        return place;
    profrt_begin_work();
    if ((place = profrt_allocate(sizeof *place)) && profrt_map_add(&self.places, key, place)) {
        *place = (struct writing_place){profrt_place_of_hook(hook), .next = places};
        while (!atomic_compare_exchange_weak(&places, &place->next, place))
            continue;
    }
    profrt_end_work();
    return place;
}

static bool is_contested(uintptr_t address, size_t size, unsigned window)
{
    uintptr_t number = address / CACHE_LINE_BYTES;
    uint64_t bytes = (size < CACHE_LINE_BYTES ? (1UL << size) - 1 : ~0UL)
                     << address % CACHE_LINE_BYTES;
    __typeof__(*lines) *line = &lines[number * 0x9E3779B97F4A7C15U >> (64 - LINE_BITS)];
    bool is_recent = line->number == number && window - line->window <= 2 * RECENT_WINDOWS;
    bool is_own = is_recent && line->owner == &self;
    bool contests = is_recent && !is_own && !(line->bytes & bytes);
    if (contests && line->credit > 1) {
        line->credit--;
        return true;
    }
    line->number = number;
    line->owner = &self;
    line->bytes = is_own ? line->bytes | bytes : bytes;
    line->credit = is_own ? line->credit + 1 : 1;
    line->window = window;
    return contests;
}

void profrt_show_shared_write(uintptr_t address, size_t size, const struct hook *hook)
{
    unsigned window = profrt_sharing_window;
    self.writes = self.window == window ? self.writes : 0;
    self.window = window;
    if (self.writes == MOST_WRITES || self.is_busy)
        return;
    self.is_busy = true;
    self.writes++;
    struct writing_place *place = place_of(hook);
    if (place) {
        place->writes++;
        place->contested += is_contested(address, size, window);
    }
    self.is_busy = false;
}

static void open_or_close_window(void)
{
    __prof_watchers += profrt_sharing_window++ % 2 ? -1 : 1;
}

void profrt_sharing_thread_starts(struct prof_thread *thread)
{
    has_threads |= thread->index > 0;
}

int64_t profrt_sharing_turn(void)
{
    static int64_t next_turn;
    int64_t now = profrt_kernel_nanoseconds(CLOCK_MONOTONIC);
    if (now >= next_turn) {
        if (has_threads)
            open_or_close_window();
        next_turn = now + (profrt_sharing_window % 2 || !has_threads ? OPEN_TIME : CLOSED_TIME);
    }
    return next_turn - now;
}

void profrt_forget_sharing(void)
{
    profrt_sharing_window = 0;
    has_threads = false;
    places = NULL;
    self = (struct writing_thread){0};
}

void profrt_encode_sharing(struct writer *out)
{
    if (!places)
        return;
    size_t mark = format_begin_section(out, SECTION_FALSE_SHARING);
    for (const struct writing_place *place = places; place; place = place->next) {
        profrt_encode_place(out, place->place);
        FORMAT_PUT_NUMBERS(out, place->writes, place->contested);
    }
    format_end_section(out, mark);
}
