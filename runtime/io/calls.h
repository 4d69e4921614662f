/* Measures one I/O call: a region in the tree, and events for its file. errno is kept. */
#pragma once

#include "runtime/core/measure.h"
#include "runtime/io/files.h"

#pragma GCC visibility push(hidden)

struct io_function {
    const char *name;
    struct prof_region *_Atomic region;
};

struct io_call {
    struct prof_thread *thread; /* NULL if the call is not measured */
    struct prof_node *node;
    uint32_t stack;
    prof_frame frame;
    int64_t ticks; /* its start, and then its length */
};

/* False while the runtime is at work or paused. */
bool profrt_io_is_wanted(void);

struct io_call profrt_io_enter(struct io_function *function);
void profrt_io_exit(struct io_call *call);

/* After the exit. `file` may be NULL, and `result` is a count of bytes unless it is negative. */
void profrt_io_record(const struct io_call *call, const struct io_file *file,
                      enum io_operation operation, int64_t result);

#pragma GCC visibility pop
