/* A run's directory is named for its start in UTC, so names sort by age, and then for a number that
   parts runs begun in one microsecond: 20270102-075807.123456-1a2b3c4d. */
#pragma once

#include "runtime/format/format.h"

enum {
    RUN_NAME_SIZE = 32
};

void format_run_name(char name[RUN_NAME_SIZE], int64_t unix_nanoseconds, uint64_t unique)
    LINKED_AS(format_run_name);
