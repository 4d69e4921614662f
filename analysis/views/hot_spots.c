#include "analysis/views/overview.h"

enum {
    MOST_HOT_SPOTS = 10
};

#define SMALLEST_HOT_SHARE 0.005

void print_hot_spots(const struct report *report, const struct survey *survey)
{
    const struct run *run = report->run;
    hot_spot_list spots = hot_spots_of(survey, report->metric, SMALLEST_HOT_SHARE);
    fputs("\nHOT SPOTS by exclusive ", stdout);
    print_name(stdout, run->metrics.items[report->metric].name);
    puts(survey->threads.count > 1 ? ", summed over the working threads:" : ":");
    FOR_EACH (spot, FIRST_OF(spots, report->row_limit < MOST_HOT_SPOTS ? report->row_limit
                                                                       : MOST_HOT_SPOTS)) {
        printf("%6s %12s  ", as_percentage(spot->share).text,
               as_amount(run, report->metric, spot->amount).text);
        print_region(run, spot->region, true);
        printf("%s%s\n", sleep_mark(spot->asleep).text, exclusive_mark(spot->flags));
    }
    free(spots.items);
}
