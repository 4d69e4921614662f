/* Private memory that the program takes from mmap. It is kept apart from the heap's figures, since
   it is often a reservation that is far larger than its use. */
#pragma once

#include "runtime/record/event.h"

#pragma GCC visibility push(hidden)

/* For the program and the libraries that are loaded now. */
void profrt_maps_start(void);
void profrt_maps_forked(void);

/* The mappings that were there as the resident size peaked. Async-signal-safe. */
void profrt_maps_list_events(const struct prof_thread *thread,
                             void (*add)(const struct prof_event *event, void *context),
                             void *context);

#pragma GCC visibility pop
