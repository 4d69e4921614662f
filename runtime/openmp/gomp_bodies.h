/* Stand-ins for the routines that gcc outlines from regions and tasks. */
#pragma once

#include "runtime/openmp/gomp_calls.h"
#include "runtime/openmp/teams.h"

struct gomp_region {
    void *reductions; /* libgomp looks for these at the start of a region's data */
    gomp_body *body;
    void *data;
    const struct gomp *gomp;
    const struct omp_team *team;
    enum construct share; /* of a combined construct */
};

/* Takes a struct gomp_region. */
gomp_body profgomp_run_region;

/* Calls a body so that profgomp_call_site knows of it. */
void profgomp_call_body(gomp_body *body, void *data);

extern const char __start_profrt_gomp_call[] __attribute__((visibility("hidden")));
extern const char __stop_profrt_gomp_call[] __attribute__((visibility("hidden")));
extern __thread const void *profgomp_running_body;

/* Where a call of libgomp was made. One that ends a body may be a jump, and return to us. */
static inline const void *profgomp_call_site(const char *return_address)
{
    return return_address >= __start_profrt_gomp_call && return_address < __stop_profrt_gomp_call
               ? profgomp_running_body
               : return_address - 1;
}
