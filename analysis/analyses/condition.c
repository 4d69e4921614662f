#include "analysis/analyses/condition.h"

#include <math.h>
#include <signal.h>

#include "analysis/analyses/naming.h"
#include "analysis/calls/patched.h"
#include "analysis/loops/watched.h"
#include "analysis/model/ending.h"
#include "analysis/support/number_ranges.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"
#include "runtime/format/call_sections.h"
#include "runtime/format/mpi_sections.h"

/* What a run cannot measure of itself. These fit the slowdown of real programs on current x86-64
   processors, which is more than a probe costs in an empty loop. */
#define TYPICAL_TIMED_CALL 25e-9
#define TYPICAL_MUTED_CALL 1.1e-9
#define TYPICAL_COUNTED_CALL 0.4e-9
#define TYPICAL_INLINED_CALL 0.2e-9
/* Inlined calls that come faster than this are in vector loops, which add them up for nothing. */
#define FASTEST_SCALAR_CALL 0.5e-9
#define TYPICAL_SIZING 8e-9 /* of a hot patched call of BLAS or the like */
#define TYPICAL_SAMPLE 12e-6

enum {
    MOST_ENDINGS = 8,
    MOST_WARNINGS = 8
};

static void note_missing_ranks(sentence_list *sentences, const struct run *run)
{
    struct number_ranges missing = {0};
    long next = 0;
    FOR_EACH (process, run->processes) {
        if (process->rank >= next && !process->is_forked) {
            add_range(&missing, next, process->rank - 1);
            next = process->rank + 1L;
        }
    }
    add_range(&missing, next, run->ranks - 1L);
    finish_ranges(&missing);
    if (missing.count)
        APPEND(*sentences, format_text("Missing: %ld of %d ranks (%s) left no profile. Means count "
                                       "only the ranks present.",
                                       missing.count, run->ranks, missing.text));
}

static char *ending_of(const struct process *process)
{
    char *signal = signal_name(process->state_detail), *text;
    switch (process->state) {
    case STATE_FINISHED:
        text = format_text("exited with status %d", process->state_detail);
        break;
    case STATE_SIGNALLED:
        text = format_text("ended by %s", signal);
        break;
    case STATE_ABORTED:
        text = format_text("called %s with code %d",
                           *process_fact(process, FACT_SHMEM) && !*process_fact(process, "mpi")
                               ? "shmem_global_exit"
                               : "MPI_Abort",
                           process->state_detail);
        break;
    case STATE_FINALIZED:
        text = copy_text("recorded up to MPI_Finalize only");
        break;
    default:
        text = copy_text("still running, or killed without warning; this is a snapshot");
    }
    free(signal);
    return text;
}

static bool ended_alike(const struct process *a, const struct process *b)
{
    return a->state == b->state && a->state_detail == b->state_detail &&
           process_is_rank(a) == process_is_rank(b);
}

static void note_ending(sentence_list *sentences, const struct run *run,
                        const struct process *first)
{
    bool are_ranks = process_is_rank(first);
    struct number_ranges who = {0};
    FOR_EACH (process, run->processes)
        if (ended_alike(process, first))
            add_range(&who, are_ranks ? process->rank : process->id,
                      are_ranks ? process->rank : process->id);
    finish_ranges(&who);
    char *name = who.count > 1 ? format_text("%s %s", are_ranks ? "ranks" : "processes", who.text)
                               : process_name(run, first);
    char *ending = ending_of(first);
    APPEND(*sentences, format_text(first->state == STATE_FINISHED ? "Failed: %s %s, at %s."
                                                                  : "Partial: %s: %s, at %s.",
                                   name, ending, as_duration(first->wall).text));
    free(name);
    free(ending);
}

static void note_endings(sentence_list *sentences, const struct run *run)
{
    LIST_OF(const struct process *) told = {0};
    FOR_EACH (process, run->processes) {
        bool is_new =
            (process_ending(run, process) != RUN_FINISHED || process->state == STATE_FINALIZED) &&
            told.count < MOST_ENDINGS;
        FOR_EACH (other, told)
            is_new &= !ended_alike(*other, process);
        if (is_new)
            note_ending(sentences, run, *APPEND(told, process));
    }
    free(told.items);
}

static void note_metrics(sentence_list *sentences, const struct run *run)
{
    FOR_EACH (missing, run->missing_metrics)
        APPEND(*sentences,
               format_text("Not measured%s: %s: %s.",
                           run_find_metric(run, missing->name) == NONE ? "" : " everywhere",
                           missing->name, missing->cause));
    size_t lacking = 0, lagging = 0;
    uint32_t node_wide = 0;
    for (uint32_t metric = 0; metric < run->metrics.count; metric++) {
        if (isnan(node_wide_scale(run, metric)))
            continue;
        node_wide |= 1U << metric;
        APPEND(*sentences,
               format_text("Whole node: %s counts all that runs on a node, and is shown "
                           "once for each, on one of its threads.",
                           run->metrics.items[metric].name));
    }
    FOR_EACH (thread, run->threads) {
        lacking += __builtin_popcount(thread->metric_mask | node_wide) < (int)run->metrics.count;
        lagging += thread->flags & THREAD_COUNTERS_PARTIAL;
    }
    if (lacking)
        APPEND(*sentences, format_text("Partial: %zu thread%s lacked some counters, whose totals "
                                       "and means leave them out.",
                                       lacking, plural((double)lacking)));
    if (lagging)
        APPEND(*sentences,
               format_text("Partial: the counters of %zu running thread%s stop at the last probe.",
                           lagging, plural((double)lagging)));
}

/* One process found no function for a pattern, but another did. */
static bool is_refuted(const struct run *run, const char *warning)
{
    const struct patched *patched = patched_of(run);
    bool has_matched = false;
    for (size_t i = 0; patched && i < patched->patterns.count; i++) {
        char *words = format_text(UNMATCHED_PATTERN, patched->patterns.items[i].text);
        has_matched |= patched->patterns.items[i].has_matched && strstr(warning, words);
        free(words);
    }
    return has_matched;
}

/* The runtime's own warnings, which went to a stderr that may be long gone. */
static void note_warnings(sentence_list *sentences, const struct run *run)
{
    struct index seen = {0};
    FOR_EACH (process, run->processes) {
        FOR_EACH (fact, process->own.facts) {
            size_t count = seen.count;
            if (starts_with(fact->name, "warning ") && !strstr(fact->value, " is not measured: ") &&
                count < MOST_WARNINGS && !is_refuted(run, fact->value) &&
                index_add(&seen, hash_text(0, fact->value), count) == count)
                APPEND(*sentences, format_text("Warning: %s", fact->value));
        }
    }
    index_free(&seen);
}

sentence_list run_shortfalls(const struct run *run)
{
    sentence_list sentences = {0};
    note_endings(&sentences, run);
    note_missing_ranks(&sentences, run);
    return sentences;
}

void warn_of_shortfall(const struct run *run)
{
    sentence_list sentences = run_shortfalls(run);
    if (sentences.count)
        warn("%s", sentences.items[0]);
    text_list_free(&sentences);
}

sentence_list run_condition(const struct run *run, const struct totals *totals)
{
    sentence_list sentences = run_shortfalls(run);
    if (run->damage.count)
        APPEND(sentences, format_text("Damaged: %s%s", run->damage.items[0],
                                      run->damage.count > 1 ? " So is more of the run." : ""));
    note_metrics(&sentences, run);
    if (run_find_metric(run, "BYTES_ACCESSED") != NONE)
        APPEND(sentences, copy_text("Distorted: this run counted operations for prof loops, so its "
                                    "times are too long."));
    if (is_watched_run(run))
        APPEND(sentences, copy_text("Distorted: this run watched its loops for dependences, so its "
                                    "times are too long."));
    for (size_t i = 0; totals && i < totals->regions.count; i++) {
        if (run->regions.items[totals->regions.items[i].region].kind == KIND_FOLDED)
            APPEND(sentences, copy_text("Folded: the call tree reached PROF_TREE_LIMIT, so later "
                                        "paths were folded. Calls and "
                                        "exclusive values are exact; inclusive values and child "
                                        "calls are lower bounds."));
    }
    note_warnings(&sentences, run);
    return sentences;
}

double starved_share(const struct run *run)
{
    double waited = 0, wall = 0;
    FOR_EACH (process, run->processes) {
        if (is_outside_job(run, process))
            continue;
        waited += process->cpu_wait;
        wall += process->wall;
    }
    return wall > 0 ? fmin(1, waited / wall) : 0;
}

double measurement_cost(const struct run *run, const struct totals *totals)
{
    double timed = 0, busy = 0;
    FOR_EACH (process, run->processes) {
        timed = fmax(timed, process->timed_call_cost);
        busy += process->user_time;
    }
    const struct probing *probing = &totals->probing;
    double inlined = (double)probing->inlined_calls;
    uint64_t path_calls = totals->untimed_calls - probing->muted_calls - probing->counted_calls -
                          probing->inlined_calls;
    double sizing = patched_of(run) ? patched_of(run)->sized_calls * TYPICAL_SIZING : 0;
    return sizing / (double)run->threads.count +
           ((double)totals->timed_calls * (timed > 0 ? timed : TYPICAL_TIMED_CALL) +
            (double)path_calls * PATH_CALL_NANOSECONDS / 1e9 +
            (double)probing->muted_calls * TYPICAL_MUTED_CALL +
            (double)probing->counted_calls * TYPICAL_COUNTED_CALL +
            (inlined * FASTEST_SCALAR_CALL < busy ? inlined * TYPICAL_INLINED_CALL : 0) +
            (double)probing->samples * TYPICAL_SAMPLE) /
               fmax(1, (double)totals->thread_count);
}
