/* prof diff, prof scale and prof outliers. */
#include <math.h>

#include "test/support/json_output.h"
#include "test/support/large_profile.h"
#include "test/support/tau_files.h"
#include "test/support/testing.h"

START_TEST(diff_follows_routines_through_edits)
{
    static const char form[] = "#include <unistd.h>\n%s"
                               "void nap(int n) { while (n--) usleep(10000); }\n"
                               "void left(void) { for (int i = 0; i < 2; i++) nap(1); }\n"
                               "void right(void) { for (int i = 0; i < 2; i++) nap(%d); }\n"
                               "int main(void) { left(); right(); return 0; }\n";
    save_file("app.c", text_of(form, "", 1));
    RUN("prof_cc.sh app.c -o app && ./app");
    save_file("app.c", text_of(form, "\n\n\n", 25));
    RUN("prof_cc.sh app.c -o app && ./app again");
    json_t *diff = JSON_FROM("prof diff --json");
    ck_assert_str_eq(text_at(diff, "routines.0.name"), "nap");
    ck_assert_str_eq(text_at(diff, "routines.0.verdict"), "slower");
    ck_assert(number_at(diff, "routines.0.calls_before") == 4 &&
              number_at(diff, "routines.0.line") == 5);
    ck_assert_str_eq(text_at(diff, "paths.0.path"), "main => right => nap");
    ASSERT_CONTAINS(RUN("prof diff"), "command: ./app -> ./app again");
}
END_TEST

START_TEST(the_gate_fails_only_over_its_limit)
{
    WRITE_RANK("a", 0, {"solve", 8}, {"output", 2});
    WRITE_RANK("b", 0, {"solve", 9}, {"output", 1.7});
    struct outcome over = shell("prof diff --fail-over 5%% a b");
    ck_assert_int_eq(over.status, 1);
    ASSERT_CONTAINS(over.errors, "+7.0%, which is over");
    ASSERT_CONTAINS(over.output, "cannot be told from noise");
    RUN("prof diff --fail-over 8 a b && prof diff --fail-over 5%% b a");
    ck_assert_int_eq(shell("prof diff --fail-over 8 --routine solve a b").status, 1);
    ck_assert_int_eq(shell("prof diff --fail-over soon a b").status, 2);
    ck_assert_int_eq(shell("prof diff a b a").status, 2);
    WRITE_RANK("slow", 0, {"solve", 8}, {"output", 5000});
    ASSERT_CONTAINS(RUN("prof diff a slow"), " 2,500x ");
    WRITE_RANK("c", 0, {"solve", 15});
    WRITE_RANK("d", 0, {"solve", 19});
    ck_assert_int_eq(shell("prof diff --fail-over 5 a b vs c d").status, 1);
    WRITE_RANK("partial", 1, {"solve", 1});
    ASSERT_CONTAINS(shell("prof diff --fail-over 5 a partial").errors,
                    "failed: partial is not a whole run");
}
END_TEST

START_TEST(repeats_tell_change_from_noise)
{
    static const double jitter[] = {4, 7, 2, 8, 3, 6, 9, 6};
    RUN("mkdir old new");
    for (int i = 0; i < 8; i++)
        WRITE_RANK(text_of("%s/%d", i < 4 ? "old" : "new", i), 0,
                   {"steady", (i < 4 ? 2 : 2.4) + 0.01 * (i % 4)}, {"jittery", jitter[i]});
    json_t *diff = JSON_FROM("prof diff --json --fail-over 5%% old/* vs new/*");
    ck_assert_str_eq(text_at(diff, "total.verdict"), "noise");
    ck_assert_str_eq(text_at(diff, "routines.0.verdict"), "noise");
    ck_assert_str_eq(text_at(diff, "routines.1.name"), "steady");
    ck_assert_str_eq(text_at(diff, "routines.1.verdict"), "slower");
    ck_assert_str_eq(RUN("prof diff --repeats old new"), RUN("prof diff old/* vs new/*"));
    ck_assert_int_eq(shell("prof diff --repeats --fail-over 5 --routine steady old new").status, 1);
}
END_TEST

/* The times and the speedups are published figures for the FVCOM ocean model. */
START_TEST(a_published_table_gives_its_speedups)
{
    static const double speedups[] = {1, 1.86, 3.47, 6.18, 10.29};
    save_file("fvcom.csv",
              "cores,seconds\n128,4071.89\n256,2193.52\n512,1173.19\n1024,659.38\n2048,395.53\n");
    json_t *scaling = JSON_FROM("prof scale --json fvcom.csv");
    for (size_t i = 0; i < LENGTH(speedups); i++) {
        ck_assert_double_eq_tol(number_at(scaling, text_of("points.%zu.speedup", i)), speedups[i],
                                0.005);
        ck_assert(json_is_false(json_at(scaling, text_of("points.%zu.extrapolated", i))));
    }
    ck_assert(json_is_true(json_at(scaling, "points.5.extrapolated")));
    ASSERT_CONTAINS(RUN("prof scale fvcom.csv | grep 4096"), "extrapolated");
    ck_assert_str_eq(RUN("cat fvcom.csv | prof scale -"), RUN("prof scale fvcom.csv"));
}
END_TEST

START_TEST(the_limit_is_what_grows_not_what_is_largest)
{
    for (int ranks = 2; ranks <= 16; ranks *= 2)
        for (int rank = 0; rank < ranks; rank++)
            WRITE_RANK(text_of("%d", ranks), rank, {"solve", 400.0 / ranks}, {"setup", 2},
                       {"gather", 0.1 * ranks});
    json_t *scaling = JSON_FROM("prof scale --json .");
    ck_assert_str_eq(text_at(scaling, "routines.0.model.formula"), "400/p");
    ck_assert_double_gt(number_at(scaling, "routines.0.correlation"), 0.99);
    ck_assert_str_eq(text_at(scaling, "limiter.name"), "gather");
    ASSERT_NEAR(number_at(scaling, "limiter.extrapolated_seconds"), 6.4, 0.001);
    ASSERT_CONTAINS(RUN("prof scale 16 2 4 8"), "The limit to scaling is gather");
    ASSERT_CONTAINS(shell("prof scale 2 2").errors, "two or more numbers of cores");
}
END_TEST

START_TEST(serial_work_is_blamed_before_the_wait_for_it)
{
    for (int ranks = 1; ranks <= 8; ranks *= 2)
        for (int rank = 0; rank < ranks; rank++)
            WRITE_RANK(text_of("%d", ranks), rank, {"solve", 40.0 / ranks},
                       {rank ? "MPI_Bcast()" : "read_mesh", 3});
    ck_assert_str_eq(text_at(JSON_FROM("prof scale --json 1 2 4 8"), "limiter.name"), "read_mesh");
}
END_TEST

START_TEST(weak_scaling_compares_times)
{
    WRITE_RANK("a", 0, {"solve", 8});
    WRITE_RANK("b", 0, {"solve", 8}, {"halo", 2});
    json_t *scaling = JSON_FROM("prof scale --json --weak --cores 4,16 a b");
    ASSERT_NEAR(number_at(scaling, "points.1.efficiency"), 0.8, 1e-9);
    ASSERT_NEAR(number_at(scaling, "points.1.speedup"), 3.2, 1e-9);
    ck_assert_uint_eq(length_at(scaling, "points"), 2);
    ck_assert_str_eq(text_at(scaling, "limiter.name"), "halo");
}
END_TEST

START_TEST(threads_count_as_cores)
{
    save_file("app.c",
              "#include <unistd.h>\nint main(void) {\n#pragma omp parallel\nusleep(1000);\n}\n");
    RUN("prof_cc.sh -fopenmp app.c -o app && OMP_NUM_THREADS=1 ./app && OMP_NUM_THREADS=3 ./app");
    json_t *scaling = JSON_FROM("prof scale --json");
    ck_assert(number_at(scaling, "points.0.cores") == 1 &&
              number_at(scaling, "points.1.cores") == 3);
}
END_TEST

START_TEST(classes_and_outliers_are_told_apart)
{
    uint64_t random = 1;
    for (int rank = 0; rank < 64; rank++) {
        double solve = 6 + (double)next_random(&random, 100) / 1000 + (rank == 37 ? 3 : rank == 5);
        double output = rank % 8 ? 0 : 2;
        WRITE_RANK("run", rank, {"solve", solve}, {"output", output},
                   {"MPI_Barrier()", 10 - solve - output});
    }
    json_t *result = JSON_FROM("prof outliers --json --keep small run");
    ck_assert(length_at(result, "classes") == 2 && length_at(result, "outliers") == 2);
    ck_assert(number_at(result, "classes.0.size") == 54 &&
              number_at(result, "classes.1.size") == 8);
    ck_assert(number_at(result, "outliers.0.rank") == 37 &&
              number_at(result, "outliers.1.rank") == 5);
    const char *page = RUN("prof outliers run");
    ASSERT_CONTAINS(page, "ranks 0, 8, 16");
    ASSERT_CONTAINS(page, "2.00 s against 0 ns        output  model.c:20");
    ck_assert_str_eq(RUN("cmp run/profile.37.0.0 small/profile.37.0.0 && ls small | wc -l"), "4\n");
}
END_TEST

START_TEST(a_cut_down_run_keeps_its_figures)
{
    generate_large_profile("run", 100, 10);
    ASSERT_CONTAINS(RUN("prof outliers --keep small run"), "rank 99: ");
    ck_assert_str_eq(RUN("prof export -f csv small | grep ^99,"),
                     RUN("prof export -f csv run | grep ^99,"));
    ck_assert_double_eq(number_at(JSON_FROM("prof summary --json small"), "run.processes"), 2);
    ASSERT_CONTAINS(shell("prof outliers --keep run run").errors, "already holds a run");
}
END_TEST

START_TEST(calls_of_one_rank_among_several_show_as_a_fraction)
{
    for (int rank = 0; rank < 2; rank++)
        WRITE_RANK("before", rank, {"solve", 1});
    WRITE_RANK("after", 0, {"solve", 1}, {"save", 1});
    WRITE_RANK("after", 1, {"solve", 1});
    ASSERT_CONTAINS(RUN("prof diff before after"), "(calls: 0 to 0.5)");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(calls_of_one_rank_among_several_show_as_a_fraction);
    ADD_TEST(diff_follows_routines_through_edits);
    ADD_TEST(the_gate_fails_only_over_its_limit);
    ADD_TEST(repeats_tell_change_from_noise);
    ADD_TEST(a_published_table_gives_its_speedups);
    ADD_TEST(the_limit_is_what_grows_not_what_is_largest);
    ADD_TEST(serial_work_is_blamed_before_the_wait_for_it);
    ADD_TEST(weak_scaling_compares_times);
    ADD_TEST(threads_count_as_cores);
    ADD_TEST(classes_and_outliers_are_told_apart);
    ADD_TEST(a_cut_down_run_keeps_its_figures);
}
