/* One line's worth of facts about each run in a directory. */
#pragma once

#include <jansson.h>

/* X(member), in the order of the CSV's columns */
/* clang-format off */
#define LISTING_COLUMNS(X) \
    X(number) X(label) X(command) X(ranks) X(processes) X(threads) X(host) X(system) X(started) \
    X(wall_seconds) X(cpu_seconds) X(peak_memory_bytes) X(measured) X(state) X(path) X(exit_status)
/* clang-format on */

/* An array with an object for each run, oldest first and numbered from 1. `started` is ISO 8601 in
   UTC; what is not known is "" or null. A long listing is remembered in the directory, and a run is
   read again only if its files have changed. */
json_t *list_run_facts(const char *directory);

/* A member that is text; "" if it is absent. */
const char *listed_text(const json_t *run, const char *member);
