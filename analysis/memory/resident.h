/* What a process recorded of its resident size, besides the heap's blocks. */
#pragma once

#include "analysis/symbols/code.h"

/* The most bytes that were reached since the point before. */
struct memory_point {
    double seconds, resident, heap;
};

struct static_variable {
    const char *kind; /* "static", "module" or "common" */
    const char *name, *file;
    uint32_t line;
    double size, touched; /* the second is NAN if it was not measured */
};

struct resident {
    double mapped;      /* code, files and shared memory */
    double stacks, own; /* the second is in the toolkit's tables */
    LIST_OF(struct memory_point) history;
    LIST_OF(struct static_variable)
    variables; /* with what a module has besides, as one with no size */
    text_list texts;
};

/* Empty if the process did not track its memory. */
struct resident resident_of(const struct run *run, const struct process *process);
void resident_free(struct resident *resident);
