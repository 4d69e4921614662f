#include "analysis/commands/comparing.h"

#include <math.h>

#include "analysis/summary/summary.h"
#include "analysis/support/text.h"

enum {
    USUAL_ROWS = 10
};

size_t row_limit(const char *value)
{
    size_t rows = value ? (size_t)option_number("-n", value, 0, 1e9) : USUAL_ROWS;
    return rows ? rows : SIZE_MAX;
}

double option_percentage(const char *option, const char *value)
{
    char *number = must(strndup(value, strlen(value) - ends_with(value, "%")));
    double percentage = option_number(option, number, 0, 1e6);
    free(number);
    return percentage / 100;
}

void add_run_paths(path_list *paths, const char *argument, bool takes_all)
{
    path_list all = takes_all && !reader_for(argument) ? list_runs(argument) : (path_list){0};
    FOR_EACH (path, all)
        APPEND(*paths, *path);
    if (!all.count)
        APPEND(*paths, locate_run(argument));
    free(all.items);
}

struct series read_series(const path_list *paths, const char *metric, bool with_paths)
{
    struct series series = {.capacity = paths->count, .metric = metric, .has_paths = with_paths};
    FOR_EACH (path, *paths) {
        struct run *run = run_open(*path);
        series_add(&series, run);
        run_free(run);
    }
    FOR_EACH (run, series.runs)
        if (!run->is_whole && run->condition.count)
            warn("%s is not whole. %s", run->path, run->condition.items[0]);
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
               100 * fmin(1, most));
}

void print_with_place(const struct region *region)
{
    print_name(stdout, region->name);
    if (*region->file && !strstr(region->name, CONSTRUCT_PLACE_MARK)) {
        fputs("  ", stdout);
        print_name(stdout, region->file);
        if (region->line)
            printf(":%u", region->line);
    }
}
