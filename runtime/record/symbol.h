/* Names a routine from its file's symbol table while the program runs, so that the name survives
   a rebuild. dladdr would miss static routines, and those of an executable. */
#pragma once

#include "runtime/record/region.h"

/* The routine that starts at `address`, under its linker name, with its binary as the file.
   Call inside profrt_begin_work. */
struct prof_region *profrt_region_at_address(const void *address);

/* The routine of this linker name in the binary that holds `address`, or NULL. */
void *profrt_routine_beside(const void *address, const char *name);
