/* The process's OpenCL, whether it is a loader of vendors' libraries or one of those. */
#pragma once

#include "runtime/opencl/headers.h"

#include <CL/cl_layer.h>

/* Its own functions. One that it lacks is NULL, and is then not hooked. */
extern cl_icd_dispatch real;

/* Each file that does more than time a call puts its stand-in for the function in this table. */
typedef void stand_in_lister(cl_icd_dispatch *table);
stand_in_lister opencl_list_queue_calls, opencl_list_commands, opencl_list_memory_calls;

/* A fact of fixed size about an object, or 0 if the library refuses. */
#define QUERY(type, function, ...)                             \
    ({                                                         \
        type fact = 0;                                         \
        real.function(__VA_ARGS__, sizeof(type), &fact, NULL); \
        fact;                                                  \
    })

/* Answers a query as OpenCL's own functions do. */
cl_int opencl_answer(const void *fact, size_t size, size_t room, void *answer, size_t *answer_size);
