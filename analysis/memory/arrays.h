/* The memory at the peak, by variable: blocks of the heap by their lines, static data by its
   symbols, and the rest of the resident size. */
#pragma once

#include "analysis/memory/resident.h"
#include "analysis/model/profile.h"

/* Sums over threads and processes. Bytes that do not apply, or were not measured, are NAN. */
struct array {
    const char *kind; /* "heap", "mmap", "temporary", one of a static_variable's, or "" */
    char *name, *place;
    double size, touched; /* at the peak */
    double allocations, allocated;

    /* Of the heap's. */
    uint32_t node; /* a call path of the first thread that allocated it */
    const struct thread *thread;
    const char *file;
    uint32_t line;
    bool is_users;
};

/* Starts zeroed. */
struct arrays {
    LIST_OF(struct array) rows; /* once finished, from the most touched down */
    struct index by_key;
    double resident;  /* the processes' peaks */
    double explained; /* the part of that which is in rows; NAN if what was touched is unknown */
    double without_lines;    /* bytes of the heap, from the user's code that has none */
    struct resident largest; /* of the process with the highest peak */
    const struct process *largest_process;
};

/* For each thread in turn, and then once. */
void arrays_add(struct arrays *arrays, const struct run *run, const struct thread *thread,
                const struct profile *profile);
void arrays_finish(struct arrays *arrays);
void arrays_free(struct arrays *arrays);

/* What ranks a row. */
static inline double array_weight(const struct array *array)
{
    return array->touched >= 0 ? array->touched : array->size;
}
