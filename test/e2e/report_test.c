/* pprof, on a generated profile of four ranks and on a real one. */
#include <stdlib.h>
#include <string.h>

#include "test/support/large_profile.h"
#include "test/support/table.h"
#include "test/support/testing.h"

static void record_recursion(void)
{
    RUN("cp " SOURCE_DIR
        "/test/cases/c_recursion/main.c . && prof_cc.sh -O2 -o app main.c && ./app");
}

/* The names in the first table, in order, each followed by a space. */
static char *names_in_order(const char *flags)
{
    return RUN("pprof %s | awk '/^ *[0-9]+\\.[0-9] / { printf \"%%s \", $7 }'", flags);
}

START_TEST(the_default_report_has_header_table_and_hot_spots)
{
    record_recursion();
    const char *report = RUN("pprof");
    ASSERT_CONTAINS(report, "Command   ./app\n");
    ASSERT_CONTAINS(report, "measurement overhead");
    ASSERT_CONTAINS(report,
                    "%Time    Exclusive    Inclusive       #Call      #Subrs  Inclusive Name\n");
    ASSERT_CONTAINS(strstr(report, "HOT SPOTS"), "depth  main.c:12");
    ck_assert_str_eq(RUN("prof report"), report);
}
END_TEST

START_TEST(flags_sort_and_cut_as_in_tau)
{
    record_recursion();
    ck_assert_str_eq(names_in_order("-n 2"), "(program) main ");
    ck_assert_str_eq(names_in_order("-c -n 3"), "depth fib hanoi ");
    ck_assert_str_eq(names_in_order("-b -n 2"), "depth fib ");
    ck_assert_str_eq(names_in_order("-c -r -n 2"), "(program) main ");
    ASSERT_CONTAINS(RUN("pprof -n 2"), "5 more rows left out");
    ASSERT_CONTAINS(RUN("pprof -a"), "fib  main.c:7");
    ASSERT_CONTAINS(RUN("pprof -d"), "\t1973\t1972\t");
    ASSERT_CONTAINS(RUN("pprof -l"), "is_even\nis_odd\n");
}
END_TEST

START_TEST(the_tree_and_the_callers_follow_recursion)
{
    record_recursion();
    ASSERT_CONTAINS(RUN("pprof --tree"), "1,972        fib [recursive, from fib]");
    const char *callers = RUN("pprof --callers is_even");
    ASSERT_CONTAINS(callers, " 1  main");
    ASSERT_CONTAINS(callers, " 50  is_odd");
    ASSERT_CONTAINS(RUN("pprof --callees 'is_e*'"), " 51  is_odd");
    ASSERT_CONTAINS(shell("pprof --callers nobody").errors, "no routine is named nobody");
}
END_TEST

START_TEST(timed_loops_do_not_crowd_the_report)
{
    save_file("app.cc", "#include <prof.h>\n#include <stdlib.h>\nvoid *volatile kept;\n"
                        "namespace mesh {\n"
                        "void refine(const double *coordinates, const double *, int count)\n"
                        "{\n for (int i = 0; i < 2; i++) kept = 0;\n"
                        " for (int i = 0; i < count; i++) { prof_start(\"grow\");\n"
                        "  kept = malloc(8); prof_stop(\"grow\"); }\n} }\n"
                        "int main() { mesh::refine(0, 0, 5); prof_event(\"zones\", 1); }\n");
    RUN("prof_cxx.sh --prof-loops -O1 app.cc -o app && PROF_TRACK_MEMORY=1 ./app");
    ck_assert_str_eq(RUN("pprof --callees refine | grep -c 'CALLEES OF'"), "1\n");
    ck_assert_str_eq(RUN("pprof --callees 'Loop: *' | grep -c 'CALLEES OF'"), "2\n");
    ASSERT_CONTAINS(RUN("pprof --memory"), "main => mesh::refine => line 8 => grow");
    ASSERT_CONTAINS(RUN("pprof --memory -n 0"), "int), line 8 => grow");
    ck_assert_str_eq(RUN("./app && pprof | sed '/USER EVENTS/,/^$/!d' | grep -o 'zones\\|line .'"),
                     "zones\n");
    ASSERT_CONTAINS(RUN("pprof --events"), "Loop trips: ");
}
END_TEST

START_TEST(a_crash_in_a_parallel_region_shows_none_of_prof)
{
    save_file("app.c", "int *volatile nowhere;\nvoid store(void) { *nowhere = 1; }\n"
                       "void fill(void)\n{\n#pragma omp parallel num_threads(1)\n store();\n}\n"
                       "int main(void) { fill(); }\n");
    RUN("prof_cc.sh -g -fopenmp app.c -o app");
    shell("ulimit -c 0; ./app");
    const char *stack = RUN("pprof | sed '/^$/q'");
    ASSERT_CONTAINS(stack, "main  app.c:8");
    ASSERT_LACKS(stack, "runtime/");
}
END_TEST

START_TEST(many_ranks_get_a_short_summary)
{
    generate_large_profile("job", 4, 200);
    const char *report = RUN("pprof job");
    ASSERT_CONTAINS(report, "FUNCTION SUMMARY (mean)");
    ASSERT_CONTAINS(strstr(report, "SPREAD"), "rank 3");
    ASSERT_LACKS(report, "NODE 0");
    ck_assert_int_lt(atoi(RUN("pprof job | wc -l")), 100);
    ck_assert_str_eq(RUN("pprof 3 1 job | grep ^NODE"),
                     "NODE 1;CONTEXT 0;THREAD 0:\nNODE 3;CONTEXT 0;THREAD 0:\n");
    ck_assert_str_eq(RUN("pprof -s -x job | grep -c 'FUNCTION SUMMARY'"), "4\n");
    ASSERT_CONTAINS(shell("pprof 4 job").errors, "no node (rank) 4");
}
END_TEST

START_TEST(mistakes_get_a_line_and_a_status)
{
    static const struct {
        const char *command, *message;
        int status;
    } mistakes[] = {
        {"PROF_DIR=none pprof", "there is no run in none", 1},
        {"pprof --frobnicate", "--frobnicate is not an option", 2},
        {"pprof -n many", "-n takes a number", 2},
        {"pprof --metric FLOPS", "no metric FLOPS; it has: TIME", 1},
        {"pprof --derive TIME/FLOPS", "at 'FLOPS'", 2},
        {"prof export --format xml", "no format 'xml'", 2},
        {"prof export --format csv -o /dev/full", "No space left", 1},
        {"prof frobnicate", "no command 'frobnicate'", 2},
        {": >empty.prof; pprof empty.prof", "empty.prof is empty", 1},
        {"echo 'not a profile at all' >text.prof; pprof text.prof", "is not a prof profile", 1},
        {"head -c 100 prof-runs/*/*.prof >cut.prof; pprof cut.prof", "is cut short", 1},
        {"{ printf 'PROFDATA\\003'; tail -c +10 prof-runs/*/*.prof; } >new.prof; pprof new.prof",
         "format version 3", 1},
        {"mkfifo pipe.prof; pprof pipe.prof", "cannot be read", 1},
    };
    record_recursion();
    for (size_t i = 0; i < LENGTH(mistakes); i++) {
        struct outcome outcome = shell("%s", mistakes[i].command);
        ASSERT_CONTAINS(outcome.errors, mistakes[i].message);
        ck_assert_int_eq(outcome.status, mistakes[i].status);
        ck_assert_str_eq(strchr(outcome.errors, '\n'), "\n");
    }
}
END_TEST

START_TEST(intact_ranks_stay_readable)
{
    generate_large_profile("job", 8, 50);
    RUN("for file in job/*.prof; do printf 'xxxx' | dd of=$file bs=1 seek=$(($(stat -c %%s $file) "
        "* 6 / 10)) conv=notrunc; done");
    struct outcome outcome = shell("pprof job");
    ck_assert_int_eq(outcome.status, 0);
    ASSERT_CONTAINS(outcome.errors, "is damaged");
    ASSERT_CONTAINS(outcome.output, "Missing: 1 of 8 ranks");
}
END_TEST

START_TEST(doctor_says_what_works_and_leaves_nothing)
{
    const char *report = RUN("TMPDIR=$PWD PROF_METRICS=nonsense prof doctor");
    ASSERT_CONTAINS(report, "yes  C  ");
    ASSERT_CONTAINS(report, "no   PROF_METRICS       nonsense: ");
    ASSERT_CONTAINS(report, "PROF_SNAPSHOT=60");
    ck_assert_str_eq(RUN("ls -A"), "");
    ASSERT_CONTAINS(RUN("PROF_CC=no-such-compiler prof doctor"), "cannot run no-such-compiler");
}
END_TEST

void add_tests(void)
{
    const TTest *tests[] = {the_default_report_has_header_table_and_hot_spots,
                            flags_sort_and_cut_as_in_tau, the_tree_and_the_callers_follow_recursion,
                            mistakes_get_a_line_and_a_status,
                            doctor_says_what_works_and_leaves_nothing};
    for (size_t i = 0; i < LENGTH(tests); i++)
        ADD_TEST_IF(HAVE_CLANG, tests[i], "needs libclang");
    ADD_TEST_IF(HAVE_CLANG, timed_loops_do_not_crowd_the_report, "needs libclang");
    ADD_TEST_IF(HAVE_ELFUTILS, a_crash_in_a_parallel_region_shows_none_of_prof, "needs elfutils");
    ADD_TEST(many_ranks_get_a_short_summary);
    ADD_TEST(intact_ranks_stay_readable);
}
