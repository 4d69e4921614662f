/* prof html. The checks on the page itself are in test/browser. */
#include <stdlib.h>

#include "test/support/browser.h"
#include "test/support/gpu.h"
#include "test/support/large_profile.h"
#include "test/support/mpi.h"
#include "test/support/tau_files.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/html"
#ifdef __x86_64__
#define CAN_COUNT (HAVE_ELFUTILS && HAVE_CLANG)
#else
#define CAN_COUNT 0
#endif

static void save_tau_profile(const char *metric, const char *solve)
{
    RUN("mkdir tau");
    save_file("tau/profile.0.0.0",
              text_of("2 templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls\n"
                      "\"main\" 1 3 1000 10000 0 GROUP=\"TAU_DEFAULT\"\n"
                      "\"%s\" 3 0 9000 9000 0 GROUP=\"TAU_USER\"\n0 aggregates\n",
                      metric, solve));
}

START_TEST(a_job_shows_its_views)
{
    const char *launcher = test_mpi(CONFIGURED_MPI).launcher;
    RUN("prof_cc.sh -g -O1 --prof-all " PROGRAMS "/heat.c -o heat");
    RUN("export PROF_METRICS=TIME:CPU_TIME && PROF_LABEL=one %s -n 1 ./heat && PROF_LABEL=two %s "
        "-n 2 ./heat",
        launcher, launcher);
    RUN("PROF_LABEL=three PROF_METRICS=TIME:CPU_TIME PROF_TRACE=1 PROF_SAMPLING=1 "
        "PROF_TRACK_MEMORY=1 PROF_TRACK_LEAKS=1 PROF_TRACK_IO=1 %s -n 3 ./heat",
        launcher);
    RUN("prof html --all");
    RUN(IN_BROWSER "job");
}
END_TEST

START_TEST(a_team_shows_its_threads)
{
    RUN("prof_cc.sh -g -O1 -fopenmp --prof-all " PROGRAMS "/team.c -o team");
    RUN("OMP_WAIT_POLICY=passive PROF_METRICS=TIME:CPU_TIME ./team && prof html");
    RUN(IN_BROWSER "team");
}
END_TEST

START_TEST(counted_loops_lie_on_a_roofline)
{
    RUN("prof_cc.sh -O2 --prof-loops " SOURCE_DIR "/test/programs/loops/kernels.c -o kernels");
    RUN("PROF_COUNT=1 ./kernels && PROF_LABEL=timed ./kernels && prof html timed");
    RUN(IN_BROWSER "loops");
}
END_TEST

START_TEST(dependences_are_shown_with_their_directives)
{
    RUN("prof_cc.sh --prof-dependences " SOURCE_DIR "/test/programs/dependences/known.c -lm");
    RUN("PROF_WATCH=0.1 ./a.out && prof html");
    RUN(IN_BROWSER "dependences");
}
END_TEST

START_TEST(long_fortran_names_can_be_read_and_followed)
{
    RUN("prof_f90.sh -g -O2 -fopenmp --prof-all --prof-loops " PROGRAMS "/long_names.f90 -o app");
    RUN("export OMP_WAIT_POLICY=passive && OMP_NUM_THREADS=1 PROF_LABEL=one ./app && export "
        "OMP_NUM_THREADS=4 && "
        "PROF_COUNT=1 ./app && PROF_LABEL=four ./app && prof html one four");
    RUN(IN_BROWSER "names");
}
END_TEST

START_TEST(namesakes_and_large_files_are_found)
{
    RUN("cp " PROGRAMS "/twins.c first.c && cp first.c second.c && prof_cc.sh -g --prof-all "
        "-DSECOND -c second.c && "
        "prof_cc.sh -g --prof-all first.c second.o -o app");
    RUN("PROF_LABEL=failed ./app 3; PROF_TRACK_IO=1 PROF_LABEL=whole ./app && prof html whole && "
        "prof html -o failed.html whole failed");
    RUN(IN_BROWSER "twins");
}
END_TEST

START_TEST(messages_have_sizes_pairs_and_pins)
{
    RUN("prof_cc.sh -g -O1 " PROGRAMS
        "/messages.c -o app && PROF_TRACE=1 PROF_RANKS=0,1 %s -n 4 ./app && prof html",
        test_mpi(CONFIGURED_MPI).launcher);
    RUN(IN_BROWSER "messages");
}
END_TEST

START_TEST(uneven_work_is_counted_once)
{
    WRITE_RANK("on1", 0, {"even", 8}, {"uneven", 3}, {"tiny", 0.001}, {"MPI_Wait()", 0});
    for (int rank = 0; rank < 4; rank++)
        WRITE_RANK("on4", rank, {"even", 2}, {"uneven", rank ? 0 : 3}, {"tiny", 0.008},
                   {"MPI_Wait()", rank ? 3 : 0});
    RUN("prof html on1 on4");
    RUN(IN_BROWSER "uneven");
}
END_TEST

START_TEST(gpu_records_have_their_view)
{
    RUN(BUILD_GPU_RECORDS " && ./a.out && prof html");
    RUN(IN_BROWSER "gpu");
}
END_TEST

START_TEST(long_names_are_shortened_and_sleepers_left_out)
{
    RUN("c++ -g -O1 -pthread " PROGRAMS "/templates.cpp -o templates && prof run -- ./templates");
    ASSERT_CONTAINS(RUN("pprof"), "1 thread that only slept");
    ASSERT_CONTAINS(RUN("pprof --threads"), "THREAD 1:");
    RUN("prof html");
    RUN(IN_BROWSER "sampled");
}
END_TEST

START_TEST(markup_stays_text_and_a_crash_has_its_line)
{
    RUN("prof_cc.sh -g --prof-all " PROGRAMS "/hostile.c -o hostile");
    ck_assert_int_eq(shell("PROF_TRACK_IO=1 ./hostile '<img src=x onerror=injected=6>'").status,
                     139);
    RUN("prof html -o report.html && prof html --no-source -o shared.html");
    RUN(IN_BROWSER "hostile");
}
END_TEST

START_TEST(a_large_run_is_small_and_says_where_it_aggregates)
{
    generate_large_profile("large", 4096, 1000);
    RUN("prof html --rank 1234 large");
    ck_assert_int_le(strtol(RUN("wc -c <report.html"), NULL, 10), 10000000);
    RUN(IN_BROWSER "large");
}
END_TEST

START_TEST(many_routines_are_cut_and_the_sums_stay_whole)
{
    generate_large_profile("many", 2, 200000);
    RUN("prof html many");
    ck_assert_int_le(strtol(RUN("wc -c <report.html"), NULL, 10), 5000000);
    RUN(IN_BROWSER "many");
}
END_TEST

START_TEST(a_flat_foreign_profile_shows_what_it_has)
{
    save_tau_profile("PAPI_FP_OPS", "solve");
    RUN("prof html tau");
    RUN(IN_BROWSER "foreign");
}
END_TEST

START_TEST(only_source_is_copied)
{
    static const char *const names[] = {"solve.c", "secret.key", "link.c"};
    save_file("solve.c", "the text of the file");
    RUN("cp solve.c secret.key && ln -s secret.key link.c");
    save_tau_profile("TIME", text_of("solve [{%s} {1,1}-{2,1}]", names[_i]));
    RUN("prof html tau && prof html --no-source -o - tau >shared.html");
    ASSERT_CONTAINS(data_of_page("report.html"),
                    _i ? "not named like source" : "the text of the file");
    ASSERT_CONTAINS(data_of_page("shared.html"), "left out");
    ASSERT_LACKS(data_of_page(_i ? "report.html" : "shared.html"), "the text of the file");
}
END_TEST

START_TEST(a_mistake_is_named_and_keeps_the_last_report)
{
    static const char *const mistakes[][2] = {
        {"missing", "missing"},
        {"--rank 9 small", "has no rank 9"},
        {"small vs", "runs on both sides"},
        {"-o no/where.html small", "cannot write no/where.html"},
    };
    generate_large_profile("small", 4, 10);
    save_file("report.html", "earlier");
    struct outcome outcome = shell("prof html %s", mistakes[_i][0]);
    ck_assert_int_ne(outcome.status, 0);
    ASSERT_CONTAINS(outcome.errors, mistakes[_i][1]);
    ck_assert_str_eq(RUN("cat report.html"), "earlier");
}
END_TEST

START_TEST(repeats_stand_on_both_sides_of_a_diff)
{
    generate_large_profile("small", 4, 10);
    RUN("prof html small small vs small small");
    ASSERT_CONTAINS(data_of_page("report.html"), "\"before_stddev\":0,\"after_stddev\":0");
}
END_TEST

START_TEST(damage_is_told_once)
{
    static const char *const orders[] = {"cut whole", "whole cut", "whole cut whole",
                                         "cut cut vs whole cut"};
    generate_large_profile("whole", 4, 10);
    RUN("cp -r whole cut && truncate -s -600 cut/*");
    const char *alone = shell("prof html -o report.html cut").errors;
    ASSERT_CONTAINS(alone, "cut");
    struct outcome outcome = shell(
        "prof html -o report.html %s 2>told && grep -v 'is not whole. [^D]' told", orders[_i]);
    ck_assert_str_eq(outcome.output, alone);
    ck_assert_str_eq(RUN("sort told | uniq -d"), "");
}
END_TEST

void add_tests(void)
{
    const char *absence = browser_absence();
    add_test(a_job_shows_its_views, 1, absence ? absence : test_mpi(CONFIGURED_MPI).absence);
    add_test(a_team_shows_its_threads, 1, absence);
    add_test(counted_loops_lie_on_a_roofline, 1,
             CAN_COUNT ? absence : "this build cannot count operations");
    add_test(dependences_are_shown_with_their_directives, 1,
             CAN_COUNT ? absence : "this build cannot watch loops");
    add_test(long_fortran_names_can_be_read_and_followed, 1,
             !CAN_COUNT                     ? "this build cannot count operations"
             : !have_command(CONFIGURED_FC) ? "there is no Fortran compiler"
                                            : absence);
    add_test(namesakes_and_large_files_are_found, 1, absence);
    add_test(messages_have_sizes_pairs_and_pins, 1,
             absence
                 ?: !HAVE_ZSTD ? "traces need zstd"
                               : test_mpi(CONFIGURED_MPI).absence);
    add_test(uneven_work_is_counted_once, 1, absence);
    add_test(gpu_records_have_their_view, 1, absence);
    add_test(long_names_are_shortened_and_sleepers_left_out, 1,
             !HAVE_ELFUTILS         ? "samples need elfutils for their names"
             : !have_command("c++") ? "c++ is not installed"
                                    : absence);
    add_test(markup_stays_text_and_a_crash_has_its_line, 1, absence);
    add_test(a_large_run_is_small_and_says_where_it_aggregates, 1, absence);
    add_test(many_routines_are_cut_and_the_sums_stay_whole, 1, absence);
    add_test(a_flat_foreign_profile_shows_what_it_has, 1, absence);
    ADD_LOOP_TEST(only_source_is_copied, 3);
    ADD_LOOP_TEST(a_mistake_is_named_and_keeps_the_last_report, 4);
    ADD_LOOP_TEST(damage_is_told_once, 4);
    ADD_TEST(repeats_stand_on_both_sides_of_a_diff);
}
