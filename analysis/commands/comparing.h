/* What the commands that compare runs share. */
#pragma once

#include "analysis/analyses/series.h"
#include "analysis/commands/command.h"
#include "analysis/readers/locate.h"

/* Stands between the runs before and the runs after. */
#define DIVIDER "vs"

#define ALL_RUNS_OPTION(flag)                                                       \
    {                                                                               \
        0, "all", NULL, "take all the runs in a directory of runs, not its newest", \
            .is_set = &(flag), .alias = "repeats"                                   \
    }

/* Adds the run that an argument stands for or, with `takes_all`, each in a directory of runs. */
void add_run_paths(path_list *paths, const char *argument, bool takes_all);

/* Adds the runs of all the operands. Returns how many came before DIVIDER, or 0 without one. */
size_t add_sides(path_list *paths, const operand_list *operands, bool takes_all);

/* Says nothing of damage, which opening and closing a run tell of. */
void warn_unless_whole(const struct series_run *run);

/* Opens the runs one at a time, and warns of those that are not whole. */
struct series read_series(const path_list *paths, const char *metric, bool with_paths);

/* Says so if a busy machine slowed any of the runs. */
void print_caution(const struct series *series);
