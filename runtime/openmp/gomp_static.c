/* The real libgomp of a static program. */
#include "runtime/openmp/gomp_calls.h"

/* gcc 8 lacks the newest, whose files the others bring into the link. */
#define GOMP_5_0 __attribute__((weak))
#define GOMP_4_5
#define GOMP_4_0
#define GOMP_2_0
#define GOMP_1_0
#define OMP_3_0

#define DECLARE(name, result, parameters, ...) result name parameters;
#define DECLARE_REAL(name, version, measure, construct, shape) \
    version GOMP_APPLY(DECLARE, __real_##name, SHAPE_##shape)
GOMP_CALLS(DECLARE_REAL)
GOMP_QUERIES(DECLARE)

#define REAL(name, ...) .name = __real_##name,
#define QUERY(name, ...) .name = (name),
static const struct gomp linked = {GOMP_CALLS(REAL) GOMP_QUERIES(QUERY)};

const struct gomp *_Atomic profgomp_of_process = &linked;

const struct gomp *profgomp_find(const void *address)
{
    (void)address;
    return &linked;
}
