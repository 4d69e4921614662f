/* Finds symbols for libprof-mpi, past its own. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>

/* The C library's dlsym, which this library hides. */
void *real_dlsym(void *library, const char *symbol);

/* What holds the address; all zeros if nothing does. */
Dl_info object_at(const void *address);
bool is_own(const void *address);

/* In a library that is loaded, or in those that it needs. */
void *find_in(const char *path, const char *symbol);

/* The definition that ours hides, wherever it was loaded. */
void *find_next(const char *symbol);
