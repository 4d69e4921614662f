/* The last rank to reach a collective waits for nobody, so the fastest call that any rank made, of
   the same routine on as many ranks with as many bytes or more, shows what the transfer takes.
   What other calls took beyond that is waiting. */
#include "analysis/analyses/mpi_waiting.h"

#include <math.h>

#include "analysis/support/text.h"

struct calls {
    uint32_t region, caller;
    uint64_t members, size_class;
    double count, time, fastest;
    bool is_measured;
    double measured_waiting;
};

struct fastest_calls {
    struct index by_routine_and_members;
    LIST_OF(double *) by_size_class;
};

static struct cursor collectives_of(const struct process *process)
{
    return process_content(process, SECTION_MPI_COLLECTIVES);
}

static bool read_calls(struct cursor *in, const struct process *process, struct calls *calls)
{
    if (!cursor_left(in))
        return false;
    calls->region = process_region(process, cursor_number(in));
    calls->caller = process_region(process, cursor_number(in));
    calls->members = cursor_number(in);
    calls->size_class = cursor_index(in, SIZE_CLASS_COUNT);
    calls->count = (double)cursor_number(in);
    calls->time = read_seconds(in);
    calls->fastest = read_seconds(in);
    uint64_t barriers = cursor_number(in);
    calls->is_measured = barriers;
    calls->measured_waiting = (double)(barriers - 1) / 1e9;
    return !in->failed && calls->region != NONE && calls->caller != NONE;
}

static uint64_t key_of(const struct calls *calls)
{
    return hash_number(hash_number(1, calls->region), calls->members);
}

static void note_fastest(struct run *run, struct fastest_calls *fastest, const struct calls *calls)
{
    uint32_t position =
        index_add(&fastest->by_routine_and_members, key_of(calls), fastest->by_size_class.count);
    if (position == fastest->by_size_class.count) {
        double *times =
            *APPEND(fastest->by_size_class, run_own(run, NEW_ARRAY(double, SIZE_CLASS_COUNT)));
        for (int size = 0; size < SIZE_CLASS_COUNT; size++)
            times[size] = INFINITY;
    }
    double *time = &fastest->by_size_class.items[position][calls->size_class];
    *time = fmin(*time, calls->fastest);
}

static double transfer_time(const struct fastest_calls *fastest, const struct calls *calls)
{
    uint32_t position = index_find(&fastest->by_routine_and_members, key_of(calls));
    return calls->count * (position == NONE
                               ? calls->fastest
                               : fastest->by_size_class.items[position][calls->size_class]);
}

/* Over all ranks, whichever are being summarised, and so found once for a run. */
static const struct fastest_calls *find_fastest_calls(struct run *run)
{
    static const char attachment_key;
    const struct fastest_calls *known = run_attachment(run, &attachment_key);
    if (known)
        return known;
    struct fastest_calls *fastest = run_own(run, NEW_ARRAY(struct fastest_calls, 1));
    struct calls calls;
    FOR_EACH (process, run->processes)
        for (struct cursor in = collectives_of(process); read_calls(&in, process, &calls);)
            note_fastest(run, fastest, &calls);
    FOR_EACH (times, fastest->by_size_class)
        for (int size = SIZE_CLASS_COUNT - 1; size; size--)
            (*times)[size - 1] = fmin((*times)[size - 1], (*times)[size]);
    run_own(run, fastest->by_size_class.items);
    run_own(run, fastest->by_routine_and_members.slots);
    run_attach(run, &attachment_key, fastest);
    return fastest;
}

/* Follows one of the summary's waits from rank to rank. */
struct tally {
    bool is_rooted;
    const struct mpi_rank *rank;
    double waiting, most, latests_waiting;
    double least, second_least; /* of the ranks' leads */
};

/* In these, only some ranks have to wait for a late one. */
static bool is_rooted(const char *routine)
{
    if (starts_with(routine, "sh")) /* OpenSHMEM's */
        return strstr(routine, "broadcast");
    return !strcasestr(routine, "_all") && !strcasestr(routine, "barrier") &&
           !strcasestr(routine, "reduce_scatter");
}

/* The latest rank waits least. In a rooted collective others pass straight through too, but they
   then wait in some later call, so there a rank's lead is all its time in MPI. */
static void close_tally(struct tally *tally, struct mpi_wait *wait)
{
    if (!tally->rank)
        return;
    double lead =
        tally->is_rooted ? tally->rank->usage.all.time - tally->rank->usage.start : tally->waiting;
    tally->most = fmax(tally->most, tally->waiting);
    tally->second_least = fmin(tally->second_least, fmax(lead, tally->least));
    if (lead < tally->least) {
        wait->latest = tally->rank->process;
        tally->least = lead;
        tally->latests_waiting = tally->waiting;
    }
    tally->waiting = 0;
}

/* Ranks that are late in turn wait about as long as each other. */
static bool is_latest_clear(const struct tally *tally)
{
    return isfinite(tally->second_least) && 2 * tally->latests_waiting < tally->most &&
           (!tally->is_rooted || 2 * (tally->second_least - tally->least) > tally->most);
}

static int by_falling_waiting(const void *left, const void *right)
{
    const struct mpi_wait *a = left, *b = right;
    return a->waiting != b->waiting ? COMPARE(b->waiting, a->waiting) : COMPARE(b->time, a->time);
}

void mpi_find_waiting(struct mpi_summary *summary, struct run *run)
{
    const struct fastest_calls *fastest = find_fastest_calls(run);
    struct index by_site = {0};
    LIST_OF(struct tally) tallies = {0};
    RESERVE(tallies, 1);
    struct calls calls;
    FOR_EACH (rank, summary->ranks) {
        const struct process *process = rank->process;
        for (struct cursor in = collectives_of(process); read_calls(&in, process, &calls);) {
            double waiting = calls.members < 2 ? 0
                             : calls.is_measured
                                 ? fmin(calls.time, calls.measured_waiting)
                                 : fmax(0, calls.time - transfer_time(fastest, &calls));
            summary->knows_waiting = run->ranks > 1;
            summary->waiting_is_measured |= calls.is_measured;
            rank->usage.waiting += waiting;
            struct mpi_routine *routine = mpi_find_routine(summary, calls.region);
            if (routine)
                routine->waiting += waiting;
            if (calls.members < 2)
                continue;

            uint32_t site = index_add(
                &by_site, hash_number(hash_number(1, calls.region), calls.caller), tallies.count);
            if (site == tallies.count) {
                APPEND(tallies, (struct tally){is_rooted(run->regions.items[calls.region].name),
                                               .least = INFINITY, .second_least = INFINITY});
                APPEND(summary->waits,
                       (struct mpi_wait){.region = calls.region, .caller = calls.caller});
            }
            struct mpi_wait *wait = &summary->waits.items[site];
            struct tally *tally = &tallies.items[site];
            if (tally->rank != rank)
                close_tally(tally, wait);
            tally->rank = rank;
            tally->waiting += waiting;
            wait->calls += calls.count;
            wait->time += calls.time;
            wait->waiting += waiting;
        }
        rank->usage.waiting =
            fmin(rank->usage.waiting, rank->usage.classes[MPI_CLASS_COLLECTIVE].time);
        summary->total.waiting += rank->usage.waiting;
    }
    for (size_t site = 0; site < tallies.count; site++) {
        close_tally(&tallies.items[site], &summary->waits.items[site]);
        if (!is_latest_clear(&tallies.items[site]))
            summary->waits.items[site].latest = NULL;
    }
    SORT(summary->waits, by_falling_waiting);

    index_free(&by_site);
    free(tallies.items);
}
