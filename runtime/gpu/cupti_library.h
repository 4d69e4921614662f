/* CUPTI is loaded when CUDA starts, since the one that suits the program and the driver need not be
   the one that prof was built with. */
#pragma once

#include <cupti.h>

/* Returns NULL, or why there is no CUPTI. */
const char *cupti_load(void);

/* For a function that this CUPTI lacks, gives one that fails. */
void *cupti_find(const char *function);

#define CUPTI(function)                        \
    ({                                         \
        static void *_Atomic found;            \
        if (!found)                            \
            found = cupti_find(#function);     \
        (__typeof__(function) *)(void *)found; \
    })
