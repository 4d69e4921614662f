/* A program that fails has often used something up. These find what saving its profile needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The lower of ulimit -v and -d, in bytes; SIZE_MAX if there is none. */
size_t profrt_memory_limit(void);

/* Sets address space aside at the start, if it is limited, and gives it up for the last record. */
void profrt_reserve_memory(void);
void profrt_release_memory(void);

/* Runs `task` where a descriptor is free, leaving the program's alone. Returns its result, with its
   errno. Call inside profrt_begin_work. */
bool profrt_with_free_descriptor(bool (*task)(void *), void *argument);

/* Runs `task`, on another stack if this is a small signal stack. Call with signals blocked. */
void profrt_with_ample_stack(void (*task)(void *), void *argument);
