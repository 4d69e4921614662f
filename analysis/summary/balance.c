/* Parallel efficiency as the POP centre defines it, and uneven work among ranks or plain threads.
 */
#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/summary/balance.h"
#include "analysis/symbols/jit_places.h"
#include "analysis/waits/waits.h"

/* A routine is serial if one peer has this much of all its time. */
#define NEARLY_ALL 0.95

static bool has_ranks(const struct survey *survey)
{
    return survey->peers.items[0].thread->process !=
           survey->peers.items[survey->peers.count - 1].thread->process;
}

struct efficiency efficiency_of(const struct survey *survey, double in_transfers)
{
    const activity_list *lanes = has_ranks(survey) ? &survey->workers : &survey->peers;
    double mean = 0, most = 0;
    FOR_EACH (lane, *lanes) {
        mean += useful_time(lane) / (double)lanes->count;
        most = fmax(most, useful_time(lane));
    }
    if (lanes->count < 2 || !(most > 0) || survey->misses_mpi || survey->misses_waits)
        return (struct efficiency){NAN, NAN, NAN, NAN};
    double span = fmax(most, survey->span);
    double ideal =
        isnan(in_transfers) || !has_ranks(survey) ? NAN : fmax(most, span - fmax(0, in_transfers));
    return (struct efficiency){mean / most, most / span, most / ideal, ideal / span};
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    const struct waits *waits = waits_of(survey->run, FROM_QUICK_TRACE, (struct crew){0});
    struct efficiency of = efficiency_of(survey, waits->run_time - waits->ideal_time);
    if (isnan(of.communication))
        return;
    add_figure(&section->result, "parallel", "overall", UNIT_FRACTION,
               of.load_balance * of.communication, copy_text("mean useful time / run time"));
    add_figure(&section->result, "load_balance", "load balance", UNIT_FRACTION, of.load_balance,
               copy_text("mean / greatest useful time"));
    add_figure(&section->result, "communication", "communication", UNIT_FRACTION, of.communication,
               copy_text("greatest useful time / run time"));
    if (isnan(of.transfer))
        return;
    add_figure(&section->result, "serialisation", "  serialisation", UNIT_FRACTION,
               of.serialisation, copy_text("greatest useful time / time on an ideal network"));
    add_figure(&section->result, "transfer", "  transfer", UNIT_FRACTION, of.transfer,
               copy_text("time on an ideal network / run time"));
}

static const struct summary_part efficiency = {"efficiency", "Parallel efficiency", 10, describe};
REGISTER(summary_part, efficiency);

/* The routine in which one peer is furthest ahead of the others. */
struct excess {
    uint32_t region;
    const struct thread *thread;
    double own, mean, total;
    double sum; /* of the peer's leads, over all routines */
};

static struct totals totals_of_peers(const struct survey *survey)
{
    thread_list threads = {0};
    FOR_EACH (peer, survey->peers)
        APPEND(threads, peer->thread);
    struct totals totals = totals_of(survey->run, &threads);
    free(threads.items);
    return totals;
}

static bool is_work(const struct survey *survey, uint32_t region)
{
    const struct region *named = &survey->run->regions.items[region];
    return named->kind != KIND_MPI && region_wait_cause(named) == NOT_WAITING &&
           !is_whole_row(named, false);
}

/* Plain threads may have different jobs, so one is compared only with those that share a routine.
 */
static struct excess excess_of_slowest(const struct survey *survey, const struct totals *totals,
                                       bool only_shared)
{
    struct excess excess = {.region = NONE, .thread = survey->slowest->thread};
    struct profile profile = {0};
    profile_load(&profile, survey->run, excess.thread);
    FOR_EACH (row, profile.rows) {
        const struct region_total *total = totals_find(totals, row->region);
        if (!total || !is_work(survey, row->region))
            continue;
        const struct spread *spread = &total->metrics->exclusive;
        double own = row_amounts(&profile, row)->exclusive;
        double mean = only_shared ? spread->total / total->threads : spread->mean;
        excess.sum += own - mean;
        if (own - mean > excess.own - excess.mean)
            excess =
                (struct excess){row->region, excess.thread, own, mean, spread->total, excess.sum};
    }
    profile_free(&profile);
    return excess;
}

static struct excess most_uneven(const struct survey *survey, const struct totals *totals)
{
    struct excess excess = {.region = NONE};
    FOR_EACH (total, totals->regions) {
        const struct spread *spread = &total->metrics->exclusive;
        if (is_work(survey, total->region) && spread->max - spread->mean > excess.sum)
            excess = (struct excess){total->region, spread->holder, spread->max,
                                     spread->mean,  spread->total,  spread->max - spread->mean};
    }
    return excess;
}

static struct finding finding_for(const struct survey *survey, struct excess excess, bool is_serial)
{
    const char *peers = has_ranks(survey) ? "ranks" : "threads";
    const char *name = survey->run->regions.items[excess.region].name;
    char *who = has_ranks(survey) && process_is_rank(excess.thread->process)
                    ? process_name(survey->run, excess.thread->process)
                    : thread_name(survey->run, excess.thread);
    const char *rest = excess.sum > 1.25 * (excess.own - excess.mean)
                           ? " The saving also counts its lead in other routines."
                           : "";
    struct finding finding = {.saving = excess.sum,
                              .routine = routine_using(survey, excess.thread, excess.region),
                              .region = excess.region,
                              .view = "ranks",
                              .is_wait = true};
    if (is_serial) {
        finding.kind = SERIAL_KIND;
        finding.title = SERIAL_TITLE;
        finding.evidence = format_text("Only %s works in %s, for %s, while the other %s wait.%s",
                                       who, name, as_duration(excess.own).text, peers, rest);
        finding.advice = "Share this work out, or overlap it with the others' work where they do "
                         "not need its result.";
    } else {
        finding.kind = IMBALANCE_KIND;
        finding.title = IMBALANCE_TITLE;
        finding.evidence = format_text(
            "In %s, %s takes %s against a mean of %s, and the other %s wait for it.%s", name, who,
            as_duration(excess.own).text, as_duration(excess.mean).text, peers, rest);
        finding.advice = "Divide the work by its cost, not by its count. If the work is equal, "
                         "check that one's node and CPU binding.";
    }
    free(who);
    return finding;
}

/* The part of a rank's useful time in which it had no CPU. */
static double starved_time(const struct thread_activity *rank)
{
    const struct process *process = rank->thread->process;
    return useful_time(rank) * fmin(1, share_of(process->cpu_wait, process->wall));
}

/* Ranks that are slow in turn balance out overall, yet wait for each other at every step. */
static struct excess excess_of_ranks(const struct survey *survey, const struct totals *totals)
{
    struct excess overall = excess_of_slowest(survey, totals, false);
    struct excess in_turn = most_uneven(survey, totals);
    double mean_useful = 0;
    FOR_EACH (peer, survey->peers)
        mean_useful += (useful_time(peer) + peer->waiting) / (double)survey->peers.count;
    /* A rank's waits for its own threads delay the others too, but alone they blame no routine. */
    overall.sum = fmin(2 * overall.sum,
                       fmin(survey->span, useful_time(survey->slowest) + survey->slowest->waiting) -
                           mean_useful);
    in_turn.sum = fmin(in_turn.sum, survey->span - mean_useful);
    struct excess excess = in_turn.sum > 1.25 * overall.sum ? in_turn : overall;
    /* A rank that is late because another program took its CPU has no more work than the others. */
    double unfair = 0;
    FOR_EACH (peer, survey->peers)
        unfair += starved_time(peer) *
                  ((peer->thread == excess.thread) - 1 / (double)survey->peers.count);
    excess.sum -= fmax(0, unfair);
    return excess;
}

/* What the first thread does while no other can be working. */
static void find_serial_thread(const struct survey *survey, const struct totals *totals,
                               finding_list *findings)
{
    const struct thread_activity *first = survey->peers.items;
    double others = 0;
    FOR_EACH (peer, survey->peers)
        others = peer == first ? 0 : fmax(others, useful_time(peer));
    struct excess excess = {.region = NONE, .thread = first->thread};
    FOR_EACH (total, totals->regions) {
        const struct spread *spread = &total->metrics->exclusive;
        if (is_work(survey, total->region) && spread->holder == first->thread &&
            spread->max >= NEARLY_ALL * spread->total && spread->max > excess.own) {
            excess.region = total->region;
            excess.own = spread->max;
        }
    }
    double sharers = fmax(2, (double)survey->peers.count - 1);
    excess.sum = fmin(excess.own, survey->span - others) * (1 - 1 / sharers);
    if (!first->thread->number && is_notable(survey, excess.sum, LEAST_SERIAL, false))
        APPEND(*findings, finding_for(survey, excess, true));
}

double find_imbalance(const struct survey *survey, finding_list *findings)
{
    if (survey->peers.count < 2 || survey->misses_mpi ||
        (!has_ranks(survey) && (survey->threading->widest_team || survey->misses_waits)))
        return 0;
    bool are_all = survey->peers.count == survey->threads.count;
    struct totals own = are_all ? (struct totals){0} : totals_of_peers(survey);
    const struct totals *totals = are_all ? &survey->totals : &own;
    struct excess excess = has_ranks(survey) ? excess_of_ranks(survey, totals)
                                             : excess_of_slowest(survey, totals, true);
    bool is_found = excess.region != NONE && is_notable(survey, excess.sum, LEAST_IMBALANCE, true);
    if (is_found)
        APPEND(*findings, finding_for(survey, excess, excess.own >= NEARLY_ALL * excess.total));
    if (!has_ranks(survey))
        find_serial_thread(survey, totals, findings);
    totals_free(&own);
    return is_found ? excess.sum : 0;
}
