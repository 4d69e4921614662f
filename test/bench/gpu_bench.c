/* What prof's own code adds to a launch, against a mock of CUPTI. The cost of the real CUPTI comes
   on top, and only make check-gpu measures it. */
#include <stdio.h>

#include "test/support/bench.h"
#include "test/support/mock_cuda.h"

#define LAUNCHES 400000
#define MANY_LAUNCHES " gpu-tiny-kernels"

void run_benchmarks(void)
{
    if (!CAN_MOCK_CUDA) {
        puts("GPU: skipped, since the mock needs the headers of CUDA 13 or later");
        return;
    }
    must_run(BUILD_MOCK_CUDA " && " CONFIGURED_CC " -O2 -o plain" WITH_MOCK_CUDA
                             " && prof_cc.sh -O2 -o probed" WITH_MOCK_CUDA " && " CONFIGURED_CC
                             " -O2 -shared -fPIC -o bare.so " CUDA_FLAGS " " GPU_PROGRAMS
                             "bare.c -L. -lmock");
    double bare = best_of(5, "CUDA_INJECTION64_PATH=./bare.so ./plain" MANY_LAUNCHES).cpu;
    report_figure("mock GPU launch, beyond a bare subscriber, wrapped build",
                  1e9 * (best_of(5, "./probed" MANY_LAUNCHES).cpu - bare) / LAUNCHES, "ns", 0);
    report_figure("mock GPU launch, beyond a bare subscriber, prof run",
                  1e9 * (best_of(5, "prof run -- ./plain" MANY_LAUNCHES).cpu - bare) / LAUNCHES,
                  "ns", 0);
}
