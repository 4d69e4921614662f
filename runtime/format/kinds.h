/* What a region of a profile can be. The numbers are stored in files: only append. */
#pragma once

/* X(constant, name in reports and exports, letter in a probe's descriptor) */
#define REGION_KINDS(X)                   \
    X(KIND_ROOT, "root", '/')             \
    X(KIND_ROUTINE, "routine", 'r')       \
    X(KIND_LOOP, "loop", 'l')             \
    X(KIND_CALL, "call", 'c')             \
    X(KIND_TIMER, "timer", 't')           \
    X(KIND_PHASE, "phase", 'p')           \
    X(KIND_MPI, "mpi", 'm')               \
    X(KIND_OPENMP, "openmp", 'o')         \
    X(KIND_WAIT, "wait", 'w')             \
    X(KIND_IO, "io", 'i')                 \
    X(KIND_GPU_API, "gpu-api", 'g')       \
    X(KIND_GPU_DEVICE, "gpu-device", 'd') \
    X(KIND_SAMPLE, "sample", 's')         \
    X(KIND_EVENT, "event", 'e')           \
    X(KIND_FOLDED, "folded", 'f')         \
    X(KIND_KOKKOS, "kokkos", 'k')         \
    X(KIND_OPENACC, "openacc", 'a')

enum region_kind {
#define X(constant, name, letter) constant,
    REGION_KINDS(X)
#undef X
    KIND_COUNT
};

/* What a thread does when it is not computing, as the binned timeline records it. */
enum activity {
    ACTIVITY_MPI,
    ACTIVITY_IO,
    ACTIVITY_WAIT,
    ACTIVITY_COUNT,
    ACTIVITY_COMPUTE = ACTIVITY_COUNT
};

static inline enum activity kind_activity(enum region_kind kind)
{
    return kind == KIND_MPI    ? ACTIVITY_MPI
           : kind == KIND_IO   ? ACTIVITY_IO
           : kind == KIND_WAIT ? ACTIVITY_WAIT
                               : ACTIVITY_COMPUTE;
}
