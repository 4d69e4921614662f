/* How each routine's exclusive amount is spread over ranks, and over threads. */
#include "analysis/views/overview.h"

enum {
    BRIEF_ROWS = 10
};

static void print_holder(const struct run *run, const struct thread *holder, bool by_thread)
{
    char text[48] = "";
    int length = 0;
    if (run->processes.count > 1 && holder->process->rank >= 0)
        length = snprintf(text, sizeof text, "rank %d", holder->process->rank);
    else if (run->processes.count > 1)
        length = snprintf(text, sizeof text, "pid %d", holder->process->id);
    if (by_thread)
        snprintf(text + length, sizeof text - (size_t)length, "%sthread %u", length ? " " : "",
                 holder->number);
    printf("  %-*s ", by_thread && run->processes.count > 1 ? 19 : 11, text);
}

/* Threads have different jobs, so over threads only those that were in the routine count. */
static void print_spread(const struct report *report, const struct totals *totals, bool by_thread)
{
    const struct run *run = report->run;
    printf("\nSPREAD of exclusive values over %s:\n%12s %12s %12s %12s %9s  %-*s Name\n",
           by_thread    ? "the threads that ran each routine"
           : run->ranks ? "ranks"
                        : "processes",
           "Total", "Mean", "Min", "Max", "Imbalance",
           by_thread && run->processes.count > 1 ? 19 : 11, "Max is on");
    const struct region_total **order = totals_by_exclusive(totals, report->metric);
    size_t limit =
        report->is_brief && report->row_limit > BRIEF_ROWS ? BRIEF_ROWS : report->row_limit;
    for (size_t i = 0; i < totals->regions.count && i < limit; i++) {
        const struct metric_total *metric = &order[i]->metrics[report->metric];
        struct spread spread = metric->exclusive;
        if (!metric->threads)
            continue;
        if (by_thread) {
            spread.mean = spread.total / metric->threads;
            spread.min = spread.min_present;
        }
        const double figures[] = {spread.total, spread.mean, spread.min, spread.max};
        for (size_t column = 0; column < COUNT_OF(figures); column++)
            printf("%12s ", as_amount(run, report->metric, figures[column]).text);
        printf("%8.0f%%", 100 * spread_imbalance(&spread));
        print_holder(run, spread.holder, by_thread);
        print_region(run, order[i]->region, report->shows_locations);
        puts(exclusive_mark(order[i]->flags));
    }
    print_left_out(limit, totals->regions.count);
    free(order);
}

void print_spreads(const struct report *report, const struct totals *totals)
{
    size_t processes = 0;
    const struct process *last = NULL;
    FOR_EACH (thread, report->threads) {
        processes += (*thread)->process != last;
        last = (*thread)->process;
    }
    if (processes == report->threads.count) {
        if (processes > 1)
            print_spread(report, totals, false);
        return;
    }
    if (processes > 1) {
        struct totals by_process = totals_by_process(report->run, &report->threads);
        print_spread(report, &by_process, false);
        totals_free(&by_process);
    }
    print_spread(report, totals, true);
}
