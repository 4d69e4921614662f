/* What a Kokkos kernel costs, how its time agrees with Kokkos's own timer, and what naming Java and
   Julia costs. KOKKOS_FLAGS gives the compiler's flags for another Kokkos than Debian's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "test/support/bench.h"

#define PROGRAMS SOURCE_DIR "/test/programs"

static void measure_kokkos(void)
{
    const char *flags = getenv("KOKKOS_FLAGS") ?: "-I/usr/include/trilinos -ltrilinos_kokkoscore";
    if (shell("g++ -O2 " PROGRAMS "/kokkos/kernels.cpp %s", flags).status) {
        puts("skipped Kokkos: it needs libtrilinos-kokkos-dev, or KOKKOS_FLAGS");
        return;
    }
    report_in_units("added to a Kokkos kernel",
                    least_printed(5, "prof run -q -- ./a.out 2000000") -
                        least_printed(5, "./a.out 2000000"),
                    3);
    char *own = must_run("prof run -q -- ./a.out").output;
    char *ours =
        must_run("prof export --format csv | awk -F, '$3 == 0 && $5 == \"axpy\" { a = $12 } "
                 "$3 == 0 && $5 == \"dot\" { d = $12 } END { print a, d }'")
            .output;
    double worst = 0;
    for (int kernel = 0; kernel < 2; kernel++)
        worst = fmax(worst, fabs(strtod(ours, &ours) / strtod(own, &own) - 1));
    report_figure("a kernel's time, from Kokkos's own timer", 100 * worst, "%", 2);
}

static void measure_language(const char *language, const char *command)
{
    char *measured = text_of("prof run -q -- %s", command);
    report_figure(text_of("%s under prof run", language),
                  best_of(3, measured).wall / best_of(3, command).wall, "x", 0);
    report_figure(text_of("%s's share of a 3:1 split", language),
                  least_printed(1, "prof export --format csv | awk -F, '$5 ~ /heavy/ { h = $12 } "
                                   "$5 ~ /light/ { l = $12 } END { print 100 * h / (h + l) }'"),
                  "%", 0);
}

void run_benchmarks(void)
{
    measure_kokkos();
    if (have_command("javac")) {
        must_run("javac -d . " PROGRAMS "/jit/Split.java");
        measure_language("Java", "java Split 600000");
    }
    if (have_command("julia"))
        measure_language("Julia", "julia " PROGRAMS "/jit/split.jl 600000");
}
