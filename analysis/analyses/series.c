#include "analysis/analyses/series.h"

#include <math.h>
#include <stdio.h>

#include "analysis/analyses/activity.h"
#include "analysis/model/ending.h"
#include "analysis/model/labels.h"
#include "analysis/model/path_text.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"
#include "runtime/format/counted.h"

static char *keep_text(struct series *series, const char *text)
{
    return *APPEND(series->texts, copy_text(text));
}

static void add_entry(const struct series *series, struct series_table *table,
                      struct series_entry entry)
{
    APPEND(table->entries, entry);
    for (size_t run = 0; run < series->capacity; run++)
        APPEND(table->figures, (struct series_figures){0});
}

/* Edits move lines and builds move directories, so a routine is known by its name and its file's
   last part. Regions that share both, such as loops, are a family. */
struct relative {
    uint64_t family;
    uint32_t number; /* in its run */
    struct region region;
};

/* A routine is the same whether a probe or samples found it. */
static bool is_routine(const struct region *region)
{
    return region->kind == KIND_ROUTINE || region->kind == KIND_SAMPLE;
}

static uint64_t family_of(const struct region *region)
{
    const char *mark = region->kind == KIND_OPENMP || region->kind == KIND_WAIT
                           ? strstr(region->name, CONSTRUCT_PLACE_MARK)
                           : NULL;
    const char *line = mark ? strrchr(mark, ':') : NULL;
    for (const char *at = region->name; region->kind == KIND_LOOP && (at = strstr(at, ", line "));
         at++)
        line = at;
    char *stem =
        must(strndup(region->name, line ? (size_t)(line - region->name) : strlen(region->name)));
    uint64_t family = hash_text(hash_text(is_routine(region) ? KIND_ROUTINE : region->kind, stem),
                                basename(region->file));
    free(stem);
    return family;
}

static int by_family_and_place(const void *left, const void *right)
{
    const struct relative *a = left, *b = right;
    if (a->family != b->family)
        return COMPARE(a->family, b->family);
    int order = strcmp(a->region.file, b->region.file);
    order = order ?: COMPARE(a->region.line, b->region.line);
    return order ?: strcmp(a->region.name, b->region.name);
}

/* Probes spell a C++ routine's parameters as its source does, and samples as the linker does. */
static uint64_t key_by_line(const struct relative *relative)
{
    const struct region *region = &relative->region;
    if (!is_routine(region) || !region->line)
        return hash_text(hash_number(relative->family, region->line), region->name);
    char *stem = must(strndup(region->name, strcspn(region->name, "(")));
    uint64_t key = hash_text(hash_text(region->line, stem), basename(region->file));
    free(stem);
    return key;
}

/* Families of one size are matched in order, and others by their lines. */
static uint32_t match_region(struct series *series, const struct relative *relative, size_t order,
                             size_t family_size)
{
    const struct region *region = &relative->region;
    uint64_t order_key = hash_number(hash_number(relative->family, family_size), order);
    uint32_t routine = index_find(&series->by_order, order_key);
    if (routine == NONE)
        routine = index_add(&series->by_line, key_by_line(relative), series->regions.count);
    index_add(&series->by_order, order_key, routine);
    if (routine == series->regions.count) {
        APPEND(series->regions, *region);
        add_entry(series, &series->routines, (struct series_entry){routine, NONE, 0});
    }
    return routine;
}

/* From the run's regions to the series'; NONE for what only mirrors other threads' time. */
typedef LIST_OF(uint32_t) region_map;

/* Takes the regions that the map lacks: loading a thread may name new ones, such as samples'. */
static void match_regions(struct series *series, const struct run *run, region_map *routines)
{
    LIST_OF(struct relative) relatives = {0};
    while (routines->count < run->regions.count) {
        uint32_t number = (uint32_t)routines->count;
        struct region region = unlabelled_region(run, number);
        enum wait_cause cause = region_wait_cause(&region);
        APPEND(*routines, NONE);
        if (region.kind != KIND_EVENT && cause != WAIT_IDLE && cause != WAIT_JOIN)
            APPEND(relatives, (struct relative){family_of(&region), number, region});
    }
    SORT(relatives, by_family_and_place);
    for (size_t i = 0, first = 0, end = 0; i < relatives.count; i++) {
        for (first = i == end ? i : first;
             end < relatives.count && relatives.items[end].family == relatives.items[first].family;)
            end++;
        const struct region *region = &relatives.items[i].region;
        uint32_t routine = match_region(series, &relatives.items[i], i - first, end - first);
        routines->items[relatives.items[i].number] = routine;
        struct region *kept = &series->regions.items[routine];
        *kept = *region;
        kept->name = keep_text(series, region->name);
        kept->file = keep_text(series, relative_to_run(run, region->file));
    }
    free(relatives.items);
}

/* An entry's time in the thread at hand, and the most in any so far. */
struct tally {
    const struct thread *thread;
    struct amount of_thread, most;
};

struct tallies {
    struct series_table *table;
    LIST_OF(struct tally) by_entry;
};

struct adding {
    struct series *series;
    struct run *run;
    size_t metric, position;
    enum {
        OF_METRIC,
        OF_CALLS,
        OF_MEMORY,
        OF_OPERATIONS
    } source;
    double ranks;   /* that are present; 1 outside a job */
    double sharers; /* of a plain mean; 1 for a sum */
    region_map routine_of_region;
    struct tallies routines, paths;
    LIST_OF(uint32_t) path_of_node;
    activity_list activities;
};

/* The run's figure grows by what the thread adds to the most of any thread. */
static inline void add_work(struct tally *tally, struct series_figures *sum, struct amount amount)
{
    tally->of_thread.exclusive += amount.exclusive;
    tally->of_thread.inclusive += amount.inclusive;
    if (tally->of_thread.exclusive > tally->most.exclusive) {
        sum->exclusive += tally->of_thread.exclusive - tally->most.exclusive;
        tally->most.exclusive = tally->of_thread.exclusive;
    }
    if (tally->of_thread.inclusive > tally->most.inclusive) {
        sum->inclusive += tally->of_thread.inclusive - tally->most.inclusive;
        tally->most.inclusive = tally->of_thread.inclusive;
    }
}

static inline void add_figures(struct adding *adding, struct tallies *tallies, uint32_t entry,
                               const struct thread *thread, uint64_t calls, uint32_t flags,
                               struct amount amount)
{
    const struct series *series = adding->series;
    struct series_figures *sum = &series_row(series, tallies->table, entry)[adding->position];
    enum region_kind kind =
        series->regions.items[tallies->table->entries.items[entry].routine].kind;
    tallies->table->entries.items[entry].flags |= flags;
    if (series->scope.kind != SERIES_SLOWEST) {
        sum->calls += (double)calls / adding->sharers;
        sum->exclusive += amount.exclusive / adding->sharers;
        sum->inclusive += amount.inclusive / adding->sharers;
        return;
    }
    sum->calls += (double)calls / adding->ranks;
    double threads = (double)thread->process->thread_count;

    if (!series->is_time || kind == KIND_MPI || kind == KIND_WAIT) {
        double sharers = series->is_time && kind == KIND_WAIT ? threads : 1;
        sum->exclusive += amount.exclusive / (sharers * adding->ranks);
        sum->inclusive += amount.inclusive / (sharers * adding->ranks);
        return;
    }
    while (tallies->by_entry.count <= entry)
        APPEND(tallies->by_entry, (struct tally){0});
    struct tally *tally = &tallies->by_entry.items[entry];
    if (!tally->thread || (!adding->run->ranks && tally->thread->process != thread->process))
        tally->most = (struct amount){0};
    if (tally->thread != thread)
        tally->of_thread = (struct amount){0};
    tally->thread = thread;
    add_work(tally, sum, amount);
}

static struct amount amount_of(const struct adding *adding, const struct amount *amounts,
                               uint64_t calls)
{
    if (adding->source == OF_METRIC)
        return amounts[adding->metric];
    struct amount sum = {0};
    if (adding->source == OF_CALLS)
        sum.exclusive = sum.inclusive = (double)calls;
    /* A counting run has its operations of each width one after another. */
    for (size_t width = 0; adding->source == OF_OPERATIONS && width <= COUNTED_512; width++) {
        sum.exclusive += amounts[adding->metric + width].exclusive;
        sum.inclusive += amounts[adding->metric + width].inclusive;
    }
    return sum;
}

static uint32_t routine_of(const struct adding *adding, uint32_t region)
{
    return region < adding->routine_of_region.count ? adding->routine_of_region.items[region]
                                                    : NONE;
}

static void add_paths(struct adding *adding, const struct thread *thread,
                      const struct profile *profile)
{
    struct series *series = adding->series;
    series->has_paths &= profile->nodes.count || !profile->rows.count;
    RESERVE(adding->path_of_node, profile->nodes.count);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        struct series_entry step = {routine_of(adding, node->region),
                                    i ? adding->path_of_node.items[node->parent] : NONE, 0};
        adding->path_of_node.items[i] = step.parent;
        if (!i || step.routine == NONE)
            continue;
        uint32_t path = index_add(&series->by_step, (uint64_t)step.parent << 32 | step.routine,
                                  series->paths.entries.count);
        if (path == series->paths.entries.count)
            add_entry(series, &series->paths, step);
        adding->path_of_node.items[i] = path;
        add_figures(adding, &adding->paths, path, thread, node->calls, figure_flags_of(node->flags),
                    amount_of(adding, node_amounts(profile, i), node->calls));
    }
}

static bool is_in_scope(const struct adding *adding, const struct thread *thread)
{
    struct series_scope scope = adding->series->scope;
    return scope.kind == SERIES_THREAD
               ? thread->process->rank == scope.rank && thread->number == scope.thread
               : !is_outside_job(adding->run, thread->process);
}

static double total_of(const struct adding *adding, double sum)
{
    const struct series *series = adding->series;
    if (adding->source == OF_MEMORY) {
        FOR_EACH (process, adding->run->processes)
            sum = fmax(sum, process->peak_memory);
        if (sum == 0)
            fail("%s does not record its memory", adding->run->path);
        return sum;
    }
    if (series->scope.kind == SERIES_SUM || series->scope.kind == SERIES_THREAD)
        return sum;
    if (!adding->metric && series->is_time)
        return run_wall_time(adding->run);
    return sum / (series->scope.kind == SERIES_MEAN ? adding->sharers : adding->ranks);
}

static void add_process(struct adding *adding, const struct process *process,
                        struct profile *profile)
{

    for (size_t t = 0; t < process->thread_count; t++) {
        const struct thread *thread = &adding->run->threads.items[process->first_thread + t];
        if (!is_in_scope(adding, thread))
            continue;
        profile_load(profile, adding->run, thread);
        match_regions(adding->series, adding->run, &adding->routine_of_region);
        if (is_dormant(APPEND(adding->activities, activity_of(adding->run, thread, profile))))
            continue;
        FOR_EACH (row, profile->rows) {
            /* How often a thread has to wait is a matter of chance. */
            bool is_wait = adding->run->regions.items[row->region].kind == KIND_WAIT;
            struct amount amount =
                amount_of(adding, row_amounts(profile, row), is_wait ? 0 : row->calls);
            adding->series->runs.items[adding->position].total += amount.exclusive;
            if (routine_of(adding, row->region) != NONE)
                add_figures(adding, &adding->routines, routine_of(adding, row->region), thread,
                            row->calls, row->flags, amount);
        }
        if (adding->series->has_paths)
            add_paths(adding, thread, profile);
    }
}

static bool leads_rank(const struct run *run, const struct process *process)
{
    return process->rank >= 0 &&
           (process == run->processes.items || process[-1].rank != process->rank);
}

/* The cores that the run kept busy: a process's team, or else its working threads. Only ranks are
   known to run at the same time. */
static int count_cores(const struct run *run, activity_list *activities)
{
    choose_workers(run, activities);
    int cores = 0, workers = 0, team = 0;
    FOR_EACH (activity, *activities) {
        const struct process *process = activity->thread->process;
        workers += activity->is_worker;
        team += activity->is_in_team;
        if (activity + 1 < activities->items + activities->count &&
            activity[1].thread->process == process)
            continue;
        int own = team ?: workers ?: 1;
        cores = leads_rank(run, process) ? cores + own : !run->ranks && own > cores ? own : cores;
        workers = team = 0;
    }
    return cores;
}

static void keep_facts(struct series *series, struct series_run *kept,
                       const struct process *process)
{
    fact_list facts = process_facts(process);
    FOR_EACH (fact, facts)
        APPEND(kept->facts,
               (struct fact){keep_text(series, fact->name), keep_text(series, fact->value)});
    free(facts.items);
}

static void choose_metric(struct adding *adding)
{
    struct series *series = adding->series;
    const struct run *run = adding->run;
    if (!series->metric)
        series->metric = keep_text(series, run->metrics.items[0].name);
    static const char *const names[] = {
        [OF_CALLS] = SERIES_CALLS, SERIES_MEMORY, SERIES_OPERATIONS};
    for (unsigned source = OF_CALLS; source < COUNT_OF(names); source++)
        if (!strcasecmp(series->metric, names[source]) &&
            run_find_metric(run, series->metric) == NONE)
            adding->source = source;
    if (adding->source == OF_METRIC)
        adding->metric = run_require_metric(run, series->metric);
    if (adding->source == OF_OPERATIONS &&
        (adding->metric = run_find_metric(run, "FLOPS_SCALAR")) + COUNTED_512 >= run->metrics.count)
        fail("%s did not count operations; build with --prof-loops, and run with PROF_COUNT=1",
             run->path);
    series->is_time = adding->source == OF_METRIC && run->metrics.items[adding->metric].is_time;
    series->is_bytes = adding->source == OF_MEMORY;
}

void series_add(struct series *series, struct run *run)
{
    struct adding adding = {.series = series,
                            .run = run,

                            .position = series->runs.count,
                            .routines = {.table = &series->routines},
                            .paths = {.table = &series->paths}};
    choose_metric(&adding);
    struct series_run *kept =
        APPEND(series->runs, (struct series_run){.path = keep_text(series, run->path)});
    struct profile profile = {0};
    FOR_EACH (process, run->processes)
        kept->ranks += leads_rank(run, process);
    adding.ranks = fmax(1, kept->ranks);
    FOR_EACH (thread, run->threads)
        kept->threads += is_in_scope(&adding, thread) && !(thread->flags & THREAD_OF_RUNTIME) &&
                         thread->metric_mask >> adding.metric & 1;
    adding.sharers = series->scope.kind == SERIES_MEAN ? fmax(1, (double)kept->threads) : 1;
    const struct process *first = NULL;
    FOR_EACH (process, run->processes) {
        if (is_outside_job(run, process))
            continue;
        add_process(&adding, process, &profile);
        first = first ? first : process;
    }
    label_regions(series->regions.items, series->regions.count, &series->texts);
    kept->cores = count_cores(run, &adding.activities);
    kept->is_whole = run_state(run) == RUN_FINISHED;
    kept->total = total_of(&adding, kept->total);
    FOR_EACH (activity, adding.activities)
        kept->start_and_end += adding.metric || !series->is_time
                                   ? 0
                                   : (activity->mpi_start + activity->mpi_end) / adding.ranks;
    kept->starved = starved_share(run);
    kept->condition = run_condition(run, NULL);
    sentence_list shortfalls = run_shortfalls(run);
    kept->shortfall = shortfalls.count ? keep_text(series, shortfalls.items[0]) : NULL;
    text_list_free(&shortfalls);
    keep_facts(series, kept, first ? first : run->processes.items);
    profile_free(&profile);
    free(adding.routine_of_region.items);
    free(adding.routines.by_entry.items);
    free(adding.paths.by_entry.items);
    free(adding.path_of_node.items);
    free(adding.activities.items);
}

static bool may_be_waiting(const struct region *region)
{
    return (region->kind == KIND_MPI && !starts_mpi(region) && !ends_mpi(region)) ||
           region_wait_cause(region) != NOT_WAITING;
}

static bool starts_or_ends_mpi(const struct region *region)
{
    return starts_mpi(region) || ends_mpi(region);
}

struct series_weights series_weights(const struct series *series, size_t run)
{
    double work = 0, waiting = 0, room = series->runs.items[run].total;
    for (size_t entry = 0; entry < series->regions.count; entry++) {
        const struct region *region = &series->regions.items[entry];
        double amount = series_row(series, &series->routines, entry)[run].exclusive;
        if (starts_or_ends_mpi(region))
            room -= amount;
        else
            *(may_be_waiting(region) ? &waiting : &work) += amount;
    }
    if (series->is_inclusive || work + waiting <= room * (1 + 1e-9))
        return (struct series_weights){1, 1};
    return (struct series_weights){fmin(1, fmax(0, room) / work),
                                   room > work ? (room - work) / waiting : 0};
}

double weighted_amount(const struct series *series, size_t entry, size_t run,
                       struct series_weights weights)
{
    const struct region *region = &series->regions.items[entry];
    return series_row(series, &series->routines, entry)[run].exclusive *
           (starts_or_ends_mpi(region) ? 1
            : may_be_waiting(region)   ? weights.waiting
                                       : weights.work);
}

void series_make_inclusive(struct series *series)
{
    FOR_EACH (figures, series->routines.figures)
        figures->exclusive = figures->inclusive;
    FOR_EACH (figures, series->paths.figures)
        figures->exclusive = figures->inclusive;
    series->is_inclusive = true;
}

char *series_path_text(const struct series *series, uint32_t path)
{
    LIST_OF(const char *) names = {0};
    for (; path != NONE; path = series->paths.entries.items[path].parent)
        APPEND(names, series->regions.items[series->paths.entries.items[path].routine].name);
    char *text = joined_path(names.items, names.count);
    free(names.items);
    return text;
}

void series_free(struct series *series)
{
    FOR_EACH (run, series->runs) {
        text_list_free(&run->condition);
        free(run->facts.items);
    }
    text_list_free(&series->texts);
    void *lists[] = {
        series->runs.items,          series->regions.items,          series->routines.entries.items,
        series->paths.entries.items, series->routines.figures.items, series->paths.figures.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    index_free(&series->by_order);
    index_free(&series->by_line);
    index_free(&series->by_step);
}
