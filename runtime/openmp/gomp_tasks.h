/* Lets a task of libgomp's know its body. libgomp hands a task nothing but a copy of its data, so
   the data gets a header, and one routine of ours runs every task. */
#pragma once

#include <stddef.h>

#include "runtime/openmp/gomp_calls.h"

/* The first arguments of GOMP_task and GOMP_taskloop. */
struct gomp_task {
    gomp_body *body;
    void *data;
    gomp_copier *copy; /* NULL if the data is copied as bytes */
    long size, alignment;
};

/* What libgomp reads or writes at the start of a task's data. */
enum gomp_task_head {
    HEAD_UNUSED,
    HEAD_EVENT, /* of a detached task */
    HEAD_RANGE, /* of a taskloop */
    HEAD_RANGE_AND_REDUCTIONS
};

/* The bytes of `room` that profgomp_wrap_task needs. */
size_t profgomp_task_room(const struct gomp_task *task);

/* The arguments to give libgomp instead. `room` must last until that call returns. */
struct gomp_task profgomp_wrap_task(const struct gomp_task *task, enum gomp_task_head head,
                                    void *room);
