/* Every command that reads runs, along each axis: its CPU time and peak memory at a usual size and
   at ten times that. Ten is linear, and a hundred quadratic. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "test/support/bench.h"
#include "test/support/large_profile.h"

/* Below this, the start of a process hides the growth. */
#define LEAST_SECONDS 0.01
#define MOST_GROWTH 20

/* What a command needs of a run, and what an axis has. */
enum {
    TRACE = 1,
    SEVERAL = 2,
    SHALLOW = 4, /* the output has every path in full, so it grows as the square of the depth */
    SINGLE = 8,
    USUAL = SHALLOW | SINGLE,
};

static const struct axis {
    const char *name;
    int usual;
    unsigned has;
    const char *flags; /* of prof run, for test/programs/scale/shape.c; NULL if it is generated */
} axes[] = {
    {"ranks", 512, USUAL, NULL},
    {"threads", 128, USUAL, ""},
    {"procs", 150, USUAL | (HAVE_ZSTD ? TRACE : 0), "--trace --track-io"},
    {"names", 5000, USUAL, ""},
    {"paths", 6000, USUAL, "--track-leaks"},
    {"depth", 3000, SINGLE, ""},
    {"events", 6000, USUAL, ""},
    {"facts", 2000, USUAL, ""},
    {"phases", 1500, USUAL, ""},
    {"files", 1000, USUAL, "--track-io"},
    {"samples", 2000, USUAL, "--sampling --sampling-rate 10000"},
    {"trace", 200000, USUAL | (HAVE_ZSTD ? TRACE : 0), "--trace --no-throttle"},
    {"runs", 100, SEVERAL, NULL},
};

static const struct {
    const char *command;
    unsigned needs;
} commands[] = {
    {"pprof", 0},
    {"pprof -s -x -a", SINGLE},
    {"pprof --threads", SINGLE},
    {"pprof -d", SINGLE},
    {"pprof --metrics", SINGLE},
    {"pprof -n 0 --tree", SINGLE},
    {"pprof -n 0 --callers routine_1*", SINGLE},
    {"pprof -n 0 --callees routine_1*", SINGLE},
    {"pprof -n 0 --phases", SINGLE},
    {"pprof -n 0 --memory --io", SINGLE},
    {"pprof --mpi --matrix --timeline", SINGLE},
    {"pprof --samples --lines", SINGLE},
    {"pprof --openmp --gpu --metadata", SINGLE},
    {"prof summary", 0},
    {"prof outliers", SINGLE},
    {"prof diff --all $R", 0},
    {"prof scale --cores 1,2,4 $R $R", SINGLE},
    {"prof scale", SEVERAL},
    {"prof runs", 0},
    {"prof html --all -o -", 0},
    {"prof export -f csv", SINGLE},
    {"prof export -f events-csv", SINGLE},
    {"prof export -f json", SINGLE},
    {"prof export -f folded", SHALLOW},
    {"prof export -f pprof -o -", SHALLOW},
    {"prof export -f tau -o out", SHALLOW},
    {"prof export -f perfetto", TRACE},
#if HAVE_OTF2
    {"prof export -f otf2 -o out", TRACE},
#endif
};

static void make_runs(const struct axis *axis, int times)
{
    const char *directory = text_of("%s%d", axis->name, times);
    int size = times * axis->usual;
    if (axis->flags)
        must_run("prof run -q --dir %s --no-sampling %s ./shape %s %d", directory, axis->flags,
                 axis->name, size);
    else if (axis->has & SEVERAL)
        for (int i = 0; i < size; i++)
            generate_large_profile(text_of("%s/%04d", directory, i), 1 + i % 16, 100);
    else
        generate_large_profile(text_of("%s/job", directory), size, 100);
}

static struct outcome cost_of(const char *command, const struct axis *axis, int times)
{
    struct outcome outcome =
        must_run("set -f; R=%s%d; exec %s $R >/dev/null", axis->name, times, command);
    if (strstr(command, "-o out"))
        must_run("rm -r out");
    return outcome;
}

struct worst {
    double value;
    const char *where;
};

static struct worst time_growth, memory_growth, longest, largest;

static void note(struct worst *worst, double value, const char *command, const struct axis *axis)
{
    if (value > worst->value)
        *worst = (struct worst){value, text_of("%s, %s", command, axis->name)};
}

static void print_growth(const char *command, const struct axis *axis)
{
    struct outcome large = cost_of(command, axis, 10);
    if (large.cpu < LEAST_SECONDS) {
        printf("%8s", ".");
        return;
    }
    struct outcome usual = cost_of(command, axis, 1);
    for (int try = 0; try < 2 && large.cpu > MOST_GROWTH * usual.cpu; try++)
        large.cpu = fmin(large.cpu, cost_of(command, axis, 10).cpu);
    double time = large.cpu / usual.cpu, memory = large.peak_memory / usual.peak_memory;
    printf("%8s", text_of("%.0f/%.0f", time, memory));
    note(&time_growth, time, command, axis);
    note(&memory_growth, memory, command, axis);
    note(&longest, large.cpu, command, axis);
    note(&largest, large.peak_memory / 1e6, command, axis);
}

void run_benchmarks(void)
{
    must_run(CONFIGURED_CC " -O2 -g -o shape " SOURCE_DIR
                           "/test/programs/scale/shape.c -I" BUILD_DIR "/include -L" BUILD_DIR
                           "/lib -lprof -Wl,-rpath," BUILD_DIR "/lib -pthread");
    printf(
        "  Growth of CPU time/memory for ten times the size; . is under %g s at the larger\n%34s",
        LEAST_SECONDS, "");
    for (const struct axis *axis = axes; axis < axes + LENGTH(axes); axis++) {
        make_runs(axis, 1);
        make_runs(axis, 10);
        printf("%8s", axis->name);
    }
    printf("\n  %-32s", "the larger size");
    for (const struct axis *axis = axes; axis < axes + LENGTH(axes); axis++)
        printf("%8d", 10 * axis->usual);
    for (size_t i = 0; i < LENGTH(commands); i++) {
        printf("\n  %-32s", commands[i].command);
        for (const struct axis *axis = axes; axis < axes + LENGTH(axes); axis++) {
            if (commands[i].needs & ~axis->has)
                printf("%8s", "");
            else
                print_growth(commands[i].command, axis);
        }
    }
    putchar('\n');
    report_figure(text_of("most growth in time: %s", time_growth.where), time_growth.value, "x",
                  MOST_GROWTH);
    report_figure(text_of("most growth in memory: %s", memory_growth.where), memory_growth.value,
                  "x", 10);
    report_figure(text_of("longest: %s", longest.where), longest.value, "s", 0);
    report_figure(text_of("largest: %s", largest.where), largest.value, "MB", 0);
}
