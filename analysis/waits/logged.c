#include "analysis/waits/logged.h"

#include <math.h>

#include "analysis/support/progress.h"
#include "analysis/waits/sampled.h"
#include "runtime/format/writer.h"

/* Further apart than this, two clocks of one host name are not the same clock. */
#define SAME_CLOCK 100e6

struct reading {
    struct lanes lanes;
    struct spill *spill;
    struct profile profile;
    struct index hosts;
    LIST_OF(int64_t) boots; /* by host: the time of day at which its CLOCK_MONOTONIC read 0 */
};

/* For a process whose clock was not aligned. Those of one host agree exactly, and hosts as well as
   their times of day do. */
static int64_t start_by_day(struct reading *reading, const struct process *process,
                            int64_t monotonic)
{
    int64_t boot = (int64_t)fmax(0, fmin(process->start * 1e9, 0x1p61)) - monotonic;
    uint32_t host = index_add(&reading->hosts, hash_text(1, process_fact(process, "host")),
                              reading->boots.count);
    if (host == reading->boots.count)
        APPEND(reading->boots, boot);
    int64_t known = reading->boots.items[host];
    return monotonic + (fabs((double)(known - boot)) < SAME_CLOCK ? known : boot);
}

/* Takes the logged time off the profile's. Returns the units up to the last call's end. */
static uint64_t subtract_logged(struct reading *reading, const struct lane *lane, struct cursor *in,
                                bool *has_gaps)
{
    const struct profile *profile = &reading->profile;
    double seconds_per_unit = lane->nanoseconds_per_unit / 1e9;
    uint64_t units = 0;
    while (cursor_left(in)) {
        uint64_t gap = cursor_number(in), worked = cursor_number(in), length = cursor_number(in);
        *has_gaps |= gap > 0;
        units += gap + worked + length;
        node_amounts(profile, cursor_index(in, profile->nodes.count))->exclusive -=
            (double)length * seconds_per_unit;
        cursor_number(in);
        for (uint64_t node; (node = cursor_index(in, profile->nodes.count + 1));)
            node_amounts(profile, node - 1)->exclusive -=
                (double)cursor_number(in) * seconds_per_unit;
        while (cursor_number(in))
            for (int operand = 0; operand < 3; operand++)
                cursor_number(in);
    }
    return units;
}

/* The lane's last call, whose work is what the profile has and the log has not. With gaps, that is
   the work in all of them. */
static void add_ending(struct reading *reading, const struct lane *lane, double units_left,
                       bool has_gaps)
{
    const struct profile *profile = &reading->profile;
    uint32_t *timed = find_timed_nodes(reading->lanes.run, profile);
    double total = 0;
    for (size_t i = profile->nodes.count; i--;) {
        const struct node *node = &profile->nodes.items[i];
        double *left = &node_amounts(profile, i)->exclusive;
        size_t holder =
            i && lane->paths.items[i] == lane->paths.items[node->parent] ? node->parent : timed[i];
        if (holder != i)
            node_amounts(profile, holder)->exclusive += *left;
        *left = holder != i ? 0 : fmax(0, *left) * 1e9 / lane->nanoseconds_per_unit;
        total += *left;
    }
    free(timed);
    struct writer out = {0};
    FORMAT_PUT_NUMBERS(&out, has_gaps, (uint64_t)units_left, 0, 0, 0);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        double units =
            node_amounts(profile, i)->exclusive * (has_gaps ? 1 : fmin(1, units_left / total));
        if (units >= 1)
            FORMAT_PUT_NUMBERS(&out, i + 1, (uint64_t)units);
    }
    FORMAT_PUT_NUMBERS(&out, 0, SYNC_NONE);
    add_piece(reading->spill, must(out.bytes), out.size);
    format_writer_free(&out);
}

static void add_lane(struct reading *reading, const struct thread *thread, struct cursor in)
{
    struct lanes *lanes = &reading->lanes;
    int64_t monotonic = (int64_t)cursor_index(&in, (uint64_t)1 << 61);
    int64_t aligned = (int64_t)cursor_index(&in, (uint64_t)1 << 61);
    double first_tick = (double)cursor_index(&in, (uint64_t)1 << 56);
    int period_shift = (int)cursor_index(&in, 60);
    double burst_length = (double)cursor_number(&in), rate = cursor_real(&in);
    profile_load(&reading->profile, lanes->run, thread);
    if (in.failed || !(rate > 1e-3 && rate < 1e2) || !reading->profile.nodes.count)
        return;
    struct lane *lane = APPEND(
        lanes->all,
        (struct lane){thread->process, thread->number, NONE, reading->spill,
                      spill_size(reading->spill),
                      .origin = (aligned ?: start_by_day(reading, thread->process, monotonic)) +
                                (int64_t)(first_tick * rate),
                      .nanoseconds_per_unit = rate});
    FOR_EACH (node, reading->profile.nodes)
        APPEND(lane->paths,
               lanes_path(lanes, node->parent == NONE ? NONE : lane->paths.items[node->parent],
                          node->region));
    lane_read_sites(lanes, lane);
    double calls = 1, life = fmin(1e9 * (thread->end - thread->start), 0x1p56);
    FOR_EACH (site, lane->sites)
        calls += site->calls;
    lane->burst_nanoseconds = burst_length * life / calls;

    add_piece(reading->spill, in.next, cursor_left(&in));
    bool has_gaps = period_shift;
    double logged = (double)subtract_logged(reading, lane, &in, &has_gaps);
    add_ending(reading, lane, fmax(0, life / rate - logged), has_gaps);
    lane->end_of_pieces = spill_size(reading->spill);
    lanes->is_whole &= !has_gaps && !in.failed && thread->process->state != STATE_RUNNING;
    if (has_gaps)
        lanes->period = fmax(lanes->period, ldexp(1, period_shift));
}

struct lanes lanes_of_logs(struct run *run)
{
    struct reading reading = {.lanes = {run, .is_whole = true}};
    struct lanes *lanes = &reading.lanes;
    reading.spill = lanes_new_spill(lanes);
    FOR_EACH (thread, run->threads) {
        progress_show("reading the calls", (size_t)(thread - run->threads.items),
                      run->threads.count);
        struct cursor in = thread_section(run, thread->process, SECTION_SYNCS, thread->number);
        if (cursor_left(&in))
            add_lane(&reading, thread, in);
    }
    profile_free(&reading.profile);
    index_free(&reading.hosts);
    free(reading.boots.items);
    return *lanes;
}
