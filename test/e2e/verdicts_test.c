/* Verdicts that were once wrong: each rested on what was not measured, or on a run that had failed.
 */
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "test/support/json_output.h"
#include "test/support/mpi.h"
#include "test/support/tau_files.h"
#include "test/support/testing.h"

#define WORK_HEADER "#include \"" SOURCE_DIR "/test/programs/summary/work.h\"\n"

static void save_tau_thread(const char *path, const char *metric, int count, const char *timers)
{
    RUN("mkdir -p $(dirname %s)", path);
    save_file(path,
              text_of("%d templated_functions_MULTI_%s\n%s0 aggregates\n", count, metric, timers));
}

START_TEST(ranks_without_mpi_calls_get_no_verdict)
{
    WRITE_RANK("run", 0, {"work", 5});
    WRITE_RANK("run", 1, {"work", 5});
    json_t *summary = JSON_FROM("prof summary --json run");
    ck_assert(json_is_null(json_at(summary, "bound")) &&
              json_is_null(json_at(summary, "shares.mpi")));
    const char *page = RUN("prof summary run");
    ASSERT_CONTAINS(page, "Not measured: MPI");
    ASSERT_LACKS(page, "load balance");
}
END_TEST

START_TEST(barriers_in_a_tau_profile_are_waiting)
{
    for (int thread = 0; thread < 2; thread++) {
        const char *work = text_of("\"for (loop body) [OpenMP location: file:a.c <6, 8>]\" 1 0 "
                                   "%de6 %de6 0 GROUP=\"OpenMP\"\n",
                                   thread ? 1 : 10, thread ? 1 : 10);
        save_tau_thread(text_of("unseen/profile.0.0.%d", thread), "TIME", 1, work);
        save_tau_thread(text_of("seen/profile.0.0.%d", thread), "TIME", 2,
                        text_of("%s\"for (barrier enter/exit) [OpenMP location: file:a.c <6, 8>]\" "
                                "1 0 %de6 %de6 0 GROUP=\"OpenMP\"\n",
                                work, 9 * thread, 9 * thread));
    }
    ASSERT_NEAR(number_at(JSON_FROM("prof summary --json seen"), "shares.threads"), 0.45, 1e-9);
    ck_assert(json_is_null(json_at(JSON_FROM("prof summary --json unseen"), "shares.threads")));
}
END_TEST

START_TEST(time_leads_among_taus_clocks)
{
    static const char *const clocks[] = {"CPU_TIME", "GET_TIME_OF_DAY", "TIME"};
    for (size_t i = 0; i < LENGTH(clocks); i++)
        save_tau_thread(text_of("run/MULTI__%s/profile.0.0.0", clocks[i]), clocks[i], 1,
                        "\"main\" 1 0 5 5 0\n");
    ASSERT_CONTAINS(RUN("pprof run"), "Metric    TIME\n");
    ASSERT_CONTAINS(RUN("pprof --metric CPU_TIME --by file run"), "Metric    CPU_TIME\n");
    struct outcome refused = shell("pprof --metric CPU_TIME --timeline run");
    ck_assert_int_eq(refused.status, 2);
    ASSERT_CONTAINS(refused.errors, "--timeline has figures of its own");
}
END_TEST

START_TEST(bound_by_mpi_names_the_call_and_its_place)
{
    save_file(
        "app.c",
        "#include <mpi.h>\n#include <unistd.h>\n"
        "void gather(int *x) { MPI_Gather(x, 1, MPI_INT, x + 1, 1, MPI_INT, 0, MPI_COMM_WORLD); }\n"
        "int main(void) { int x[5]; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, x); "
        "MPI_Barrier(MPI_COMM_WORLD);\n"
        "for (int i = 0; i < 3; i++) { if (*x == 2) usleep(300000); gather(x); }\n"
        "MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }\n");
    const char *launcher = test_mpi(CONFIGURED_MPI).launcher;
    RUN("prof_cc.sh -O2 --prof-all app.c -o app && %s -n 4 ./app", launcher);
    ASSERT_CONTAINS(RUN("pprof --mpi | tr -s ' '"), " 12 2 MPI_Gather in gather");
    RUN("%s -n 1 ./app", launcher);
    ASSERT_LACKS(RUN("pprof --mpi"), "WAITING");
    ASSERT_LACKS(RUN("prof summary"), "waiting for other ranks");
    for (int rank = 0; rank < 2; rank++)
        save_tau_thread(
            text_of("run/profile.%d.0.0", rank), "TIME", 3,
            "\"solve [{a.c} {7,0}]\" 1 1 1e6 9e6 0\n\"MPI_Recv()\" 1 0 8e6 8e6 0\n"
            "\"solve [{a.c} {7,0}] => MPI_Recv()\" 1 0 8e6 8e6 0 GROUP=\"TAU_CALLPATH\"\n");
    json_t *summary = JSON_FROM("prof summary --json run");
    ck_assert_str_eq(
        text_at(summary, "verdict"),
        "Bound by MPI (89% of the time), above all in MPI_Recv(), called from solve (a.c:7).");
    ASSERT_LACKS(text_at(summary, "findings.0.evidence"), "0 B");
}
END_TEST

START_TEST(a_thread_that_sleeps_does_not_compute)
{
    save_file(
        "app.c", WORK_HEADER
        "#include <pthread.h>\n#include <unistd.h>\nint ends[2];\n"
        "void *solve(void *none) { WORK(0.4); return (void *)write(ends[1], \"\", 1); }\n"
        "void collect(void) { char byte; if (read(ends[0], &byte, 1) < 0) _exit(1); }\n"
        "int main(void) { pthread_t t; if (pipe(ends)) return 1; pthread_create(&t, 0, solve, 0);\n"
        "collect(); pthread_join(t, 0); usleep(100000); }\n");
    RUN("prof_cc.sh -O2 -g --prof-all app.c -o app -pthread && %s ./app",
        _i ? "PROF_SAMPLING_RATE=0" : "");
    json_t *summary = JSON_FROM("prof summary --json");
    ck_assert_double_gt(number_at(summary, "shares.compute"), 0.9);
    ASSERT_LACKS(RUN("prof summary"), "collect");
    ASSERT_LACKS(RUN("prof summary"), "Parallel efficiency");
    ASSERT_CONTAINS(RUN("pprof --timeline | grep 'thread 0'"), "WWWWWWWW");
    ASSERT_CONTAINS(RUN("pprof --timeline | grep 'thread 1'"), " |  ");
    RUN("pprof --timeline | grep -E 'thread 1 .*[.] +[|]'");
}
END_TEST

START_TEST(threads_have_openmps_numbers)
{
    save_file(
        "app.c",
        "#include <omp.h>\n#include <prof.h>\n#include <pthread.h>\n"
        "void *helper(void *none) { prof_event(\"number\", 6); return none; }\n"
        "void *stay(void *gate) { helper(0); pthread_barrier_wait(gate); "
        "pthread_barrier_wait(gate); return 0; }\n"
        "int main(void) { pthread_t t; pthread_barrier_t gate; pthread_barrier_init(&gate, 0, 2);\n"
        "pthread_create(&t, 0, stay, &gate); pthread_barrier_wait(&gate);\n"
        "#pragma omp parallel num_threads(6)\nprof_event(\"number\", omp_get_thread_num());\n"
        "pthread_barrier_wait(&gate); pthread_join(t, 0); }\n");
    RUN("prof_cc.sh -O2 -fopenmp app.c -o app && ./app");
    ck_assert_str_eq(RUN("prof export --format events-csv | tr -d '\\r' | awk -F, '$4 == "
                         "\"number\" && $5 == \"\" { printf \"%%s=%%s \", $3, $7 }'"),
                     "0=0 1=1 2=2 3=3 4=4 5=5 6=6 ");
}
END_TEST

START_TEST(a_failed_run_shows_it_and_fails_the_gate)
{
    save_file("app.c",
              "#include <stdlib.h>\nint main(int argc, char **argv) { exit(atoi(argv[1])); }\n");
    RUN("prof_cc.sh --prof-all app.c -o app && PROF_LABEL=old ./app 0; PROF_LABEL=new ./app 3; "
        "true");
    ASSERT_CONTAINS(RUN("prof runs"), "exit 3");
    ASSERT_CONTAINS(RUN("pprof"), "exited with status 3");
    ASSERT_CONTAINS(RUN("prof summary --brief"), "exited with status 3");
    ck_assert_double_eq(number_at(JSON_FROM("prof summary --json"), "run.exit_status"), 3);
    struct outcome gate = shell("prof diff --fail-over 10000%% old new");
    ck_assert_int_eq(gate.status, 1);
    ASSERT_CONTAINS(gate.output, "no verdict");
}
END_TEST

START_TEST(a_parent_that_stops_its_child_has_finished)
{
    save_file(
        "app.c",
        "#include <signal.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\n"
        "void serve(int signal) { raise(signal); }\n"
        "int main(int argc, char **argv) { if (!fork()) serve(atoi(argv[1])); wait(0); }\n");
    RUN("prof_cc.sh --prof-all app.c -o app && ./app 15");
    ck_assert_str_eq(text_at(JSON_FROM("prof runs --json"), "runs.0.state"), "finished");
    ASSERT_LACKS(RUN("prof summary"), "SIGTERM");
    RUN("./app 11");
    ASSERT_CONTAINS(RUN("prof summary"), "SIGSEGV");
}
END_TEST

START_TEST(the_gate_goes_by_calls_and_memory)
{
    save_file("app.c",
              "#include <stdlib.h>\n#include <string.h>\nchar *volatile kept;\n"
              "void step(void) { kept = memset(malloc(1 << 20), 1, 1 << 20); }\n"
              "int main(int argc, char **argv) { for (int i = atoi(argv[1]); i--;) step(); }\n");
    RUN("prof_cc.sh --prof-all app.c -o app && PROF_LABEL=old ./app 50 && PROF_LABEL=new ./app "
        "100");
    ck_assert_int_eq(shell("prof diff --fail-over 0 --metric calls old old").status, 0);
    ck_assert_int_eq(
        shell("prof diff --fail-over 100 --metric calls --routine step old new").status, 0);
    ck_assert_int_eq(shell("prof diff --fail-over 99 --metric calls --routine step old new").status,
                     1);
    ck_assert_int_eq(shell("prof diff --fail-over 50 --metric memory old new").status, 1);
    ck_assert_int_eq(shell("prof diff --fail-over 120 --metric memory old new").status, 0);
    ASSERT_CONTAINS(shell("prof diff --metric operations old new").errors, "PROF_COUNT=1");
    json_t *inclusive = JSON_FROM("prof diff --json --inclusive old new");
    ck_assert_str_eq(text_at(inclusive, "measure"), "inclusive");
    ck_assert_double_gt(number_at(inclusive, "paths.0.after"),
                        0.9 * number_at(inclusive, "routines.0.after"));
}
END_TEST

START_TEST(a_loop_is_followed_when_its_line_moves)
{
    save_tau_thread("old/profile.0.0.0", "TIME", 1,
                    "\"Loop: solve, line 12 [{a.c} {12,0}]\" 1 0 1e6 1e6 0\n");
    save_tau_thread("new/profile.0.0.0", "TIME", 1,
                    "\"Loop: solve, line 15 [{a.c} {15,0}]\" 1 0 2e6 2e6 0\n");
    json_t *diff = JSON_FROM("prof diff --json old new");
    ck_assert_double_eq(number_at(diff, "routines.0.before"), 1);
    ck_assert_double_eq(number_at(diff, "routines.0.after"), 2);
}
END_TEST

START_TEST(the_extrapolated_total_is_the_sum_of_its_routines)
{
    static const int sizes[] = {1, 2, 4, 6};
    double serial = _i ? 1.6 : 0.16;
    for (const int *ranks = sizes; ranks < sizes + LENGTH(sizes); ranks++)
        for (int rank = 0; rank < *ranks; rank++)
            WRITE_RANK(text_of("on%d", *ranks), rank, {"MPI_Init()", 0.06 * *ranks},
                       {"solve", 3.2 / *ranks}, {"coarse", 0.02 * *ranks},
                       {rank ? "MPI_Barrier()" : "output", serial});
    json_t *scale = JSON_FROM("prof scale --json --to 64 on1 on2 on4 on6");
    double sum = 0;
    for (size_t i = 0; i < length_at(scale, "routines"); i++)
        sum += number_at(scale, text_of("routines.%zu.extrapolated_seconds", i));
    ASSERT_NEAR(sum, 3.2 / 64 + 0.02 * 64 + serial, 0.01);
    ASSERT_NEAR(number_at(scale, text_of("points.%zu.seconds", length_at(scale, "points") - 1)),
                sum, 0.01);
}
END_TEST

START_TEST(advice_on_a_recurrence_asserts_nothing)
{
    save_file("inner.h", "\nfor (int i = 1; i < n; i++) p[i] -= a[i] * p[i - 1];\n");
    save_file("app.c", "void sweep(int n, double *a, double *p) {\nfor (int k = 0; k < 50000; k++) "
                       "{\n#include \"inner.h\"\n}\n}\n"
                       "int main(int argc, char **argv) { static double a[1000], p[1000]; "
                       "sweep(999 + argc, a, p); return p[5]; }\n");
    RUN("prof_cc.sh --prof-loops -O3 -march=native -fno-inline app.c -o app && ./app");
    ASSERT_CONTAINS(RUN("prof loops"), "loop at inner.h:2:");
    const char *page = RUN("prof summary");
    static const char *const unwanted[] = {"simd", "restrict", "-O3", "-march"};
    for (size_t i = 0; i < LENGTH(unwanted); i++)
        ASSERT_LACKS(page, unwanted[i]);
}
END_TEST

START_TEST(unoptimised_hot_code_is_a_finding)
{
    static const char *const builds[] = {"prof_cc.sh", "gcc -g"};
    save_file("app.c", "double solve(void) { volatile double x = 1; for (int i = 0; i < 5e7; i++) "
                       "x = x * 0.5 + 1; return x; }\n"
                       "int main(void) { return solve() < 0; }\n");
    RUN("%s app.c -o app && prof run -- ./app", builds[_i]);
    ASSERT_CONTAINS(RUN("prof summary"), "1. Unoptimised code in solve");
    RUN("%s -O2 app.c -o app && prof run -- ./app", builds[_i]);
    ASSERT_LACKS(RUN("prof summary"), "Unoptimised");
}
END_TEST

START_TEST(a_trace_without_probes_says_so)
{
    save_file("app.c", WORK_HEADER "int main(void) { WORK(0.1); }\n");
    RUN("cc -O2 -g app.c -o app && prof run --trace -- ./app");
    ASSERT_CONTAINS(shell("prof export -f perfetto -o trace.json").errors,
                    "samples are not traced");
}
END_TEST

START_TEST(sums_by_module_file_and_library)
{
    save_file("part.cpp", "#include <unistd.h>\nnamespace mesh { void split() { usleep(1000); } "
                          "void refine() { split(); split(); } }\n");
    save_file("app.cpp", "namespace mesh { void refine(); }\nint main() { mesh::refine(); }\n");
    RUN("prof_cxx.sh --prof-all -fPIC -shared part.cpp -o libpart.so && prof_cxx.sh --prof-all "
        "app.cpp -L. -lpart -Wl,-rpath,$PWD -o app && ./app");
    static const char *const groups[][2] = {
        {"module", "mesh"}, {"file", "part.cpp"}, {"library", "libpart.so"}};
    for (size_t i = 0; i < LENGTH(groups); i++) {
        json_t *row =
            json_at(JSON_FROM("pprof --json --by %s", groups[i][0]), "by.tables.groups.rows.0");
        ck_assert_str_eq(text_at(row, "name"), groups[i][1]);
        ck_assert_double_eq(number_at(row, "calls"), 3);
        ASSERT_NEAR(number_at(row, "inclusive"), number_at(row, "exclusive"), 1e-9);
    }
    ASSERT_CONTAINS(shell("pprof --by colour").errors, "routine, module, file or library");
}
END_TEST

START_TEST(a_dynamic_phase_is_one_row_and_long_names_keep_their_ends)
{
    save_file("app.c",
              "#include <prof.h>\n#include <stdio.h>\nint main(void) { char name[200];\n"
              "for (int i = 0; i < 30; i++) { sprintf(name, \"step[%d]\", i); "
              "prof_phase_start(name); prof_phase_stop(name); }\n"
              "sprintf(name, \"start%0150dend\", 0); prof_start(name); prof_stop(name); }\n");
    RUN("prof_cc.sh app.c -o app && ./app");
    const char *report = RUN("pprof");
    ASSERT_CONTAINS(report, "step[*]");
    ASSERT_LACKS(report, "step[7]");
    ASSERT_CONTAINS(report, text_of("start%031d...%045dend", 0, 0));
    ASSERT_CONTAINS(RUN("pprof -n 0"), text_of("start%0150dend", 0));
    ASSERT_CONTAINS(RUN("pprof --phases"), "step[7]");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(ranks_without_mpi_calls_get_no_verdict);
    ADD_TEST(barriers_in_a_tau_profile_are_waiting);
    ADD_TEST(time_leads_among_taus_clocks);
    add_test(bound_by_mpi_names_the_call_and_its_place, 1, test_mpi(CONFIGURED_MPI).absence);
    ADD_LOOP_TEST(a_thread_that_sleeps_does_not_compute, 2);
    ADD_TEST(threads_have_openmps_numbers);
    ADD_TEST(a_failed_run_shows_it_and_fails_the_gate);
    ADD_TEST(a_parent_that_stops_its_child_has_finished);
    ADD_TEST(the_gate_goes_by_calls_and_memory);
    ADD_TEST(a_loop_is_followed_when_its_line_moves);
    ADD_LOOP_TEST(the_extrapolated_total_is_the_sum_of_its_routines, 2);
    const char *unread = HAVE_ELFUTILS && HAVE_CLANG ? NULL : "needs elfutils and libclang";
    add_test(advice_on_a_recurrence_asserts_nothing, 1, unread);
    add_test(unoptimised_hot_code_is_a_finding, 2, unread);
    ADD_TEST_IF(HAVE_ZSTD, a_trace_without_probes_says_so, "traces need zstd");
    add_test(sums_by_module_file_and_library, 1,
             have_command(CONFIGURED_CXX) ? unread : "there is no C++ compiler");
    ADD_TEST(a_dynamic_phase_is_one_row_and_long_names_keep_their_ends);
}
