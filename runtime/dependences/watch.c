/* Which entries and trips are watched. Each loop has an allowance of accesses, which goes to its
   first entries, and later ones are watched ever more rarely. An entry that outlasts its allowance
   is watched in short bursts from there on. The gaps between them are no longer than the leading
   part where the cost permits, so a dependence of any fixed distance has both its ends seen. */
#include "runtime/dependences/watch.h"

#include "runtime/core/part.h"
#include "runtime/dependences/sharing.h"
#include "runtime/format/pages.h"
#include "runtime/output/encode.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"

enum {
    /* These are in accesses. */
    ENTRY_COST = 2000,
    SMALL_VARIABLE = 4 * CACHE_LINE_BYTES,

    LATER_ENTRIES = 16,  /* get this many times less than the first */
    FREE_ALLOWANCES = 6, /* of the whole process, before it has to earn more */
    EARNING_TIME = 128,  /* the nanoseconds of CPU time that earn one access */
    LONGER_GAPS = 4,     /* while the process has no credit */
    LONGER_TRIPS = 4,    /* how much a trip may grow, once two have been cut short */
    LEAST_TRIPS = 3,
    LEAST_GAP = 48,    /* in bursts */
    LONGEST_BURST = 8, /* in trips, as is the next */
    LONGEST_GAP = 2048
};

__thread struct watcher *profrt_watcher;

static _Atomic uint64_t spent_in_process;
static uint64_t full_allowance;
static struct watcher *spare_watchers;
static __thread long
    last_serial; /* it goes on in the child of a fork, where old ones are still held */

/* The accesses that the process may still watch without going over its share of the time. */
static int64_t credit(void)
{
    int64_t elapsed = profrt_kernel_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    return (int64_t)(FREE_ALLOWANCES * full_allowance - spent_in_process) + elapsed / EARNING_TIME;
}

static uint64_t allowance_now(void)
{
    return credit() > 0 ? full_allowance : full_allowance / LATER_ENTRIES;
}

static void charge(struct watch *watch)
{
    spent_in_process += watch->accesses - watch->charged;
    watch->charged = watch->accesses;
}

/* From 0 to `most`, and the same in every run. */
static uint64_t draw(struct watcher *watcher, uint64_t most)
{
    watcher->random = watcher->random * 6364136223846793005U + 1442695040888963407U;
    return (watcher->random >> 24) % (most + 1);
}

static void turn(struct watcher *watcher, struct watch *watch, bool is_on)
{
    if (watch->is_on == is_on)
        return;
    watch->is_on = is_on;
    unsigned count = 0;
    for (struct watch *each = watcher->watches; each < watcher->watches + watcher->depth; each++)
        if (each->is_on)
            watcher->on[count++] = each;
    if (!count != !watcher->on_count) {
        __prof_watchers += count ? 1 : -1;
        watcher->update_count = 0;
    }
    watcher->on_count = count;
}

static void end_trip(struct watch *watch)
{
    if (!watch->is_on)
        return;
    watch->whole_trips++;
    watch->record->whole_trips++;
    watch->record->accesses_in_whole_trips += watch->accesses - watch->trip_start;
}

void profrt_cut_trip(struct watcher *watcher, struct watch *watch)
{
    watch->cut_trips++;
    watch->record->cut_trips++;
    turn(watcher, watch, false);
}

static void tally_traffic(struct watch *watch)
{
    FOR_EACH_SHADOW_LINE (line, &watch->shadow) {
        if (!line->bytes_used)
            continue;
        struct variable *variable =
            owner_at(watch, line, line->number * CACHE_LINE_BYTES + line->offset);
        variable->bytes_used += (uint64_t)line->bytes_used << line->thinning;
        variable->bytes_touched += (uint64_t)CACHE_LINE_BYTES << line->thinning;
    }
}

/* Records what the shadow shows, and empties it. */
static void conclude(struct watch *watch)
{
    struct loop_record *record = watch->record;
    if (!watch->shadow.buckets)
        return;
    uint32_t whole_trips = watch->cut_trips || watch->has_failed ? 0 : watch->whole_trips;
    tally_traffic(watch);
    profrt_judge_variables(&watch->variables, record, whole_trips);
    charge(watch);
    record->longest_trip *=
        watch->cut_trips && record->longest_trip < UINT32_MAX ? LONGER_TRIPS : 1;
    record->compared_entries += whole_trips > 1;
    if (watch->shadow.thinning > record->thinning)
        record->thinning = watch->shadow.thinning;
    profrt_shadow_close(&watch->shadow);
}

__attribute__((noinline)) static void
record_unseen_calls(const struct watcher *watcher, struct loop_record *record, uint64_t since)
{
    static const enum use_kind kinds[] = {USE_UNSEEN, USE_IO, USE_STATE};
    for (unsigned i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const struct hook *call = watcher->last_unseen[i].hook;
        if (watcher->last_unseen[i].number <= since)
            continue;
        profrt_record_use(
            record,
            (struct use){kinds[i], .name = profrt_keep_text(hook_text(call, call->callee), ""),
                         .from = profrt_place_of_hook(call), .to = profrt_place_of_hook(call)});
        record->is_carried |= kinds[i] != USE_UNSEEN;
        record->calls_unseen = true;
    }
}

static void end_innermost(struct watcher *watcher)
{
    struct watch *watch = &watcher->watches[watcher->depth - 1];
    struct loop_record *record = watch->record;
    end_trip(watch);
    turn(watcher, watch, false);
    conclude(watch);
    record_unseen_calls(watcher, record, watch->unseen_calls);
    record->trips += watch->trip;
    record->last_trips = watch->trip;
    record->spent += watch->accesses + ENTRY_COST;
    spent_in_process += ENTRY_COST;
    charge(watch);
    if (record->spent >= allowance_now())
        record->next_entry =
            record->entries + 1 + record->entries / 2 + draw(watcher, record->entries);
    watcher->depth--;
}

static struct watcher *own_watcher(void)
{
    if (LIKELY(profrt_watcher) || !profrt_thread())
        return profrt_watcher;
    profrt_lock();
    struct watcher *watcher = spare_watchers ?: pages_new(sizeof *watcher);
    spare_watchers = watcher ? watcher->next_spare : NULL;
    profrt_unlock();
    return profrt_watcher = watcher;
}

static struct loop_record *record_of(struct watcher *watcher, uint64_t key, const char *plan)
{
    struct loop_record *record = profrt_map_find(&watcher->records, key);
    if (LIKELY(record))
        return record;
    profrt_begin_work();
    if ((record = profrt_new_loop_record(plan)) && !profrt_map_add(&watcher->records, key, record))
        record = NULL;
    profrt_end_work();
    return record;
}

/* Another caller may pass arrays that overlap. */
static bool has_new_caller(struct loop_record *record, uintptr_t caller)
{
    for (uintptr_t *known = record->callers; known < record->callers + KNOWN_CALLERS; known++) {
        if (*known == caller)
            return false;
        if (!*known)
            return (*known = caller);
    }
    return false;
}

static long begin_watch(struct watcher *watcher, struct loop_record *record, struct frame frame)
{
    /* Those that a longjmp has left. */
    while (watcher->depth && watcher->watches[watcher->depth - 1].variables.frame.end < frame.end)
        end_innermost(watcher);
    if (watcher->depth == MOST_WATCHES)
        return 0;
    uint64_t allowance = allowance_now();
    struct watch *watch = &watcher->watches[watcher->depth++];
    memset(watch, 0, offsetof(struct watch, variables));
    watch->record = record;
    watch->unseen_calls = watcher->unseen_calls;
    watch->allowance = record->spent + allowance / LATER_ENTRIES < allowance
                           ? allowance - record->spent
                           : allowance / LATER_ENTRIES;
    record->longest_trip = record->longest_trip ?: 2 * full_allowance;
    profrt_variables_open(&watch->variables, frame);
    record->watched_entries++;
    return watch->serial = --last_serial;
}

long profrt_consider_entry(uint64_t key, const char *plan, struct frame frame)
{
    struct watcher *watcher = own_watcher();
    if (!watcher || watcher->is_busy)
        return 0;
    watcher->is_busy = true;
    long serial = 0;
    struct loop_record *record = record_of(watcher, key, plan);
    if (record) {
        serial = pass_over_entry(watcher, record);
        record->last_caller = caller_of(frame);
        if ((has_new_caller(record, record->last_caller) ||
             record->entries >= record->next_entry) &&
            full_allowance)
            serial = begin_watch(watcher, record, frame);
    }
    watcher->is_busy = false;
    return serial;
}

/* Ends the loops within it, which a jump has left. */
static struct watch *resume(struct watcher *watcher, long serial)
{
    while (watcher->depth && watcher->watches[watcher->depth - 1].serial < serial)
        end_innermost(watcher);
    return watcher->depth && watcher->watches[watcher->depth - 1].serial == serial
               ? &watcher->watches[watcher->depth - 1]
               : NULL;
}

static void plan_burst(struct watcher *watcher, struct watch *watch)
{
    uint32_t length = watch->leading_trips / LEAST_GAP;
    length = length < 2 ? 2 : length > LONGEST_BURST ? LONGEST_BURST : length;
    uint32_t gap = watch->leading_trips < LONGEST_GAP ? watch->leading_trips : LONGEST_GAP;
    gap = gap > LEAST_GAP * length ? gap : LEAST_GAP * length;
    charge(watch);
    if (credit() <= 0)
        gap = gap * LONGER_GAPS < LONGEST_GAP ? gap * LONGER_GAPS : LONGEST_GAP;
    watch->burst_start = watch->trip + gap - (uint32_t)draw(watcher, gap / 2);
    watch->burst_end = watch->burst_start + length;
}

static bool wants_trip(struct watcher *watcher, struct watch *watch)
{
    if (watch->has_failed || watch->trip == UINT32_MAX)
        return false;
    /* A flow needs one more trip to show than an overwrite may. */
    if (watch->decided_at)
        return watch->trip == watch->decided_at + 1 && watch->accesses < watch->allowance;
    /* A loop over one block would spend a whole long trip at each entry, and learn nothing. */
    if (watch->trip == 1 && watch->record->last_trips == 1 &&
        watch->record->spent >= full_allowance / LATER_ENTRIES)
        return false;
    /* A second try at long trips waits until the run can afford two of them. */
    if (!watch->shadow.buckets && watch->record->cut_trips)
        return credit() > 2 * (int64_t)watch->record->longest_trip;
    if (!watch->leading_trips) {
        bool is_costly = watch->accesses > 4 * watch->allowance && watch->whole_trips > 1;
        if (watch->accesses < watch->allowance || (watch->whole_trips < LEAST_TRIPS && !is_costly))
            return true;
        watch->leading_trips = watch->whole_trips + watch->cut_trips;
    }
    if (watch->trip >= watch->burst_end)
        plan_burst(watcher, watch);
    /* The last trip is often special, and is likely to be where it was before. */
    uint64_t last = watch->record->last_trips;
    return watch->trip >= watch->burst_start ||
           (last > LEAST_GAP && (watch->trip == last || watch->trip + 1 == last));
}

/* Parts of trips can show that a loop is carried, but never that it is not. */
static void retry_with_longer_trips(struct watch *watch)
{
    conclude(watch);
    watch->has_failed = watch->record->is_carried;
    watch->whole_trips = watch->cut_trips = watch->leading_trips = 0;
    profrt_variables_open(&watch->variables, watch->variables.frame);
}

static bool start_trip(struct watcher *watcher, struct watch *watch, const struct hook *mark)
{
    end_trip(watch);
    watch->trip += watch->trip != UINT32_MAX;
    if (watch->cut_trips && !watch->decided_at && watch->cut_trips + watch->whole_trips > 1)
        retry_with_longer_trips(watch);
    bool is_on = wants_trip(watcher, watch), is_first = is_on && !watch->shadow.buckets;
    if (is_first) {
        watch->mark = mark;
        watch->zones[0] = zone_of(mark);
        is_on = profrt_shadow_open(&watch->shadow);
        watch->has_failed = !is_on;
    }
    watch->trip_start = watch->accesses;
    watch->cut_at =
        watch->accesses + (watch->decided_at ? watch->allowance : watch->record->longest_trip);
    turn(watcher, watch, is_on);
    return is_first && is_on;
}

bool profrt_start_trip(long serial, const struct hook *mark)
{
    struct watcher *watcher = profrt_watcher;
    if (!watcher || watcher->is_busy)
        return false;
    watcher->is_busy = true;
    struct watch *watch = resume(watcher, serial);
    bool wants_names = watch && start_trip(watcher, watch, mark);
    return watcher->is_busy = wants_names;
}

void profrt_name_variable(uintptr_t start, size_t size, const char *text, unsigned more_flags)
{
    struct watcher *watcher = profrt_watcher;
    struct watch *watch = &watcher->watches[watcher->depth - 1];
    profrt_variables_add(&watch->variables, start, size, text, more_flags);
}

/* The lines of small variables are added now, so that thinning never leaves them out. */
void profrt_end_names(void)
{
    struct watcher *watcher = profrt_watcher;
    struct watch *watch = &watcher->watches[watcher->depth - 1];
    struct variables *variables = &watch->variables;
    profrt_variables_complete(variables);
    for (unsigned i = FIRST_NAMED_OWNER; i < variables->count; i++) {
        uintptr_t start = variables->items[i].start, end = start + variables->items[i].size;
        for (uintptr_t number = start / CACHE_LINE_BYTES;
             end - start <= SMALL_VARIABLE && number * CACHE_LINE_BYTES < end; number++) {
            struct shadow_line *line =
                shadow_find(&watch->shadow, number) ?: profrt_shadow_add(&watch->shadow, number, 3);
            if (line)
                line->owner = OWNER_VARIES;
        }
    }
    watcher->is_busy = false;
}

void profrt_end_entry(long serial)
{
    struct watcher *watcher = profrt_watcher;
    if (watcher->is_busy)
        return;
    struct loop_record *unwatched = serial > 0 ? (struct loop_record *)serial : NULL;
    watcher->is_busy = true;
    if (unwatched)
        record_unseen_calls(watcher, unwatched, unwatched->unseen_calls);
    else if (resume(watcher, serial))
        end_innermost(watcher);
    watcher->is_busy = false;
}

static void leave_all_loops(void)
{
    if (profrt_watcher && !profrt_watcher->is_busy)
        resume(profrt_watcher, 0);
}

/* The next thread takes its records over, so that short-lived ones share an allowance. */
static void thread_ends(struct prof_thread *thread)
{
    (void)thread;
    if (!profrt_watcher)
        return;
    leave_all_loops();
    profrt_lock();
    profrt_watcher->next_spare = spare_watchers;
    spare_watchers = profrt_watcher;
    profrt_unlock();
    profrt_watcher = NULL;
}

static void forked(void)
{
    profrt_watcher = spare_watchers = NULL;
    __prof_watchers = 0;
    spent_in_process = 0;
    profrt_forget_loop_records();
    profrt_forget_sharing();
}

static void encode(struct prof_encoding *encoding)
{
    profrt_encode_loop_records(encoding->out);
    profrt_encode_sharing(encoding->out);
}

static bool start(void)
{
    full_allowance = (uint64_t)(1e6 * (profrt_settings.watch < 1e6 ? profrt_settings.watch : 1e6));
    return true;
}

void profrt_start_watching(void)
{
    static struct prof_part part = {.start = start,
                                    .thread_starts = profrt_sharing_thread_starts,
                                    .thread_ends = thread_ends,
                                    .forked = forked,
                                    .watch = profrt_sharing_turn,
                                    .finish = leave_all_loops,
                                    .encode = encode};
    static atomic_flag is_started = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_started))
        profrt_add_part(&part);
}
