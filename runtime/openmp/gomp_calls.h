/* The entry points of gcc's libgomp that are measured, and the way to the real ones. */
#pragma once

#include <stdbool.h>

#include "runtime/system/lock.h"

typedef void gomp_body(void *data);
typedef void gomp_copier(void *to, void *from);
typedef unsigned long long gomp_ull;

/* Each shape is a result, parameters and arguments. The names are ours; the types are the ABI's. */
#define GOMP_TEAM gomp_body *body, void *data, unsigned threads
#define GOMP_RANGE(T) T start, T end, T step
#define GOMP_CHUNK(T) T *first, T *last
#define GOMP_EXTRAS void *reductions, void **memory
#define GOMP_TASK gomp_body *body, void *data, gomp_copier *copy, long size, long alignment

/* clang-format off */
#define SHAPE_PLAIN void, (void), ()
#define SHAPE_ANSWER bool, (void), ()
#define SHAPE_POINTER void, (void *pointer), (pointer)
#define SHAPE_COPY void *, (void), ()
#define SHAPE_PARALLEL void, (GOMP_TEAM, unsigned flags), (body, data, threads, flags)
#define SHAPE_REDUCING unsigned, (GOMP_TEAM, unsigned flags), (body, data, threads, flags)
#define SHAPE_PARALLEL_SECTIONS void, (GOMP_TEAM, unsigned count, unsigned flags), \
    (body, data, threads, count, flags)
#define SHAPE_PARALLEL_CHUNKED void, (GOMP_TEAM, GOMP_RANGE(long), long chunk, unsigned flags), \
    (body, data, threads, start, end, step, chunk, flags)
#define SHAPE_PARALLEL_RUNTIME void, (GOMP_TEAM, GOMP_RANGE(long), unsigned flags), \
    (body, data, threads, start, end, step, flags)
#define SHAPE_CHUNKED bool, (GOMP_RANGE(long), long chunk, GOMP_CHUNK(long)), \
    (start, end, step, chunk, first, last)
#define SHAPE_RUNTIME bool, (GOMP_RANGE(long), GOMP_CHUNK(long)), (start, end, step, first, last)
#define SHAPE_GENERAL bool, \
    (GOMP_RANGE(long), long schedule, long chunk, GOMP_CHUNK(long), GOMP_EXTRAS), \
    (start, end, step, schedule, chunk, first, last, reductions, memory)
#define SHAPE_ULL_CHUNKED bool, \
    (bool up, GOMP_RANGE(gomp_ull), gomp_ull chunk, GOMP_CHUNK(gomp_ull)), \
    (up, start, end, step, chunk, first, last)
#define SHAPE_ULL_RUNTIME bool, (bool up, GOMP_RANGE(gomp_ull), GOMP_CHUNK(gomp_ull)), \
    (up, start, end, step, first, last)
#define SHAPE_ULL_GENERAL bool, \
    (bool up, GOMP_RANGE(gomp_ull), long schedule, gomp_ull chunk, GOMP_CHUNK(gomp_ull), \
     GOMP_EXTRAS), \
    (up, start, end, step, schedule, chunk, first, last, reductions, memory)
#define SHAPE_ACROSS_CHUNKED(T) bool, (unsigned depth, T *counts, T chunk, GOMP_CHUNK(T)), \
    (depth, counts, chunk, first, last)
#define SHAPE_ACROSS_RUNTIME(T) bool, (unsigned depth, T *counts, GOMP_CHUNK(T)), \
    (depth, counts, first, last)
#define SHAPE_ACROSS_GENERAL(T) bool, \
    (unsigned depth, T *counts, long schedule, T chunk, GOMP_CHUNK(T), GOMP_EXTRAS), \
    (depth, counts, schedule, chunk, first, last, reductions, memory)
/* These are variadic, with an index for each loop of the nest. Both processors' ABIs pass such
   integers as they do named ones, so handing on more than were given does no harm. */
#define GOMP_FOUR(T, n) T n##0, T n##1, T n##2, T n##3
#define GOMP_SIXTEEN(T) GOMP_FOUR(T, a), GOMP_FOUR(T, b), GOMP_FOUR(T, c), GOMP_FOUR(T, d)
#define SHAPE_INDEXES(T) void, (GOMP_SIXTEEN(T)), (GOMP_SIXTEEN())
#define SHAPE_SECTIONS unsigned, (unsigned count), (count)
#define SHAPE_SECTIONS2 unsigned, (unsigned count, GOMP_EXTRAS), (count, reductions, memory)
#define SHAPE_TASK void, \
    (GOMP_TASK, bool deferred, unsigned flags, void **depend, int priority, void *detach), \
    (body, data, copy, size, alignment, deferred, flags, depend, priority, detach)
#define SHAPE_TASKLOOP(T) void, \
    (GOMP_TASK, unsigned flags, unsigned long tasks, int priority, GOMP_RANGE(T)), \
    (body, data, copy, size, alignment, flags, tasks, priority, start, end, step)

#define GOMP_LOOPS(X, loop, version, CHUNKED, RUNTIME, GENERAL, T) \
    X(loop##static_start, version, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##dynamic_start, version, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##guided_start, version, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##runtime_start, version, SHARE, OMP_LOOP, RUNTIME) \
    X(loop##ordered_static_start, version, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##ordered_dynamic_start, version, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##ordered_guided_start, version, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##ordered_runtime_start, version, SHARE, OMP_LOOP, RUNTIME) \
    X(loop##nonmonotonic_dynamic_start, GOMP_4_5, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##nonmonotonic_guided_start, GOMP_4_5, SHARE, OMP_LOOP, CHUNKED) \
    X(loop##nonmonotonic_runtime_start, GOMP_5_0, SHARE, OMP_LOOP, RUNTIME) \
    X(loop##maybe_nonmonotonic_runtime_start, GOMP_5_0, SHARE, OMP_LOOP, RUNTIME) \
    X(loop##start, GOMP_5_0, SHARE, OMP_LOOP, GENERAL) \
    X(loop##ordered_start, GOMP_5_0, SHARE, OMP_LOOP, GENERAL) \
    X(loop##doacross_static_start, GOMP_4_5, SHARE, OMP_LOOP, ACROSS_CHUNKED(T)) \
    X(loop##doacross_dynamic_start, GOMP_4_5, SHARE, OMP_LOOP, ACROSS_CHUNKED(T)) \
    X(loop##doacross_guided_start, GOMP_4_5, SHARE, OMP_LOOP, ACROSS_CHUNKED(T)) \
    X(loop##doacross_runtime_start, GOMP_4_5, SHARE, OMP_LOOP, ACROSS_RUNTIME(T)) \
    X(loop##doacross_start, GOMP_5_0, SHARE, OMP_LOOP, ACROSS_GENERAL(T))

/* X(name, symbol version, the macro in gomp.c that measures it, construct, shape) */
#define GOMP_CALLS(X) \
    GOMP_CALLS_WITH_BODY(X) GOMP_CALLS_WITHOUT_BODY(X) GOMP_LOCK_CALLS(X) GOMP_UNLOCK_CALLS(X)
#define GOMP_CALLS_WITH_BODY(X) \
    X(GOMP_parallel, GOMP_4_0, REGION, NO_CONSTRUCT, PARALLEL) \
    X(GOMP_parallel_reductions, GOMP_5_0, REDUCING_REGION, NO_CONSTRUCT, REDUCING) \
    X(GOMP_parallel_sections, GOMP_4_0, REGION, OMP_SECTIONS, PARALLEL_SECTIONS) \
    X(GOMP_parallel_loop_dynamic, GOMP_4_0, REGION, OMP_LOOP, PARALLEL_CHUNKED) \
    X(GOMP_parallel_loop_guided, GOMP_4_0, REGION, OMP_LOOP, PARALLEL_CHUNKED) \
    X(GOMP_parallel_loop_runtime, GOMP_4_0, REGION, OMP_LOOP, PARALLEL_RUNTIME) \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, GOMP_4_5, REGION, OMP_LOOP, PARALLEL_CHUNKED) \
    X(GOMP_parallel_loop_nonmonotonic_guided, GOMP_4_5, REGION, OMP_LOOP, PARALLEL_CHUNKED) \
    X(GOMP_parallel_loop_nonmonotonic_runtime, GOMP_5_0, REGION, OMP_LOOP, PARALLEL_RUNTIME) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, GOMP_5_0, REGION, OMP_LOOP, PARALLEL_RUNTIME) \
    X(GOMP_task, GOMP_2_0, TASK, OMP_TASK, TASK) \
    X(GOMP_taskloop, GOMP_4_5, TASKLOOP, OMP_TASKGROUP_WAIT, TASKLOOP(long)) \
    X(GOMP_taskloop_ull, GOMP_4_5, TASKLOOP, OMP_TASKGROUP_WAIT, TASKLOOP(gomp_ull))
#define GOMP_CALLS_WITHOUT_BODY(X) \
    GOMP_LOOPS(X, GOMP_loop_, GOMP_1_0, CHUNKED, RUNTIME, GENERAL, long) \
    GOMP_LOOPS(X, GOMP_loop_ull_, GOMP_2_0, ULL_CHUNKED, ULL_RUNTIME, ULL_GENERAL, gomp_ull) \
    X(GOMP_loop_end, GOMP_1_0, WAIT, OMP_IMPLICIT_BARRIER, PLAIN) \
    X(GOMP_loop_end_cancel, GOMP_4_0, ANSWERING_WAIT, OMP_IMPLICIT_BARRIER, ANSWER) \
    X(GOMP_loop_end_nowait, GOMP_1_0, SHARE_END, NO_CONSTRUCT, PLAIN) \
    X(GOMP_sections_start, GOMP_1_0, SHARE, OMP_SECTIONS, SECTIONS) \
    X(GOMP_sections2_start, GOMP_5_0, SHARE, OMP_SECTIONS, SECTIONS2) \
    X(GOMP_sections_end, GOMP_1_0, WAIT, OMP_IMPLICIT_BARRIER, PLAIN) \
    X(GOMP_sections_end_cancel, GOMP_4_0, ANSWERING_WAIT, OMP_IMPLICIT_BARRIER, ANSWER) \
    X(GOMP_sections_end_nowait, GOMP_1_0, SHARE_END, NO_CONSTRUCT, PLAIN) \
    X(GOMP_single_start, GOMP_1_0, SINGLE, OMP_SINGLE, ANSWER) \
    X(GOMP_single_copy_start, GOMP_1_0, COPYING_SINGLE, OMP_SINGLE, COPY) \
    X(GOMP_single_copy_end, GOMP_1_0, WAIT, OMP_IMPLICIT_BARRIER, POINTER) \
    X(GOMP_barrier, GOMP_1_0, WAIT, OMP_BARRIER, PLAIN) \
    X(GOMP_barrier_cancel, GOMP_4_0, ANSWERING_WAIT, OMP_BARRIER, ANSWER) \
    X(GOMP_critical_start, GOMP_1_0, EXCLUSIVE, OMP_CRITICAL, PLAIN) \
    X(GOMP_critical_end, GOMP_1_0, EXCLUSIVE_END, OMP_CRITICAL, PLAIN) \
    X(GOMP_critical_name_start, GOMP_1_0, NAMED, OMP_CRITICAL, POINTER) \
    X(GOMP_critical_name_end, GOMP_1_0, NAMED_END, OMP_CRITICAL, POINTER) \
    X(GOMP_ordered_start, GOMP_1_0, EXCLUSIVE, OMP_ORDERED, PLAIN) \
    X(GOMP_ordered_end, GOMP_1_0, EXCLUSIVE_END, OMP_ORDERED, PLAIN) \
    X(GOMP_doacross_wait, GOMP_4_5, WAIT, OMP_ORDERED_WAIT, INDEXES(long)) \
    X(GOMP_doacross_ull_wait, GOMP_4_5, WAIT, OMP_ORDERED_WAIT, INDEXES(gomp_ull)) \
    X(GOMP_atomic_start, GOMP_1_0, WAIT, OMP_ATOMIC_WAIT, PLAIN) \
    X(GOMP_taskwait, GOMP_2_0, WAIT, OMP_TASKWAIT, PLAIN) \
    X(GOMP_taskwait_depend, GOMP_5_0, WAIT, OMP_TASKWAIT, POINTER) \
    X(GOMP_taskgroup_end, GOMP_4_0, WAIT, OMP_TASKGROUP_WAIT, PLAIN)

#define GOMP_LOCK_CALLS(X) \
    X(omp_set_lock, OMP_3_0, LOCK, omp_test_lock, POINTER) \
    X(omp_set_lock_, OMP_3_0, LOCK, omp_test_lock_, POINTER) \
    X(omp_set_nest_lock, OMP_3_0, NEST_LOCK, omp_test_nest_lock, POINTER) \
    X(omp_set_nest_lock_, OMP_3_0, NEST_LOCK, omp_test_nest_lock_, POINTER)
#define GOMP_UNLOCK_CALLS(X) \
    X(omp_unset_lock, OMP_3_0, UNLOCK, NO_CONSTRUCT, POINTER) \
    X(omp_unset_lock_, OMP_3_0, UNLOCK, NO_CONSTRUCT, POINTER) \
    X(omp_unset_nest_lock, OMP_3_0, UNLOCK, NO_CONSTRUCT, POINTER) \
    X(omp_unset_nest_lock_, OMP_3_0, UNLOCK, NO_CONSTRUCT, POINTER)

/* X(name, result, parameters): called, but not measured. */
#define GOMP_QUERIES(X) \
    X(omp_get_num_threads, int, (void)) \
    X(omp_get_thread_num, int, (void)) \
    X(omp_test_lock, int, (void *)) \
    X(omp_test_lock_, int, (void *)) \
    X(omp_test_nest_lock, int, (void *)) \
    X(omp_test_nest_lock_, int, (void *))
/* clang-format on */

/* Expands a shape into three more arguments. */
#define GOMP_APPLY(macro, ...) macro(__VA_ARGS__)

struct gomp {
#define FIELD(name, result, parameters, ...) result(*name) parameters;
#define X(name, version, measure, construct, shape) GOMP_APPLY(FIELD, name, SHAPE_##shape)
    GOMP_CALLS(X)
    GOMP_QUERIES(FIELD)
#undef X
#undef FIELD
    bool reports_itself; /* it is LLVM's libomp, under libgomp's name */
};

/* Set once it is known that the whole process has one libgomp. */
extern const struct gomp *_Atomic profgomp_of_process;
const struct gomp *profgomp_find(const void *address);

/* The libgomp that the code at an address would have called. */
static inline const struct gomp *profgomp_for(const void *address)
{
    const struct gomp *gomp = profgomp_of_process;
    return LIKELY(gomp) ? gomp : profgomp_find(address);
}
