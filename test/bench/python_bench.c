/* Python: what sampling costs and how it agrees with py-spy, and exact counts beside cProfile. It
   takes the python3, mpiexec and py-spy that come first in PATH. AXES=TEXT runs only the parts
   whose title holds the text. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "test/support/growth.h"

#define PROGRAMS SOURCE_DIR "/test/programs/python/"
#define ONE_THREAD "OPENBLAS_NUM_THREADS=1 "

enum {
    MOST_NAMES = 4096,
    TOP = 10,
    ROUNDS = 5
};

enum profiler {
    PY_SPY,
    PROF
};

/* By their own names, since py-spy leaves out a method's class. */
struct shares {
    size_t count;
    struct share {
        char *name;
        double own[2], total[2]; /* by profiler */
        size_t last_stack;
    } names[MOST_NAMES];
    double sums[2];
};

/* py-spy's frames read "name (file:line)", and say which names are Python's or the extension's. */
static struct share *share_of(struct shares *shares, char *frame, enum profiler profiler)
{
    bool is_wanted = profiler == PY_SPY && (strstr(frame, ".py:") || strstr(frame, "(stencil."));
    frame[strcspn(frame, " ")] = '\0';
    const char *name = strrchr(frame, '.') ? strrchr(frame, '.') + 1 : frame;
    for (size_t i = 0; (is_wanted || profiler == PROF) && i < shares->count; i++)
        if (!strcmp(shares->names[i].name, name))
            return &shares->names[i];
    if (!is_wanted || shares->count == MOST_NAMES)
        return NULL;
    shares->names[shares->count].name = strdup(name);
    return &shares->names[shares->count++];
}

/* A function's own time includes the libraries that it calls, which the two name differently. */
static void add_stacks(struct shares *shares, char *folded, enum profiler profiler)
{
    static size_t stack;
    for (char *line; (line = strsep(&folded, "\n")) && strrchr(line, ' ');) {
        double weight = strtod(strrchr(line, ' '), NULL);
        struct share *innermost = NULL;
        stack++;
        for (char *frame; (frame = strsep(&line, ";"));) {
            struct share *share = share_of(shares, frame, profiler);
            if (!share)
                continue;
            share->total[profiler] += share->last_stack == stack ? 0 : weight;
            share->last_stack = stack;
            innermost = share;
        }
        if (innermost) {
            innermost->own[profiler] += weight;
            shares->sums[profiler] += weight;
        }
    }
}

static int by_own_time(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return (a->own[PY_SPY] < b->own[PY_SPY]) - (a->own[PY_SPY] > b->own[PY_SPY]);
}

static double points_apart(const struct shares *shares, const double amounts[2])
{
    return 100 * fabs(amounts[PY_SPY] / shares->sums[PY_SPY] - amounts[PROF] / shares->sums[PROF]);
}

/* py-spy stops a rank for each sample, so the others wait for it, and it hangs if the signal of a
   probed extension's sampling arrives just then. */
static void compare_with_py_spy(const char *launcher, const char *program)
{
    if (*launcher && sysconf(_SC_NPROCESSORS_ONLN) < 4) {
        puts("    not compared with py-spy, which needs a core beside each rank's");
        return;
    }
    /* It may report a failure when the program ends before it does. */
    shell("rm -f spy.*; PROF_SAMPLING_RATE=0 " ONE_THREAD "%s sh -c 'py-spy record --native --idle "
          "--format raw -o spy.$$ -- python3 " PROGRAMS "%s 30'",
          launcher, program);
    char *stacks = shell("cat spy.*").output;
    if (!*stacks) {
        puts("    py-spy recorded nothing here");
        return;
    }
    must_run(ONE_THREAD "prof run -q -- %s python3 " PROGRAMS "%s 30", launcher, program);
    static struct shares all;
    struct shares *shares = memset(&all, 0, sizeof all);
    add_stacks(shares, stacks, PY_SPY);
    add_stacks(shares, must_run("prof export --format folded").output, PROF);
    qsort(shares->names, shares->count, sizeof *shares->names, by_own_time);
    double worst = 0;
    for (const struct share *share = shares->names; share < shares->names + TOP; share++)
        worst =
            fmax(worst, fmax(points_apart(shares, share->own), points_apart(shares, share->total)));
    report_figure("  top ten, furthest from py-spy --native", worst, "pt", 3);
}

/* The runs take turns, so that a change in the machine's speed reaches them all. */
static void time_in_turn(const char *const *commands, double *least, size_t count,
                         const char *program)
{
    for (size_t run = 0; run < count * ROUNDS; run++)
        least[run % count] = fmin(run < count ? INFINITY : least[run % count],
                                  least_printed(1, text_of(ONE_THREAD "%s " PROGRAMS "%s",
                                                           commands[run % count], program)));
}

static void measure_program(const char *title, const char *needs, const char *launcher,
                            const char *program)
{
    if (!is_wanted(title))
        return;
    if (shell("python3 -c 'import %s'", needs).status) {
        printf("  %s: skipped, since python3 lacks %s\n", title, needs);
        return;
    }
    const char *const commands[] = {text_of("%s python3", launcher),
                                    text_of("prof run -q -- %s python3", launcher)};
    double least[LENGTH(commands)];
    time_in_turn(commands, least, LENGTH(commands), text_of("%s 2", program));
    report_figure(text_of("%s, against the plain run", title), least[1] / least[0], "x", 1.02);
    if (have_command("py-spy"))
        compare_with_py_spy(launcher, program);
}

static void compare_with_cprofile(const char *program)
{
    save_file("profiled.py", "import cProfile, runpy, sys\n"
                             "profile = cProfile.Profile(builtins=sys.argv[1] == 'all')\n"
                             "del sys.argv[:2]\n"
                             "profile.runcall(runpy.run_path, sys.argv[0])\n");
    const char *const commands[] = {"python3", "PROF_CALLS='*.py:*' prof run -q -- python3",
                                    "python3 profiled.py all", "python3 profiled.py python"};
    double least[LENGTH(commands)];
    time_in_turn(commands, least, LENGTH(commands), program);
    double plain = least[0], added = least[1] - plain;
    report_figure(text_of("%s with every call counted", program), least[1] / plain, "x", 0);
    report_figure("  the same under cProfile", least[2] / plain, "x", 0);
    report_figure("  added time, against cProfile's", added / (least[2] - plain), "x", 0.5);
    report_figure("  against cProfile's without built-in functions", added / (least[3] - plain),
                  "x", 0);
}

static void measure_timers(void)
{
    save_file("timers.py", "import prof, time\n"
                           "def loop(count):\n"
                           "    for _ in range(count):\n"
                           "        with prof.timer('step'): pass\n"
                           "start = time.perf_counter()\n"
                           "loop(1000000)\n"
                           "print(1000 * (time.perf_counter() - start))\n");
    report_figure("with prof.timer(name)", least_printed(3, "prof run -q -- python3 timers.py"),
                  "ns", 0);
    report_figure("the same when not measured",
                  least_printed(3, "PYTHONPATH=" BUILD_DIR "/lib/prof/python python3 -B timers.py"),
                  "ns", 0);
}

void run_benchmarks(void)
{
    if (shell("python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))'").status) {
        puts("  skipped: needs Python 3.9 or later");
        return;
    }
    printf("  %s", must_run("python3 --version").output);
    must_run("prof_cc.sh -O2 -g -shared -fPIC -o stencil.so " PROGRAMS "stencil.c");
    if (is_wanted("calls")) {
        compare_with_cprofile("sources.py 1");
        compare_with_cprofile("recursion.py 32");
        measure_timers();
    }
    measure_program("pure Python", "ast", "", "sources.py");
    measure_program("numpy with a probed extension", "numpy", "", "gradients.py");
    measure_program("mpi4py on 1 rank", "mpi4py, numpy", "", "jacobi.py");
    measure_program("mpi4py on 2 ranks", "mpi4py, numpy", "mpiexec -n 2", "jacobi.py");
}
