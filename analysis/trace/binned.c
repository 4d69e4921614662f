#include "analysis/trace/binned.h"

#include <math.h>

#include "analysis/analyses/activity.h"
#include "analysis/model/timeline.h"
#include "analysis/support/text.h"

#define BUSY 0.95

/* Adds `shares` for the seconds from `start` to `end`, as seconds. */
static void spread(const struct binned_timeline *binned, struct binned_row *row, double start,
                   double end, const double *shares)
{
    double width = binned->bin_width;
    for (size_t bin = (size_t)fmin(start / width, (double)binned->bin_count);
         bin < binned->bin_count && (double)bin * width < end; bin++) {
        double overlap = fmin(end, (double)(bin + 1) * width) - fmax(start, (double)bin * width);
        for (int activity = 0; overlap > 0 && activity < BINNED_SHARES; activity++)
            row->bins[bin].shares[activity] += overlap * shares[activity];
    }
}

/* The bins do not know when a thread slept, only the profile how much. So that is spread evenly
   over its computing. A thread that was nearly always on a CPU need not be decoded. */
static double sleeping_part(struct run *run, const struct thread *thread)
{
    if (thread->cpu_time >= BUSY * (thread->end - thread->start))
        return 0;
    struct profile profile = {0};
    profile_load(&profile, run, thread);
    struct thread_activity activity = activity_of(run, thread, &profile);
    profile_free(&profile);
    return share_of(activity.asleep, activity.asleep + computing_time(&activity));
}

static void add_thread(struct run *run, const struct binned_timeline *binned,
                       struct binned_row *row, const struct thread *thread, double origin)
{
    double start = thread->process->start - origin, wall = thread->process->wall;
    double end = thread->end > 0 ? fmin(thread->end, wall) : wall,
           asleep = sleeping_part(run, thread);
    struct timeline own;
    if (!timeline_load(&own, thread))
        own = (struct timeline){.bin_width = wall, .bin_count = wall > 0};
    for (size_t bin = 0; bin < own.bin_count; bin++) {
        double from = fmax((double)bin * own.bin_width, thread->start),
               to = fmin((double)(bin + 1) * own.bin_width, end);
        double busy = 0, shares[BINNED_SHARES];
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            busy += own.shares[bin][activity];
        /* The thread filled only a part of its first and last bins, and the stored shares are
         * rounded. */
        double whole = fmax((to - from) / own.bin_width, busy);
        if (to <= from)
            continue;
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            shares[activity] = own.shares[bin][activity] / whole;
        shares[ACTIVITY_COMPUTE] = (1 - asleep) * (1 - busy / whole);
        shares[ACTIVITY_WAIT] += asleep * (1 - busy / whole);
        spread(binned, row, start + from, start + to, shares);
    }
}

static void seconds_to_shares(const struct binned_timeline *binned, struct binned_row *row)
{
    double total = 0;
    for (size_t bin = 0; bin < binned->bin_count; bin++) {
        for (int activity = 0; activity < BINNED_SHARES; activity++) {
            double *share = &row->bins[bin].shares[activity];
            total += *share;
            row->overall.shares[activity] += *share;
            *share /= binned->bin_width * (double)row->count;
        }
    }
    for (int activity = 0; total > 0 && activity < BINNED_SHARES; activity++)
        row->overall.shares[activity] /= total;
}

static struct binned_row new_row(const struct binned_timeline *binned,
                                 const struct thread **threads, size_t count)
{
    return (struct binned_row){threads[0], threads[count - 1], count,
                               NEW_ARRAY(struct bin, binned->bin_count), .overall = {{0}}};
}

static thread_list choose_threads(thread_list threads, bool is_by_thread)
{
    thread_list chosen = {0};
    struct timeline own;
    for (size_t i = 0; i < threads.count; i++) {
        const struct thread *thread = threads.items[i];
        bool is_first = !i || threads.items[i - 1]->process != thread->process;
        /* Only prof's own records have an identity, and only they have timelines. */
        if (thread->process->identity && thread->process->wall > 0 &&
            (is_first || (is_by_thread && (thread->end > 0 || timeline_load(&own, thread)))))
            APPEND(chosen, thread);
    }
    return chosen;
}

struct binned_timeline binned_timeline_of(struct run *run, thread_list threads, size_t bin_count,
                                          size_t most_rows)
{
    struct binned_timeline binned = {
        .is_by_thread =
            threads.count && threads.items[0]->process == threads.items[threads.count - 1]->process,
    };
    thread_list chosen = choose_threads(threads, binned.is_by_thread);
    if (!chosen.count)
        return binned;
    double origin = INFINITY, duration = 0;
    FOR_EACH (thread, chosen)
        origin = fmin(origin, (*thread)->process->start);
    FOR_EACH (thread, chosen)
        duration = fmax(duration, (*thread)->process->start - origin + (*thread)->process->wall);
    binned.bin_count = bin_count < 1 ? 1 : bin_count > TIMELINE_BINS ? TIMELINE_BINS : bin_count;
    binned.bin_width = duration / (double)binned.bin_count;
    binned.all = new_row(&binned, chosen.items, chosen.count);

    size_t group = most_rows ? 1 + (chosen.count - 1) / most_rows : 1;
    for (size_t first = 0; first < chosen.count; first += group) {
        size_t count = chosen.count - first < group ? chosen.count - first : group;
        struct binned_row *row = APPEND(binned.rows, new_row(&binned, chosen.items + first, count));
        for (size_t i = 0; i < count; i++)
            add_thread(run, &binned, row, chosen.items[first + i], origin);
        for (size_t bin = 0; bin < binned.bin_count; bin++)
            for (int activity = 0; activity < BINNED_SHARES; activity++)
                binned.all.bins[bin].shares[activity] += row->bins[bin].shares[activity];
        seconds_to_shares(&binned, row);
    }
    seconds_to_shares(&binned, &binned.all);
    free(chosen.items);
    return binned;
}

void binned_timeline_free(struct binned_timeline *binned)
{
    FOR_EACH (row, binned->rows)
        free(row->bins);
    free(binned->rows.items);
    free(binned->all.bins);
}
