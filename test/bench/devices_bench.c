/* What measuring adds to a launch of OpenCL's and to a put of OpenSHMEM's. */
#include <stdio.h>

#include "test/support/bench.h"
#include "test/support/devices.h"

static double added(const char *measured, const char *plain)
{
    return least_printed(3, measured) - least_printed(3, plain);
}

static void time_opencl(void)
{
    must_run(CONFIGURED_CC " -O2 -o plain " DEVICE_PROGRAMS "opencl.c -pthread -lOpenCL && "
                           "prof_cc.sh -O2 -o probed " DEVICE_PROGRAMS
                           "opencl.c -pthread -lOpenCL");
    report_figure("added to an OpenCL launch, wrapped build",
                  added(WITH_POCL "./probed cost", WITH_POCL "./plain cost"), "ns", 1000);
    report_figure("added to an OpenCL launch, prof run",
                  added(WITH_POCL "prof run -q ./plain cost", WITH_POCL "./plain cost"), "ns",
                  1000);
}

static void time_shmem(void)
{
    must_run("oshcc -O2 -o plain " DEVICE_PROGRAMS "shmem.c");
    report_in_units("added to shmem_putmem",
                    added("prof run -q " OSHRUN "./plain cost", OSHRUN "./plain cost"), 2.5);
}

void run_benchmarks(void)
{
    if (lacks_pocl())
        printf("OpenCL: skipped, since %s\n", lacks_pocl());
    else
        time_opencl();
    if (lacks_shmem())
        printf("OpenSHMEM: skipped, since %s\n", lacks_shmem());
    else
        time_shmem();
}
