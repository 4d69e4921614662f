/* Regions that would be shown under one name get what tells them apart added to it, as in
   `helper (a.c)`, `f(int) (a.cpp:12)` and `solve (timer)`. */
#pragma once

#include "analysis/model/run.h"

/* Replaces the names that need it, with texts that it adds to `texts`. */
void label_regions(struct region *regions, size_t count, text_list *texts);

/* The same for a run that has been read. */
void label_run(struct run *run);

/* The region under the name that it has in the source, for programs to read and match. */
struct region unlabelled_region(const struct run *run, uint32_t region);

/* The name to show where a file and line follow it, which make a label with the file needless. */
const char *name_before_place(const struct run *run, uint32_t region);
