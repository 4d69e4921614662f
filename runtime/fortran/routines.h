/* A routine's entry and exit. Fortran 95 cannot name a C function or pass a value, so arguments
   come by reference, and each procedure is defined with the usual trailing underscore and without.
 */
#pragma once

#include "runtime/core/measure.h"

#define FORTRAN_SUBROUTINE(name, ...)                         \
    void name##_(__VA_ARGS__);                                \
    void name(__VA_ARGS__) __attribute__((alias(#name "_"))); \
    __attribute__((aligned(64))) void name##_(__VA_ARGS__)

/* An entry that does more than count. */
__attribute__((visibility("default"))) void __prof_enter_fortran(prof_frame *frame, uint64_t key,
                                                                 const char *site);

static inline void enter_routine(prof_frame *frame, uint64_t key, const char *site)
{
    struct __prof_node *parent = __prof_current;
    unsigned long slot = parent->__mask & key;
    struct __prof_node *child = parent->__children[slot];
    if (UNLIKELY(child->__counted_key != key)) {
        __prof_enter_fortran(frame, key, site);
        return;
    }
    child->__calls++;
    __prof_current = child;
    *frame = (prof_frame)parent;
}

static inline void exit_routine(prof_frame frame)
{
    if (UNLIKELY(frame & FRAME_TIMED))
        __prof_exit(frame);
    else
        __prof_current = (struct __prof_node *)frame;
}
