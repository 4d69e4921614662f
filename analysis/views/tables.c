#include "analysis/views/tables.h"

#include "analysis/views/flat_table.h"

enum {
    BRIEF_ROWS = 10
};

static void print_events_with_contexts(const struct report *report, const struct profile *profile)
{
    LIST_OF(struct event) events = {0};
    FOR_EACH (total, profile->event_totals)
        APPEND(events, *total);
    FOR_EACH (event, profile->events)
        if (event->context != NONE)
            APPEND(events, *event);
    print_event_table(report, profile, events.items, events.count);
    free(events.items);
}

static void print_threads(const struct report *report)
{
    struct profile profile = {0};
    FOR_EACH (each, report->threads) {
        const struct thread *thread = *each;
        int node = process_node(thread->process);
        size_t context = process_context(report->run, thread->process);
        profile_load(&profile, report->run, thread);
        printf("\nNODE %d;CONTEXT %zu;THREAD %u:\n", node, context, thread->number);
        if (thread->metric_mask >> report->metric & 1)
            print_flat_table(report, &profile);
        else
            puts("This thread did not measure the metric.");
        if (profile.event_totals.count && !report->is_brief) {
            printf("\nUSER EVENTS Profile :NODE %d, CONTEXT %zu, THREAD %u\n", node, context,
                   thread->number);
            print_events_with_contexts(report, &profile);
        }
    }
    profile_free(&profile);
}

static void print_legend(const struct totals *totals, bool has_counters)
{
    uint32_t flags = 0;
    FOR_EACH (total, totals->regions)
        flags |= total->flags;
    if (totals->untimed_calls)
        printf("\n[estimated]: a small or hot routine. Its calls are exact; its time is a share of "
               "its\ncaller's, found by sampling%s.\n",
               has_counters ? ", and so are its counters" : "");
    else if (flags & (EXCLUSIVE_ESTIMATED | INCLUSIVE_ESTIMATED))
        puts("\n[estimated]: found by sampling.");
}

static void print_body(const struct report *report, const struct table_choice *choice,
                       const struct survey *survey)
{
    const struct totals *totals = &survey->totals;
    bool several = report->threads.count > 1;
    bool shows_threads = !choice->summaries_only && (choice->each_thread || !several);
    if (shows_threads)
        print_threads(report);
    if (choice->summaries_only || (several && !report->is_brief))
        print_summary_table(report, totals, SUMMARY_TOTAL);
    if (choice->summaries_only || several)
        print_summary_table(report, totals, SUMMARY_MEAN);
    if (choice->extremes) {
        print_summary_table(report, totals, SUMMARY_MIN);
        print_summary_table(report, totals, SUMMARY_MAX);
    }
    print_spreads(report, totals);

    struct report shorter = *report;
    if (report->is_brief && report->row_limit > BRIEF_ROWS)
        shorter.row_limit = BRIEF_ROWS;
    if (totals->events.count && (report->is_brief || !shows_threads)) {
        printf("\nUSER EVENTS%s:\n", several ? " of all threads" : "");
        print_event_table(&shorter, NULL, totals->events.items, totals->events.count);
    }
    if (report->is_brief && report->run->metrics.count > 1)
        print_metrics(&shorter, totals, NULL, 0);
    if (report->is_brief)
        print_hot_spots(report, survey);
}

void print_tables(const struct report *report, const struct table_choice *choice)
{
    struct survey survey = survey_of(report->run, report->threads, SURVEY_TOTALS);
    print_header(report, &survey.totals);
    if (choice->metrics_only)
        print_metrics(report, &survey.totals, choice->formulas.items, choice->formulas.count);
    else
        print_body(report, choice, &survey);
    print_legend(&survey.totals, report->run->metrics.count > 1);
    survey_free(&survey);
}

void print_names(const struct report *report)
{
    struct totals totals = totals_of(report->run, &report->threads);
    FOR_EACH (total, totals.regions) {
        print_region(report->run, total->region, report->shows_locations);
        putchar('\n');
    }
    totals_free(&totals);
}

void print_dump(const struct report *report)
{
    double scale = report->run->metrics.items[report->metric].is_time ? 1e6 : 1;
    puts("node\tthread\tcalls\tsubrs\texclusive\tinclusive\testimated\tname");
    struct profile profile = {0};
    FOR_EACH (thread, report->threads) {
        if (!((*thread)->metric_mask >> report->metric & 1))
            continue;
        profile_load(&profile, report->run, *thread);
        FOR_EACH (row, profile.rows) {
            const struct amount *amount = &row_amounts(&profile, row)[report->metric];
            printf("%d\t%u\t%llu\t%llu\t%.15G\t%.15G\t%d\t", process_node((*thread)->process),
                   (*thread)->number, (unsigned long long)row->calls,
                   (unsigned long long)row->child_calls, amount->exclusive * scale,
                   amount->inclusive * scale, !!(row->flags & EXCLUSIVE_ESTIMATED));
            print_region(report->run, row->region, report->shows_locations);
            putchar('\n');
        }
    }
    profile_free(&profile);
}
