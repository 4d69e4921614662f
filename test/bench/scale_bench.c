/* Every command that reads runs, along each axis: its CPU time and peak memory at a usual size and
   at ten times that. It prints the longest command of each axis, or with AXES every one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/growth.h"
#include "test/support/large_parts.h"
#include "test/support/large_profile.h"

/* Below this, the start of a process hides the growth. */
#define LEAST_SECONDS 0.01

/* What a command needs of a run, and what an axis has. */
enum {
    TRACE = 1,
    SEVERAL = 2,
    SHALLOW = 4, /* the output has every path in full, so it grows as the square of the depth */
    SINGLE = 8,
    FLAT = 16, /* an axis of one optional part lacks it, where other axes cover the command */
    GPU = 32,
    LOOPS = 64,
    PART = SINGLE | SHALLOW,
    USUAL = PART | FLAT,
};

static void make_ranks(const char *directory, int size)
{
    generate_large_profile(text_of("%s/job", directory), size, 100);
}

static void make_routines(const char *directory, int size)
{
    generate_large_profile(text_of("%s/job", directory), 2, size);
}

static void make_tau_files(const char *directory, int size)
{
    generate_large_profile("exported", size, 100);
    must_run("prof export -f tau -o %s/job exported", directory);
}

static void make_runs(const char *directory, int size)
{
    for (int i = 0; i < size; i++)
        generate_large_profile(text_of("%s/%04d", directory, i), 1 + i % 16, 100);
}

static void make_kernels(const char *directory, int size)
{
    generate_gpu_run(text_of("%s/job", directory), (struct large_run){1, 1, size});
}

static void make_devices(const char *directory, int size)
{
    generate_gpu_run(text_of("%s/job", directory), (struct large_run){size, 1, 50});
}

static void make_regions(const char *directory, int size)
{
    generate_openmp_run(text_of("%s/job", directory), (struct large_run){1, 8, size});
    must_run("pprof %s", directory); /* the first reader names the constructs for the others */
}

static void make_team(const char *directory, int size)
{
    generate_openmp_run(text_of("%s/job", directory), (struct large_run){1, size, 10});
}

static void make_loops(const char *directory, int size)
{
    generate_loop_runs(directory, (struct large_run){1, 2, size});
}

static void make_pairs(const char *directory, int size)
{
    generate_traffic_run(text_of("%s/job", directory), (struct large_run){(int)sqrt(size), 1, 1});
}

static void make_communicators(const char *directory, int size)
{
    generate_traffic_run(text_of("%s/job", directory), (struct large_run){256, 1, size});
}

static const struct axis {
    const char *name;
    int usual;
    unsigned has;
    const char *flags; /* of prof run, for test/programs/scale/shape.c */
    void (*make)(const char *directory, int size);
} axes[] = {
    {"ranks", 512, USUAL, .make = make_ranks},
    {"threads", 128, USUAL, .flags = ""},
    {"procs", 150, USUAL | (HAVE_ZSTD ? TRACE : 0), .flags = "--trace --track-io"},
    {"names", 5000, USUAL, .flags = ""},
    {"routines", 10000, PART, .make = make_routines},
    {"paths", 6000, USUAL, .flags = "--track-leaks"},
    {"depth", 3000, SINGLE | FLAT, .flags = ""},
    {"events", 6000, USUAL, .flags = ""},
    {"facts", 2000, USUAL, .flags = ""},
    {"phases", 1500, USUAL, .flags = ""},
    {"steps", 2000, USUAL, .flags = ""},
    {"files", 1000, USUAL, .flags = "--track-io"},
    {"samples", 2000, USUAL, .flags = "--sampling --sampling-rate 10000"},
    {"trace", 200000, USUAL | (HAVE_ZSTD ? TRACE : 0), .flags = "--trace --no-throttle"},
    {"tau", 50, USUAL, .make = make_tau_files},
    {"runs", 100, SEVERAL, .make = make_runs},
    {"kernels", 2000, PART | GPU, .make = make_kernels},
    {"devices", 200, PART | GPU, .make = make_devices},
    {"regions", 500, PART, .make = make_regions},
    {"team", 400, PART, .make = make_team},
    {"loops", 2000, PART | LOOPS, .make = make_loops},
    {"pairs", 400000, PART, .make = make_pairs},
    {"communicators", 100, PART, .make = make_communicators},
};

static const struct {
    const char *command;
    unsigned needs;
} commands[] = {
    {"pprof", 0},
    {"pprof -s -x -a", FLAT},
    {"pprof --threads", FLAT},
    {"pprof -d", FLAT},
    {"pprof -l", FLAT},
    {"pprof --metrics --derive TIME/calls", FLAT},
    {"pprof -n 0 --tree", FLAT},
    {"pprof -n 0 --callers routine_1* --callees routine_1*", FLAT},
    {"pprof -n 0 --phases --phase main", FLAT},
    {"pprof -n 0 --memory --io", FLAT},
    {"pprof --mpi --matrix --timeline", SINGLE},
    {"pprof -n 0 --samples --lines --unprobed", FLAT},
    {"pprof -n 0 --openmp --gpu --loops --metadata", SINGLE},
    {"prof summary", 0},
    {"prof summary --json", FLAT},
    {"prof outliers", SINGLE},
    {"prof outliers --json --keep written", FLAT},
    {"prof diff --all $R", 0},
    {"prof diff --json $R", SINGLE},
    {"prof scale --cores 1,2,4 $R $R", FLAT},
    {"prof scale --json --cores 1,2,4 $R $R", FLAT},
    {"prof scale", SEVERAL},
    {"prof loops -n 0", LOOPS},
    {"prof loops --json", LOOPS},
    {"prof roofline -n 0", LOOPS},
    {"prof roofline --json", LOOPS},
    {"prof runs", 0},
    {"prof runs --json", SEVERAL},
    {"prof runs --csv", SEVERAL},
    {"prof html --all -o -", 0},
    {"prof export -f csv", FLAT},
    {"prof export -f events-csv", FLAT},
    {"prof export -f json", SINGLE},
    {"prof export -f gpu-json", GPU},
    {"prof export -f folded", FLAT | SHALLOW},
    {"prof export -f pprof -o -", FLAT | SHALLOW},
    {"prof export -f tau -o written", FLAT | SHALLOW},
    {"prof export -f perfetto", TRACE},
#if HAVE_OTF2
    {"prof export -f otf2 -o written", TRACE},
#endif
};

static void make_input(const struct axis *axis, int times)
{
    const char *directory = text_of("%s%d", axis->name, times);
    if (axis->make)
        axis->make(directory, times * axis->usual);
    else
        must_run("prof run -q --dir %s --no-sampling %s ./shape %s %d", directory, axis->flags,
                 axis->name, times * axis->usual);
}

static struct outcome cost_of(const char *command, const struct axis *axis, int times)
{
    struct outcome outcome =
        must_run("set -f; R=%s%d; exec %s $R >/dev/null", axis->name, times, command);
    if (strstr(command, " written"))
        must_run("rm -r written");
    return outcome;
}

static struct growth measure(const char *command, const struct axis *axis)
{
    struct outcome large = cost_of(command, axis, 10);
    struct growth growth = {text_of("%s: %s", axis->name, command), .size = 10 * axis->usual};
    if (large.cpu >= LEAST_SECONDS) {
        struct outcome usual = cost_of(command, axis, 1);
        for (int try = 0; try < 2 && large.cpu > MOST_GROWTH * usual.cpu; try++)
            large.cpu = fmin(large.cpu, cost_of(command, axis, 10).cpu);
        growth.of_time = large.cpu / usual.cpu;
        growth.of_memory = large.peak_memory / usual.peak_memory;
    }
    growth.seconds = large.cpu;
    growth.bytes = large.peak_memory;
    return growth;
}

static void measure_axis(const struct axis *axis)
{
    struct growth longest = {0};
    make_input(axis, 1);
    make_input(axis, 10);
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (commands[i].needs & ~axis->has)
            continue;
        struct growth growth = measure(commands[i].command, axis);
        note_growth(growth);
        if (getenv("AXES"))
            print_growth(growth);
        longest = growth.seconds > longest.seconds ? growth : longest;
    }
    if (!getenv("AXES"))
        print_growth(longest);
}

void run_benchmarks(void)
{
    must_run(CONFIGURED_CC " -O2 -g -o shape " SOURCE_DIR
                           "/test/programs/scale/shape.c -I" BUILD_DIR "/include -L" BUILD_DIR
                           "/lib -lprof -Wl,-rpath," BUILD_DIR "/lib -pthread");
    printf("  %zu commands on %zu axes\n", LENGTH(commands), LENGTH(axes));
    for (const struct axis *axis = axes; axis < axes + LENGTH(axes); axis++)
        if (is_wanted(axis->name))
            measure_axis(axis);
    report_growth();
}
