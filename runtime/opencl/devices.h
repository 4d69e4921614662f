/* What is known of OpenCL's devices and queues. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/opencl/library.h"

enum {
    MOST_PROPERTIES = 32 /* words in the list that makes a queue */
};

struct opencl_device {
    uint32_t id; /* for the records */
    /* A moment by its clock and by the host's, as well as that is known; 0 until it is. */
    uint64_t nanoseconds;
    int64_t ticks;
};

/* A record outlives its queue, and is used again for the next that has the same handle. */
struct opencl_queue {
    struct opencl_device *device;
    uint32_t number; /* in order of creation */
    bool is_in_order, is_timed;
    uint64_t stalled_sweep; /* the last that found one of its commands unfinished */

    /* The program did not ask for times. It then sees the list that it gave, if it gave one. */
    bool hides_times, has_list;
    size_t property_count;
    cl_queue_properties properties[MOST_PROPERTIES];
};

/* Each is NULL if the handle is not valid, or memory has run out. */
struct opencl_device *opencl_device(cl_device_id handle);
struct opencl_queue *opencl_queue(cl_command_queue handle);

/* For a queue that has just been made. */
struct opencl_queue *opencl_new_queue(cl_command_queue handle);
