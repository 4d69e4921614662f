/* Estimates the bytes that pass each cache, by running a sample of the lines through a model. */
#pragma once

#include <stdbool.h>

/* Returns NULL, or why there can be no model. */
const char *traffic_model_create(void);
bool traffic_is_modelled(void);

/* Each thread has first and second caches of its own. Until it has, nothing is counted for it. */
void traffic_thread_starts(void);
void traffic_thread_ends(void);

/* In the child of a fork. */
void traffic_forked(void);

/* One line in 2 to this power is in the sample: those whose CRC has as many low bits clear. */
enum {
    SAMPLING_BITS = 5
};

/* Translated code describes an access in counting_thread, and calls one of these from below the red
   zone. They keep every register and flag, and pop the red zone as they return. */
enum observer {
    OBSERVE_LINE,   /* `address`, which is in the sample */
    OBSERVE_RANGE,  /* `address`, and RCX elements of `element_bytes` */
    OBSERVE_GATHER, /* `address`, and the `index_count` `indices` times `element_bytes` */
    OBSERVERS
};

extern void (*const traffic_observers[OBSERVERS])(void);
