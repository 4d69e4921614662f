/* Programs with one planted problem each get it as their first finding, and healthy ones none. */
#include <string.h>

#include "test/support/counters.h"
#include "test/support/json_output.h"
#include "test/support/large_profile.h"
#include "test/support/mpi.h"
#include "test/support/tau_files.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/summary"
#define TRACKED "PROF_TRACK_IO=1 PROF_TRACK_MEMORY=1"

struct planted {
    const char *settings, *argument;
    const char *kind, *routine; /* NULL for a healthy run */
};

static void check_planted(const char *program, const struct planted *planted, size_t count)
{
    for (const struct planted *each = planted; each < planted + count; each++) {
        RUN("%s ./app %s", each->settings, each->argument);
        const char *page = RUN("prof summary");
        json_t *summary = JSON_FROM("prof summary --json");
        if (!each->kind) {
            /* On a busy machine threads do wait for each other, and the summary says why. */
            for (size_t i = 0; i < length_at(summary, "findings"); i++)
                ck_assert_msg(json_is_string(json_at(summary, text_of("findings.%zu.caveat", i))),
                              "%s", page);
            if (length_at(summary, "findings"))
                continue;
            ASSERT_CONTAINS(page, "No findings");
            ck_assert_str_eq(text_at(summary, "bound"), "compute");
            continue;
        }
        ck_assert_msg(length_at(summary, "findings") &&
                          !strcmp(text_at(summary, "findings.0.kind"), each->kind),
                      "%s is not first in:\n%s", each->kind, page);
        ck_assert_str_eq(text_at(summary, "findings.0.routine"), each->routine);
        if (HAVE_CLANG) /* the compiler's probes have no lines of their own */
            ASSERT_CONTAINS(page,
                            text_of("%s:%.0f)", program, number_at(summary, "findings.0.line")));
        ASSERT_CONTAINS(RUN("prof summary --brief"), text_at(summary, "findings.0.title"));
        RUN("%s", text_at(summary, "findings.0.see.command"));
    }
}

START_TEST(problems_of_ranks)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    const char *launch = text_of("%s -n 2", mpi.launcher);
    const struct planted planted[] = {{launch, "imbalance", "load-imbalance", "relax"},
                                      {launch, "serial", "serial-section", "assemble"},
                                      {launch, "tiny", "tiny-messages", "exchange"},
                                      {launch, "healthy", NULL, NULL}};
    RUN("prof_cc.sh -O2 " PROGRAMS "/ranks.c -o app");
    check_planted("ranks.c", planted, LENGTH(planted));
}
END_TEST

START_TEST(problems_of_threads)
{
    static const struct planted planted[] = {{"", "imbalance", "load-imbalance", "solve"},
                                             {"", "serial", "serial-section", "prepare"},
                                             {"", "single", "serial-section", "prepare"},
                                             {"", "lock", "lock-contention", "tally"},
                                             {"", "healthy", NULL, NULL}};
    RUN("prof_cc.sh -O2 -fopenmp " PROGRAMS "/threads.c -o app");
    check_planted("threads.c", planted, LENGTH(planted));
}
END_TEST

START_TEST(problems_of_one_thread)
{
    static const struct planted planted[] = {{TRACKED, "writes", "small-writes", "save"},
                                             {TRACKED, "churn", "allocation-churn", "rebuild"},
                                             {TRACKED, "healthy", NULL, NULL},
                                             {"", "healthy", NULL, NULL}};
    RUN("prof_cc.sh -O2 " PROGRAMS "/alone.c -o app");
    check_planted("alone.c", planted, LENGTH(planted));
    const char *page = RUN("prof summary");
    ASSERT_CONTAINS(page,
                    "Not measured: I/O times (PROF_TRACK_IO=1), allocations (PROF_TRACK_MEMORY=1)");
    ck_assert(json_is_null(json_at(JSON_FROM("prof summary --json"), "shares.io")));
}
END_TEST

START_TEST(the_kernels_counts_show_small_writes)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "/alone.c -o app");
    check_planted("alone.c", &(struct planted){"", "writes", "small-writes", "save"}, 1);
}
END_TEST

START_TEST(idle_helpers_take_no_share_of_anything)
{
    RUN("cc -c " PROGRAMS "/helpers.c && prof_cc.sh -O2 -pthread " PROGRAMS "/alone.c helpers.o");
    RUN("./a.out writes");
    ck_assert_double_gt(number_at(JSON_FROM("prof summary --json"), "findings.0.saving_fraction"),
                        0.2);
    RUN("./a.out healthy");
    ASSERT_CONTAINS(RUN("prof summary"), "1 process, 1 thread");
    ASSERT_LACKS(RUN("pprof"), "condition wait");
}
END_TEST

START_TEST(waiting_in_mpi_does_not_hide_small_writes)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "/ranks.c -o app && %s -n 2 ./app writes",
        test_mpi(CONFIGURED_MPI).launcher);
    ASSERT_CONTAINS(RUN("prof summary"), "Small writes in save");
}
END_TEST

START_TEST(a_hot_spot_in_the_kernel_names_its_user)
{
    RUN("cc -O2 -g -fno-inline " PROGRAMS "/alone.c -o app && prof run -- ./app writes");
    const char *spots = RUN("prof summary --brief | grep '^ *[0-9.]*%%'");
    ASSERT_CONTAINS(spots, ", most of all for save (");
    ASSERT_LACKS(spots, "[exclusive estimated]"); /* pprof marks a sampled routine [estimated] */
}
END_TEST

START_TEST(a_saving_beyond_the_named_routine_is_explained)
{
    WRITE_RANK("run", 0, {"mesh", 4}, {"fields", 3}, {"MPI_Barrier()", 0.01});
    WRITE_RANK("run", 1, {"MPI_Barrier()", 7});
    ASSERT_CONTAINS(text_at(JSON_FROM("prof summary --json run"), "findings.0.evidence"),
                    "in mesh, for 4.00 s, while the other ranks wait. The saving also counts");
}
END_TEST

START_TEST(a_sleeping_library_thread_is_left_out)
{
    save_file("app.c",
              "#include <pthread.h>\n#include <unistd.h>\n#include \"" PROGRAMS "/work.h\"\n"
              "static void *rest(void *none) { sleep(9); return none; }\n"
              "int main(void) { pthread_t t; pthread_create(&t, 0, rest, 0); WORK(0.4); }\n");
    RUN("cc -O2 -g app.c -o app -pthread && prof run -- ./app");
    json_t *summary = JSON_FROM("prof summary --json");
    ck_assert_double_gt(number_at(summary, "shares.compute"), 0.8);
    ck_assert_uint_eq(length_at(summary, "findings"), 0);
    ck_assert_double_eq(number_at(JSON_FROM("prof outliers --json"), "threads"), 1);
}
END_TEST

START_TEST(efficiencies_follow_pop)
{
    WRITE_RANK("run", 0, {"MPI_Init()", 3}, {"work", 8}, {"MPI_Allreduce()", 2});
    WRITE_RANK("run", 1, {"MPI_Init()", 1}, {"work", 4}, {"MPI_Allreduce()", 6});
    json_t *summary = JSON_FROM("prof summary --json run");
    ASSERT_NEAR(number_at(summary, "sections.efficiency.figures.load_balance.value"), 0.75, 1e-9);
    ASSERT_NEAR(number_at(summary, "sections.efficiency.figures.communication.value"), 0.8, 1e-9);
    ASSERT_NEAR(number_at(summary, "sections.efficiency.figures.parallel.value"), 0.6, 1e-9);
    ASSERT_NEAR(number_at(summary, "sections.mpi.figures.collective.value"), 4, 1e-9);
    ASSERT_NEAR(number_at(summary, "findings.0.saving_seconds"), 2, 1e-9);
    ASSERT_NEAR(number_at(summary, "shares.compute"), 0.5, 1e-9);
}
END_TEST

START_TEST(ranks_that_are_slow_in_turn_are_found)
{
    WRITE_RANK("named", 0, {"ocean", 5}, {"ice", 1}, {"MPI_Barrier()", 4});
    WRITE_RANK("named", 1, {"ocean", 1}, {"ice", 5}, {"MPI_Barrier()", 4});
    ck_assert_str_eq(text_at(JSON_FROM("prof summary --json named"), "findings.0.kind"),
                     "load-imbalance");
    for (int rank = 0; rank < 2; rank++)
        WRITE_RANK("hidden", rank, {"work", 6}, {"MPI_Recv()", 4});
    ck_assert_str_eq(text_at(JSON_FROM("prof summary --json hidden"), "findings.0.kind"),
                     "ranks-in-turn");
}
END_TEST

START_TEST(ranks_with_different_jobs_are_no_problem)
{
    WRITE_RANK("run", 0, {"ocean", 9.9}, {"MPI_Barrier()", 0.1});
    WRITE_RANK("run", 1, {"ice", 9.8}, {"MPI_Barrier()", 0.2});
    ASSERT_CONTAINS(RUN("prof summary run"), "No findings");
}
END_TEST

START_TEST(waits_for_threads_are_not_a_routines_fault)
{
    WRITE_RANK("run", 0, {"setup", 0.02}, {"pthread_join", 7}, {"MPI_Barrier()", 3});
    WRITE_RANK("run", 1, {"setup", 0.01}, {"MPI_Barrier()", 10});
    ASSERT_LACKS(RUN("prof summary run"), " in setup:");
}
END_TEST

START_TEST(one_slow_rank_of_many_is_named)
{
    generate_large_profile("run", 200, 20);
    json_t *summary = JSON_FROM("prof summary --json run");
    ck_assert_uint_eq(length_at(summary, "findings"), 1);
    ck_assert_str_eq(text_at(summary, "findings.0.routine"), "routine_0");
    ASSERT_CONTAINS(text_at(summary, "findings.0.evidence"), "rank 199");
}
END_TEST

START_TEST(counters_give_rates_and_stalls)
{
    static const char *const metrics[] = {"TIME", "PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_L2_DCM"};
    static const double amounts[] = {2e6, 4e9, 1e9, 5e7};
    for (size_t m = 0; m < LENGTH(metrics); m++) {
        RUN("mkdir MULTI__%s", metrics[m]);
        save_file(text_of("MULTI__%s/profile.0.0.0", metrics[m]),
                  text_of("1 templated_functions_MULTI_%s\n\"walk [{a.c} {3,0}]\" 1 0 %.0f %.0f "
                          "0\n0 aggregates\n",
                          metrics[m], amounts[m], amounts[m]));
    }
    json_t *summary = JSON_FROM("prof summary --json .");
    ASSERT_NEAR(number_at(summary, "sections.counters.figures.ipc.value"), 0.25, 1e-9);
    ASSERT_NEAR(number_at(summary, "sections.counters.figures.l2_data.value"), 50, 1e-9);
    ck_assert_str_eq(text_at(summary, "findings.0.kind"), "stalls");
    ASSERT_CONTAINS(RUN("prof summary MULTI__PAPI_TOT_CYC"), "measured no time");
}
END_TEST

void add_tests(void)
{
    add_test(problems_of_ranks, 1, test_mpi(CONFIGURED_MPI).absence);
    ADD_TEST(problems_of_threads);
    ADD_TEST(problems_of_one_thread);
    const char *uncounted = lacks_io_counts();
    add_test(idle_helpers_take_no_share_of_anything, 1, uncounted);
    add_test(the_kernels_counts_show_small_writes, 1, uncounted);
    add_test(waiting_in_mpi_does_not_hide_small_writes, 1,
             uncounted ?: test_mpi(CONFIGURED_MPI).absence);
    ADD_TEST_IF(HAVE_ELFUTILS, a_hot_spot_in_the_kernel_names_its_user, "needs elfutils");
    ADD_TEST(a_saving_beyond_the_named_routine_is_explained);
    ADD_TEST(a_sleeping_library_thread_is_left_out);
    ADD_TEST(efficiencies_follow_pop);
    ADD_TEST(ranks_that_are_slow_in_turn_are_found);
    ADD_TEST(ranks_with_different_jobs_are_no_problem);
    ADD_TEST(waits_for_threads_are_not_a_routines_fault);
    ADD_TEST(one_slow_rank_of_many_is_named);
    ADD_TEST(counters_give_rates_and_stalls);
}
