/* What the commands that compare runs or threads share. */
#pragma once

#include "analysis/analyses/series.h"
#include "analysis/commands/command.h"
#include "analysis/readers/locate.h"
#include "runtime/format/constructs.h"

#define JSON_OPTION(flag)                                \
    {                                                    \
        0, "json", NULL, "print JSON", .is_set = &(flag) \
    }
#define ROWS_OPTION(value)                                                         \
    {                                                                              \
        'n', "rows", "N", "show N rows in each table; 0 for all", .text = &(value) \
    }

/* The value of ROWS_OPTION, which may be NULL. */
size_t row_limit(const char *value);

/* "5%" or "5" as 0.05. Exits, naming the option, if it is neither. */
double option_percentage(const char *option, const char *value);

/* Adds the run that an argument stands for or, with `takes_all`, each in a directory of runs. */
void add_run_paths(path_list *paths, const char *argument, bool takes_all);

/* Opens the runs one at a time, and warns of those that are not whole. */
struct series read_series(const path_list *paths, const char *metric, bool with_paths);

/* Says so if a busy machine slowed any of the runs. */
void print_caution(const struct series *series);

/* A region's name, and its file and line if it has them. */
void print_with_place(const struct region *region);
