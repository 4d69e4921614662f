/* The GPU's axes, against the mock. */
#include <nvtx3/nvToolsExt.h>
#include <prof.h>

#include "axes.h"
#include "test/programs/gpu/mock.h"

static void launch(void)
{
    mock_launch("kernel", 7, 10);
}

static void launches(long count)
{
    while (count--)
        launch();
}

static void kernels(long count)
{
    for (long i = 0; i < count; i++)
        mock_launch(strdup(named("kernel", i)), 7, 10);
}

static void streams(long count)
{
    for (long i = 0; i < count; i++)
        mock_launch("kernel", (unsigned)i, 10);
}

static void launch_sites(long count)
{
    for (long i = 0; i < 5 * count; i++)
        below_stack(i % count, 4, launch);
}

static void ranges(long count)
{
    for (long i = 0; i < count; i++) {
        nvtxRangePushA(named("range", i));
        launch();
        nvtxRangePop();
    }
}

static void open_ranges(long count)
{
    while (count--)
        nvtxRangeStartA("range");
}

int main(int argc, char **argv)
{
    static const struct axis axes[] = {AXIS(launches),
                                       AXIS(kernels),
                                       AXIS(streams),
                                       AXIS(launch_sites),
                                       AXIS(ranges),
                                       AXIS(open_ranges),
                                       {0}};
    prof_start("main"); /* with no probes, launches are placed by their stacks */
    return run_axis(axes, argc, argv);
}
