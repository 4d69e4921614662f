/* A user's own tool, which leaves Kokkos to fence for it. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int kernels, matched, fences;
static size_t fence_letters;

void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id)
{
    *id = 1000 + ++kernels;
}

void kokkosp_end_parallel_for(uint64_t id)
{
    matched += id > 1000;
}

void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *id)
{
    fences++;
    fence_letters += strlen(label);
}

void kokkosp_finalize_library(void)
{
    fprintf(stderr, "tool: %d kernels, %d ends, %d fences of %zu letters\n", kernels, matched,
            fences, fence_letters);
}
