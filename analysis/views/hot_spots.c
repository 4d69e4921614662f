#include "analysis/views/overview.h"

enum {
    MOST_HOT_SPOTS = 10
};

#define SMALLEST_HOT_SHARE 0.005

void print_hot_spots(const struct report *report, const struct totals *totals)
{
    const struct run *run = report->run;
    const struct region_total **order = totals_by_exclusive(totals, report->metric);
    double whole = totals->whole[report->metric];
    fputs("\nHOT SPOTS by exclusive ", stdout);
    print_name(stdout, run->metrics.items[report->metric].name);
    puts(totals->thread_count > 1 ? ", over all threads:" : ":");
    for (size_t i = 0; i < totals->regions.count && i < MOST_HOT_SPOTS && i < report->row_limit;
         i++) {
        double exclusive = order[i]->metrics[report->metric].exclusive.total;
        if (!(exclusive > SMALLEST_HOT_SHARE * whole))
            break;
        printf("%5.1f%% %12s  ", 100 * exclusive / whole,
               as_amount(run, report->metric, exclusive).text);
        print_region(run, order[i]->region, true);
        puts(exclusive_mark(order[i]->flags));
    }
    free(order);
}
