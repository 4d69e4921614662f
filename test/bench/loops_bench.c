/* What timing, counting and watching loops cost, and how the memory ceiling compares with other
 * benchmarks.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/bench.h"

#define PROGRAMS SOURCE_DIR "/test/programs/loops"

static void compare_slowdowns(const char *language, const char *compiler, const char *wrapper,
                              const char *source)
{
    must_run("%s -O3 -fno-inline %s -o plain && %s --prof-loops -O3 -fno-inline %s -o probed",
             compiler, source, wrapper, source);
    double plain = best_of(5, "./plain 300").cpu;
    report_figure(text_of("%s kernels with --prof-loops", language),
                  best_of(5, "./probed 300").cpu / plain, "x", 1.05);
    report_figure(text_of("%s kernels, counting run", language),
                  best_of(2, "PROF_COUNT=1 ./probed 300").cpu / plain, "x", 0);
}

static void compare_watching(const char *language, const char *compiler, const char *wrapper,
                             const char *source)
{
    must_run("%s -O2 %s -o plain && %s --prof-dependences -O2 %s -o watched", compiler, source,
             wrapper, source);
    struct outcome plain = best_of(3, "./plain 20 2000000 300"),
                   watched = best_of(2, "./watched 20 2000000 300");
    report_figure(text_of("%s kernels with --prof-dependences", language), watched.cpu / plain.cpu,
                  "x", 10);
    report_figure("the same, in memory", watched.peak_memory / plain.peak_memory, "x", 3);
}

/* The most that any kernel takes of its ceiling, in the caches and far beyond them. A ceiling that
   a loop outruns is not its roof, so that counts as a failure. The target allows for the 15% by
   which a measured ceiling may be off. */
static void check_roofs(const char *language, const char *wrapper, const char *source)
{
    static const char *const sizes[] = {"100 100000 128", "3 20000000 256"};
    must_run("%s --prof-loops -O3 -march=native -fno-inline %s -o probed", wrapper, source);
    double most = 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        must_run("PROF_COUNT=1 ./probed %s && ./probed %s", sizes[i], sizes[i]);
        const char *report = must_run("prof roofline --json").output, *key = "\"use_of_ceiling\":";
        for (const char *at = report; (at = strstr(at, key)); at++)
            most = fmax(most, strtod(at + strlen(key), NULL));
        most = strstr(report, "\"outrun\": \"") ? INFINITY : most;
    }
    report_figure(text_of("%s kernels, the most of a ceiling in use", language), 100 * most, "%",
                  115);
}

static void report_difference(const char *what, double ceiling, double other)
{
    double ratio = ceiling / other;
    report_figure(what, 100 * (ratio > 1 ? ratio - 1 : 1 - ratio), "%", 15);
}

void run_benchmarks(void)
{
    if (shell("test $(uname -m) = x86_64").status)
        return;
    compare_slowdowns("C", CONFIGURED_CC, "prof_cc.sh", PROGRAMS "/kernels.c");
    if (*CONFIGURED_FC)
        compare_slowdowns("Fortran", CONFIGURED_FC, "prof_f90.sh", PROGRAMS "/kernels.f90");

    compare_watching("C", CONFIGURED_CC, "prof_cc.sh", PROGRAMS "/kernels.c");
    if (*CONFIGURED_FC)
        compare_watching("Fortran", CONFIGURED_FC, "prof_f90.sh", PROGRAMS "/kernels.f90");

    struct outcome roofline = must_run("prof roofline --json");
    report_figure("prof roofline", roofline.wall, "s", 0);
    const char *key = "\"memory\":";
    double ceiling =
        strtod(strstr(strstr(roofline.output, "bytes_per_second"), key) + strlen(key), NULL);
    check_roofs("C", "prof_cc.sh", PROGRAMS "/kernels.c");
    if (*CONFIGURED_FC)
        check_roofs("Fortran", "prof_f90.sh", PROGRAMS "/kernels.f90");
    must_run("cc -O3 -march=native " PROGRAMS "/bandwidth.c -o bandwidth");
    report_difference("memory ceiling, from a compiled triad's", ceiling,
                      1e12 / least_printed(2, "./bandwidth"));
    /* It goes by the wall clock, so its trials are short. */
    const char *likwid =
        "likwid-bench -t stream_avx -w N:1GB:1 -i 2 | awk '/^MByte/ { print 1e6 / $2 }'";
    if (have_command("likwid-bench"))
        report_difference("memory ceiling, from likwid-bench's", ceiling,
                          1e12 / least_printed(5, likwid));
}
