#include "analysis/commands/comparing.h"

#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/support/text.h"

void add_run_paths(path_list *paths, const char *argument, bool takes_all)
{
    path_list all = takes_all && !reader_for(argument) ? list_runs(argument) : (path_list){0};
    FOR_EACH (path, all)
        APPEND(*paths, *path);
    if (!all.count)
        APPEND(*paths, locate_run(argument));
    free(all.items);
}

size_t add_sides(path_list *paths, const operand_list *operands, bool takes_all)
{
    size_t before_count = 0;
    FOR_EACH (operand, *operands) {
        if (strcmp(*operand, DIVIDER) != 0)
            add_run_paths(paths, *operand, takes_all);
        else if (before_count || !paths->count || operand == operands->items + operands->count - 1)
            fail_usage("'" DIVIDER "' stands once, with runs on both sides");
        else
            before_count = paths->count;
    }
    return before_count;
}

void warn_unless_whole(const struct series_run *run)
{
    if (!run->is_whole && run->shortfall)
        warn("%s is not whole. %s", run->path, run->shortfall);
}

struct series read_series(const path_list *paths, const char *metric, bool with_paths)
{
    struct series series = {.capacity = paths->count, .metric = metric, .has_paths = with_paths};
    FOR_EACH (path, *paths) {
        struct run *run = run_open(*path);
        series_add(&series, run);
        run_close(run);
    }
    FOR_EACH (run, series.runs)
        warn_unless_whole(run);
    return series;
}

void print_caution(const struct series *series)
{
    double most = 0;
    FOR_EACH (run, series->runs)
        most = fmax(most, run->starved);
    if (series->is_time && most >= WORRYING_SHARE)
        printf("Busy machine: a run had no CPU for %.0f%% of the time, which distorts the "
               "comparison.\n\n",
               100 * most);
}
