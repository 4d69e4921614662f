/* Nodes tell each other things by the names in a shared directory. Async-signal-safe. */
#pragma once

#include <stdbool.h>

/* Calls `visit` for each name that does not begin with a dot, until it returns false. It opens the
   directory anew, which makes a network file system look again. */
void profrt_mpi_visit_entries(int directory, bool (*visit)(const char *name, void *data),
                              void *data);

/* A symbolic link, which takes no block and no lock on one. False, with errno set, on failure. */
bool profrt_mpi_add_entry(int directory, const char *name, const char *content);
