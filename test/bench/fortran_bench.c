/* What a probed Fortran call costs, beside the same call in C; and what rewriting adds to a build.
 */
#include <stdio.h>

#include "test/support/bench.h"
#include "test/support/flang.h"

#define PROGRAMS SOURCE_DIR "/test/programs/fortran/"

enum {
    TRIES = 5
};

/* Of the whole call, with its probes. */
static void time_calls(const char *what, const char *compile)
{
    must_run("%s --prof-all -O2 -c -o empty.o && prof_f90.sh -O2 -o app driver.o empty.o", compile);
    report_in_units(text_of("%s: a timed call", what),
                    least_printed(TRIES, "PROF_THROTTLE=0 ./app 200000"), 1.1);
    report_in_units(text_of("%s: a hot call", what), least_printed(TRIES, "./app 1000000"), 0.1);
}

static void time_build(void)
{
    FILE *source = fopen("many.f90", "w");
    if (!source)
        return;
    fputs("module many\nimplicit none\ncontains\n", source);
    for (int i = 0; i < 100; i++)
        fprintf(source,
                "subroutine s%d(a, b, n)\ninteger :: n, i, j\nreal(8) :: a(n, n), b(n, n)\n"
                "if (n < 3) return\ndo j = 2, n - 1\ndo i = 2, n - 1\n"
                "a(i, j) = (b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1)) / %d\n"
                "end do\nend do\nend subroutine\n",
                i, i + 3);
    fputs("end module\n", source);
    fclose(source);
    double plain = best_of(3, CONFIGURED_FC " -O2 -c many.f90").cpu;
    report_figure("Fortran: build time, 100 small routines",
                  best_of(3, "prof_f90.sh -O2 -c many.f90").cpu / plain, "x", 1.6);
}

void run_benchmarks(void)
{
    if (!*CONFIGURED_FC) {
        puts("Fortran: skipped, since there is no Fortran compiler");
        return;
    }
    save_file("empty.f90", "subroutine empty\nend\n");
    save_file("saving.f90", "subroutine empty\nsave\nend\n");
    save_file("empty_c.c", "void empty_(void) {}\n");
    must_run("prof_f90.sh -O2 -c -o driver.o " PROGRAMS "call_costs.f90");
    time_calls("Fortran", "prof_f90.sh empty.f90");
    time_calls("Fortran with a blanket SAVE", "prof_f90.sh saving.f90");
    time_calls("Fortran with -fPIC -fno-plt", "prof_f90.sh -fPIC -fno-plt empty.f90");
    time_calls("Fortran with -flto", "prof_f90.sh -flto empty.f90");
    if (find_flang())
        time_calls("Fortran with flang", text_of("PROF_FC=%s prof_f90.sh empty.f90", find_flang()));
    if (HAVE_CLANG)
        time_calls("C, from the same loop", "prof_cc.sh empty_c.c");
    time_build();
}
