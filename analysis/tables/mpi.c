/* pprof --mpi: time, sizes, rates and waiting. */
#include <math.h>

#include "analysis/tables/analysis.h"
#include "analysis/waits/call_sites.h"

static double rate_of(double bytes, double seconds)
{
    return bytes > 0 && seconds > 0 ? bytes / seconds : NAN;
}

/* The share that the summary would give some time in MPI: a team is held up with its first thread.
 */
static double share_in_mpi(const struct thread_activity *whole, double seconds)
{
    return share_of(seconds, whole->total) * (1 + share_of(whole->behind_mpi, whole->mpi));
}

static void add_totals(const struct survey *survey, struct result *result)
{
    const struct mpi_summary *mpi = &survey->mpi;
    const struct mpi_usage *total = &mpi->total;
    double ranks = (double)mpi->ranks.count, in_files = total->classes[MPI_CLASS_IO].time;
    if (survey->whole.total > 0) {
        char *files = in_files > 0
                          ? format_text(", and MPI-IO %s",
                                        as_percentage(share_in_mpi(&survey->whole, in_files)).text)
                          : copy_text("");
        result->lead = format_text(
            "%s takes %s of the time on %s rank%s. Its start and end take a further %s%s.",
            !*run_fact(survey->run, FACT_SHMEM) ? "MPI"
            : *run_fact(survey->run, "mpi")     ? "MPI with OpenSHMEM"
                                                : "OpenSHMEM",
            as_percentage(survey->shares[BOUND_MPI]).text, with_commas(ranks).text, plural(ranks),
            as_percentage(survey->shares[BOUND_MPI_START]).text, files);
        free(files);
        add_figure(result, "share", "Share of the time", UNIT_FRACTION, survey->shares[BOUND_MPI],
                   copy_text("without MPI's start, end and I/O"));
    }
    if (mpi->knows_waiting)
        add_figure(result, "waiting", "Waiting in collectives", UNIT_SECONDS, total->waiting,
                   mpi->waiting_is_measured ? NULL : copy_text("estimated"))
            ->traits = IS_SUM;
    add_figure(result, "messages", "Messages sent", UNIT_COUNT, total->messages,
               copy_text("point-to-point"))
        ->traits = IS_SUM;
    static const char *const volumes[][2] = {{"bytes", "Point-to-point bytes"},
                                             {"collective_bytes", "Collective bytes"},
                                             {"one_sided_bytes", "One-sided bytes"}};
    for (size_t class = 0; class < COUNT_OF(volumes); class += 1)
        if (total->classes[class].bytes > 0)
            add_figure(result, volumes[class][0], volumes[class][1], UNIT_BYTES,
                       total->classes[class].bytes, NULL)
                ->traits = IS_SUM;
    FOR_EACH (figure, result->figures)
        figure->traits |= NOT_IN_TEXT;
}

static void add_class(const struct survey *survey, struct table *table, const char *name,
                      double share, struct mpi_amounts amounts)
{
    ADD_ROW(table, TEXT(name), FIGURE(amounts.time / (double)survey->mpi.ranks.count),
            FIGURE(share), FIGURE(amounts.calls), FIGURE(amounts.bytes),
            FIGURE(rate_of(amounts.bytes, amounts.time)));
}

static void add_classes(const struct survey *survey, struct result *result)
{
    const struct mpi_usage *total = &survey->mpi.total;
    const struct thread_activity *whole = &survey->whole;
    struct table *table =
        ADD_TABLE(result, "classes", "Classes of call", {"class", "Class", UNIT_TEXT, 0},
                  {"time", "Time/rank", UNIT_SECONDS, 0}, {"share", "Of run", UNIT_FRACTION, 0},
                  {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"bytes", "Bytes", UNIT_BYTES, IS_SUM},
                  {"rate", "Rate/rank", UNIT_BYTES_PER_SECOND, 0});
    table->is_whole = true;
    for (enum mpi_class class = 0; class < MPI_CLASS_COUNT; class += 1) {
        struct mpi_amounts amounts = total->classes[class];
        double ends = class == MPI_CLASS_OTHER ? total->start_and_end : 0,
               transfer = amounts.time - total->waiting;
        if (amounts.calls == 0)
            continue;
        amounts.bytes = amounts.bytes > 0 ? amounts.bytes : NAN;
        add_class(survey, table, mpi_class_name(class),
                  share_in_mpi(whole, amounts.time - ends) + share_of(ends, whole->total), amounts);
        if (class == MPI_CLASS_COLLECTIVE && survey->mpi.knows_waiting) {
            add_class(survey, table, "  waiting", share_in_mpi(whole, total->waiting),
                      (struct mpi_amounts){total->waiting, NAN, NAN});
            add_class(survey, table, "  transfer", share_in_mpi(whole, transfer),
                      (struct mpi_amounts){transfer, NAN, NAN});
        } else if (class == MPI_CLASS_OTHER) {
            add_class(survey, table, "  start and end", survey->shares[BOUND_MPI_START],
                      (struct mpi_amounts){ends, NAN, NAN});
        }
    }
}

static void add_routines(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    enum unit unit = metric_unit(survey->run, question->metric);
    const char *label = question->metric || unit != UNIT_SECONDS
                            ? survey->run->metrics.items[question->metric].name
                            : "Time";
    struct table *table = ADD_TABLE(
        result, "calls", "Routines and their message sizes",
        {"exclusive", label, unit, IS_SUM | IS_LEADING},
        {"inclusive", "Inclusive", unit, IS_SUM | NOT_IN_TEXT},
        {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"waiting", "Waiting", UNIT_SECONDS, IS_SUM},
        {"bytes", "Bytes", UNIT_BYTES, IS_SUM}, {"min", "Min", UNIT_BYTES, 0},
        {"mean", "Mean", UNIT_BYTES, 0}, {"max", "Max", UNIT_BYTES, 0},
        {"rate", "Rate", UNIT_BYTES_PER_SECOND, 0}, {"region", "Name", UNIT_REGION, 0},
        {"class", "Class", UNIT_TEXT, NOT_IN_TEXT});
    FOR_EACH (routine, survey->mpi.routines) {
        const struct amount *amount = &routine->amounts[question->metric];
        const struct event *sizes = &routine->sizes;
        double known = sizes->count ? 1 : NAN;
        ADD_ROW(table, MARKED(amount->exclusive, marks_of(routine->flags, false)),
                MARKED(amount->inclusive, marks_of(routine->flags, true)), FIGURE(routine->calls),
                FIGURE(routine->waiting > 0 ? routine->waiting : NAN), FIGURE(known * sizes->sum),
                FIGURE(known * sizes->min), FIGURE(known * event_mean(sizes)),
                FIGURE(known * sizes->max), FIGURE(rate_of(sizes->sum, routine->time)),
                FIGURE(routine->region), TEXT(mpi_class_name(routine->class)));
    }
    sort_table(table);
}

/* Copies of a call that the compiler made share a line, and so a row. */
static void add_lines(const struct survey *survey, struct result *result)
{
    struct run *run = survey->run;
    site_list sites = {0}, sums = {0};
    RESERVE(sums, 1);
    text_list lines = {0};
    struct index by_place = {0}, by_line = {0};
    FOR_EACH (thread, survey->threads) {
        read_call_sites(&sites, run, (*thread)->process, (*thread)->number);
        FOR_EACH (site, sites) {
            uint64_t key = call_place_key(&site->place);
            uint32_t at = index_find(&by_place, key);
            if (at == NONE) {
                struct region located = located_call(run, &site->place);
                uint64_t line = hash_number(hash_text(located.line, located.file),
                                            (uint64_t)site->place.call << 32 | site->place.caller);
                index_add(&by_place, key, at = index_add(&by_line, line, sums.count));
                if (at >= sums.count) {
                    APPEND(sums, (struct counted_site){site->place, 0, 0});
                    APPEND(lines, line_of_call(run, &located));
                }
            }
            sums.items[at].calls += site->calls;
            sums.items[at].seconds += site->seconds;
        }
    }
    struct table *table = ADD_TABLE(
        result, "lines", "Calls by line", {"time", "Time", UNIT_SECONDS, IS_SUM | IS_LEADING},
        {"file", "Line", UNIT_TEXT, 0}, {"calls", "Calls", UNIT_COUNT, IS_SUM},
        {"region", "Name", UNIT_REGION, 0}, {"caller", "Called from", UNIT_REGION, IS_CALLER});
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i])
            ADD_ROW(table, FIGURE(sums.items[i].seconds), TEXT(lines.items[i]),
                    FIGURE(sums.items[i].calls), FIGURE(sums.items[i].place.call),
                    FIGURE(sums.items[i].place.caller));
    sort_table(table);
    free(sites.items);
    free(sums.items);
    text_list_free(&lines);
    index_free(&by_place);
    index_free(&by_line);
}

static void add_sizes(const struct mpi_summary *mpi, struct result *result)
{
    struct table *table =
        ADD_TABLE(result, "sizes", "Message sizes", {"least", "From", UNIT_BYTES, 0},
                  {"below", "Below", UNIT_BYTES, 0}, {"messages", "Messages", UNIT_COUNT, IS_SUM});
    table->note = "These are point-to-point and one-sided messages.";
    table->is_whole = true;
    for (int bin = 0; bin < SIZE_BIN_COUNT; bin++)
        if (mpi->messages_by_size[bin] > 0)
            ADD_ROW(table, FIGURE(floor(ldexp(1, bin - 1))), FIGURE(ldexp(1, bin)),
                    FIGURE(mpi->messages_by_size[bin]));
}

static void add_waits(const struct mpi_summary *mpi, struct result *result)
{
    struct table *table = ADD_TABLE(
        result, "waits", "Waiting in collectives",
        {"waiting", "Waiting", UNIT_SECONDS, IS_SUM | IS_LEADING},
        {"transfer", "Transfer", UNIT_SECONDS, IS_SUM}, {"calls", "Calls", UNIT_COUNT, IS_SUM},
        {"latest", "Latest rank", UNIT_RANK, 0}, {"region", "Name", UNIT_REGION, 0},
        {"caller", "Called from", UNIT_REGION, IS_CALLER});
    table->note = mpi->waiting_is_measured ? "Waiting is measured by barriers."
                                           : "Waiting is estimated from the fastest calls.";
    FOR_EACH (wait, mpi->waits)
        ADD_ROW(table, MARKED(wait->waiting, mpi->waiting_is_measured ? 0 : MARK_ESTIMATE),
                FIGURE(wait->time - wait->waiting), FIGURE(wait->calls),
                FIGURE(wait->latest ? (double)process_node(wait->latest) : NAN),
                FIGURE(wait->region), FIGURE(wait->caller));
}

static void add_ranks(const struct survey *survey, struct result *result)
{
    struct table *table = ADD_TABLE(
        result, "ranks", "Ranks", {"rank", "Rank", UNIT_RANK, 0},
        {"share", "In MPI", UNIT_FRACTION, 0}, {"time", "Time", UNIT_SECONDS, NOT_IN_TEXT},
        {"point_to_point", "point-to-point", UNIT_SECONDS, 0},
        {"collective", "collective", UNIT_SECONDS, 0}, {"one_sided", "one-sided", UNIT_SECONDS, 0},
        {"io", "MPI-IO", UNIT_SECONDS, 0}, {"other", "other", UNIT_SECONDS, 0},
        {"waiting", "Waiting", UNIT_SECONDS, 0}, {"messages", "Messages", UNIT_COUNT, NOT_IN_TEXT},
        {"sent", "Sent", UNIT_BYTES, 0}, {"received", "Received", UNIT_BYTES, 0});
    table->shows_extremes = true;
    bool has_sends = !*run_fact(survey->run, FACT_SHMEM) || *run_fact(survey->run, "mpi");
    const struct thread_activity *worker = survey->workers.items,
                                 *end = worker + survey->workers.count;
    FOR_EACH (rank, survey->mpi.ranks) {
        struct thread_activity own = {0};
        for (; worker < end && worker->thread->process <= rank->process; worker++)
            if (worker->thread->process == rank->process)
                add_activity(&own, worker);
        const struct mpi_usage *usage = &rank->usage;
        const struct mpi_amounts *classes = usage->classes;
        double time = usage->all.time - usage->start_and_end - classes[MPI_CLASS_IO].time;
        ADD_ROW(table, FIGURE(process_node(rank->process)), FIGURE(share_in_mpi(&own, time)),
                FIGURE(time), FIGURE(classes[MPI_CLASS_POINT_TO_POINT].time),
                FIGURE(classes[MPI_CLASS_COLLECTIVE].time),
                FIGURE(classes[MPI_CLASS_ONE_SIDED].time), FIGURE(classes[MPI_CLASS_IO].time),
                FIGURE(classes[MPI_CLASS_OTHER].time),
                FIGURE(survey->mpi.knows_waiting ? usage->waiting : NAN), FIGURE(usage->messages),
                FIGURE(has_sends ? classes[MPI_CLASS_POINT_TO_POINT].bytes : NAN),
                FIGURE(has_sends ? usage->bytes_received : NAN));
    }
}

static void answer_mpi(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    if (!survey->mpi.ranks.count) {
        result->lead = copy_text("No MPI call was recorded.");
        return;
    }
    add_totals(survey, result);
    add_classes(survey, result);
    add_routines(question, result);
    add_lines(survey, result);
    add_sizes(&survey->mpi, result);
    add_waits(&survey->mpi, result);
    add_ranks(survey, result);
}

static const struct analysis mpi = {"mpi",
                                    "MPI time, message sizes, rates and waiting",
                                    answer_mpi,
                                    SURVEY_MPI,
                                    .follows_metric = true,
                                    .is_by_process = true};
REGISTER(analysis, mpi);
