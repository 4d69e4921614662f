/* prof run, prof runs, prof make and presets. */
#include <stdlib.h>

#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/sampling"

static void build_app(void)
{
    save_file("app.c", "#include <stdio.h>\n#include <stdlib.h>\n"
                       "int main(int argc, char **argv) {\n"
                       "  for (int c; (c = getchar()) != EOF;) putchar(c);\n"
                       "  return argc > 1 ? atoi(argv[1]) : 0;\n}\n");
    RUN("gcc app.c -o app");
}

static struct table listed_runs(void)
{
    return table_parse(RUN("prof runs --csv"));
}

START_TEST(streams_and_status_pass_through)
{
    build_app();
    struct outcome outcome = shell("echo in | prof run --label first ./app 7 --help");
    ck_assert_int_eq(outcome.status, 7);
    ck_assert_str_eq(outcome.output, "in\n");
    ASSERT_CONTAINS(shell("prof run --ranks 1-x ./app").errors, "--ranks takes a list");
    ASSERT_CONTAINS(outcome.errors, "prof: the run is prof-runs/");
    ck_assert_str_eq(shell("prof run -q -- ./app").errors, "");
    ck_assert_int_eq(shell("prof run -- sh -c 'kill -USR1 $$'").status, 138);
    ck_assert_int_eq(shell("prof run ./app.c").status, 126);
    outcome = shell("prof run app");
    ck_assert_int_eq(outcome.status, 127);
    ASSERT_CONTAINS(outcome.errors, "write ./app");
}
END_TEST

START_TEST(signal_arrives_once)
{
    RUN("gcc -o app " PROGRAMS "/counts_signals.c");
    ck_assert_str_eq(RUN("setsid prof run -q ./app & until [ -s ready ]; do sleep 0.02; done; "
                         "kill -40 %s$!; wait $!",
                         _i ? "-" : ""),
                     "1\n");
}
END_TEST

START_TEST(killing_the_launcher_kills_the_command)
{
    RUN("gcc -o app " PROGRAMS "/counts_signals.c");
    struct outcome outcome = shell("(prof run -q ./app & until [ -s ready ]; do sleep 0.02; done; "
                                   "kill -9 $!) | cat");
    ck_assert_str_eq(outcome.output, "");
}
END_TEST

START_TEST(scripts_leave_only_the_program)
{
    build_app();
    RUN("cp app flux; prof run -q -- sh -c 'mkdir d; cd d; date; env nice ../flux; ../app'");
    struct table runs = listed_runs();
    ck_assert_uint_eq(table_count(&runs, "command=../flux;processes=2;state=finished"), 1);
    ASSERT_CONTAINS(shell("prof run sh -c 'date -u'").errors, "nothing was recorded");
    RUN("prof run -q date && prof run -q --all-processes sh -c : && prof run -q prof run ./app");
    runs = listed_runs();
    ck_assert_str_eq(table_cell(&runs, 2, "command"), "date");
    ck_assert_str_eq(table_cell(&runs, 3, "command"), "sh -c :");
    ck_assert_uint_eq(table_count(&runs, "number=[4-9];command=./app"), 1);
}
END_TEST

START_TEST(every_measurement_works_at_once)
{
    RUN("gcc -O2 -o app " PROGRAMS "/awkward.c -pthread -ldl");
    RUN("prof run -q --trace --track-io --track-leaks sh -c 'mkdir d; ./app takes_locks; :'");
    struct table runs = listed_runs();
    ck_assert_uint_eq(
        table_count(&runs,
                    "processes=1;threads=4;measured=TIME sampling track-leaks track-io trace"),
        1);
    ASSERT_CONTAINS(RUN("prof export --format events-csv"), "Heap");
}
END_TEST

START_TEST(sanitized_program_still_runs)
{
    build_app();
    RUN("gcc -fsanitize=address app.c -o app");
    ck_assert_int_eq(shell("prof run -q ./app 5").status, shell("./app 5").status);
}
END_TEST

START_TEST(either_side_of_mpiexec_gives_one_run)
{
    struct test_mpi mpi = test_mpi(_i);
    RUN("%s -w -O2 -o job " MPI_PROGRAMS "/job.c", mpi.cc);
    const char *commands[] = {text_of("%s -n 2 prof run ./job uneven", mpi.launcher),
                              text_of("prof run %s -n 2 ./job uneven", mpi.launcher)};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        ck_assert_str_eq(RUN("%s 2>&1 | grep -c 'the run is'", commands[i]), "1\n");
        struct table runs = listed_runs(), table = table_export("csv");
        ck_assert_uint_eq(table_count(&runs, "ranks=2;processes=2;state=finished"), i + 1);
        ck_assert_uint_eq(table_count(&runs, "number=*"), i + 1);
        ck_assert_double_eq(table_sum(&table, "name=MPI_Allreduce", "calls"), 8);
    }
    ck_assert_str_eq(RUN("ls -A prof-runs | wc -l"), "2\n");
}
END_TEST

START_TEST(one_rank_under_prof_run_gets_a_verdict)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    RUN("%s -w -O2 -o job " MPI_PROGRAMS "/job.c", mpi.cc);
    ck_assert_str_eq(
        RUN("%s -n 2 ./job : -n 1 prof run ./job 2>&1 | grep -c 'the run is'", mpi.launcher),
        "1\n");
    ck_assert_str_eq(RUN("ls -A prof-runs | wc -l"), "1\n");
}
END_TEST

START_TEST(ranks_of_a_script_meet_for_each_run)
{
    build_app();
    RUN("%s -n 3 sh -c 'for n in 1 2 3; do prof run -q --label $n ./app </dev/null; done'",
        test_mpi(CONFIGURED_MPI).launcher);
    struct table runs = listed_runs();
    ck_assert_uint_eq(table_count(&runs, "number=*"), 3);
    ck_assert_uint_eq(table_count(&runs, "processes=3;state=finished"), 3);
}
END_TEST

START_TEST(steps_of_a_batch_job_do_not_mix)
{
    build_app();
    RUN("for rank in 0 1; do for step in 0 1; do SLURM_JOB_ID=5 SLURM_STEP_ID=$step "
        "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$rank prof run -q ./app; done; done");
    struct table runs = listed_runs();
    ck_assert_uint_eq(table_count(&runs, "number=*"), 2);
    ck_assert_uint_eq(table_count(&runs, "ranks=2;processes=2"), 2);
}
END_TEST

/* What each launcher gives two ranks on different hosts, where the two differ. */
static const char *const environments[][2] = {
    {"OMPI_COMM_WORLD_RANK=0 $open_mpi",
     "OMPI_COMM_WORLD_RANK=1 $open_mpi PMI_RANK=0 PMI_SIZE=1 SLURM_PROCID=0 SLURM_STEP_ID=0"},
    {"PMI_RANK=0 PMI_SIZE=2 I_MPI_HYDRA_UUID=7", "PMI_RANK=1 PMI_SIZE=2 I_MPI_HYDRA_UUID=7"},
    {"PALS_RANKID=0 PALS_APID=7", "PALS_RANKID=1 PALS_APID=7"},
    {"SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_SRUN_COMM_PORT=1",
     "SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_SRUN_COMM_PORT=2"},
};

/* The second job has the first one's name, as happens when a port or a number comes round again. */
START_TEST(each_launchers_job_gives_one_run)
{
    build_app();
    for (int job = 0; job < 2; job++)
        RUN("open_mpi='OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=7'; "
            "env %s prof run -q ./app; env %s prof run -q ./app; :",
            environments[_i][0], environments[_i][1]);
    struct table runs = listed_runs();
    ck_assert_uint_eq(table_count(&runs, "number=*"), 2);
    ck_assert_uint_eq(table_count(&runs, "ranks=2;processes=2;state=finished"), 2);
}
END_TEST

START_TEST(commands_in_a_shell_under_srun_are_no_ranks)
{
    build_app();
    save_file("typed", "./probed </dev/null\n./probed </dev/null\nexit\n");
    RUN("prof_cc.sh app.c -o probed; export SLURM_STEP_ID=0 SLURM_PROCID=0; "
        "SLURM_STEP_NUM_TASKS=1 sh typed; "
        "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 script -qc 'sh -m typed' /dev/null");
    struct table runs = listed_runs();
    ck_assert_uint_eq(table_count(&runs, "processes=1;state=finished"), 4);
}
END_TEST

START_TEST(flags_override_presets_and_hooks_run)
{
    build_app();
    save_file("prof.conf",
              "[Quick]\r\nlabel = preset\r\nmetrics = TIME:CPU_TIME\r\nsampling = no\r\n"
              "before = echo began\r\nafter = test -d \"$1\" && echo $2 >after\r\n"
              "[broken]\r\nbefore = false\r\n");
    struct outcome outcome = shell("PROF_METRICS=TIME prof run -qp quick --label flag ./app 4");
    ck_assert_int_eq(outcome.status, 4);
    ck_assert_str_eq(outcome.output, "");
    ck_assert_str_eq(outcome.errors, "began\n");
    ck_assert_str_eq(RUN("cat after"), "4\n");
    ASSERT_CONTAINS(shell("prof run -p broken ./app").errors, "was not started");
    ASSERT_CONTAINS(shell("prof run -p slow ./app").errors, "it has [Quick] [broken]");
    ASSERT_CONTAINS(shell("prof run --snapshot soon ./app").errors, "--snapshot takes");
    ASSERT_CONTAINS(shell("prof run -q").errors, "needs a command");
    struct table runs = listed_runs();
    ck_assert_uint_eq(table_count(&runs, "number=*"), 1);
    ck_assert_uint_eq(table_count(&runs, "label=flag;measured=TIME CPU_TIME"), 1);
}
END_TEST

START_TEST(readers_take_labels_and_numbers)
{
    build_app();
    RUN("for run in 'app 0' 'base 00' 'base 000' '=1+1 0000'; do set -- $run; "
        "prof run -q --label $1 ./app $2; done");
    ASSERT_CONTAINS(RUN("pprof app"), "./app 0\n");
    ASSERT_CONTAINS(RUN("pprof base"), "./app 000\n");
    ASSERT_CONTAINS(RUN("pprof --run 2"), "./app 00\n");
    ASSERT_CONTAINS(RUN("pprof $(ls prof-runs | head -1)"), "./app 0\n");
    RUN("prof export --format tau -o tau && mkdir empty");
    ASSERT_CONTAINS(RUN("cd tau && pprof -l"), ".TAU application");
    ASSERT_CONTAINS(RUN("cd empty && PROFILEDIR=../tau pprof -l"), ".TAU application");
    ASSERT_CONTAINS(shell("prof summary 5").errors, "label or number");
    ASSERT_CONTAINS(RUN("prof runs --csv"), "'=1+1");
    ASSERT_CONTAINS(RUN("prof runs --json"), "\"label\": \"base\"");
    ck_assert_str_eq(RUN("prof runs -n 1 | wc -l"), "2\n");
}
END_TEST

START_TEST(long_listing_is_remembered_and_kept_true)
{
    build_app();
    RUN("prof run -q --run 0 ./app && cd prof-runs && for n in $(seq 120); do cp -r 0 $n; done");
    ck_assert_str_eq(RUN("prof runs | grep -c finished; test -s prof-runs/.listing"), "121\n");
    RUN("truncate -s 40 prof-runs/7/*.prof; rm -r prof-runs/8");
    ck_assert_str_eq(RUN("prof runs | grep -c finished"), "119\n");
    ck_assert_str_eq(RUN("echo '[1,' >prof-runs/.listing; prof runs | grep -c unreadable"), "1\n");
}
END_TEST

START_TEST(make_keeps_the_makefiles_compiler)
{
    static const char *const commands[] = {"prof make",
                                           "prof make CC=\"$(command -v gcc) -DANSWER=0\"",
                                           "prof gcc -DANSWER=0 main.c -o app"};
    save_file("main.c", "int main(void) { return ANSWER; }\n");
    save_file("Makefile", "CC = gcc -DANSWER=0\napp: main.c\n\t$(CC) main.c -o app\n");
    ck_assert_str_eq(shell("export TMPDIR=$PWD; %s && ./app", commands[_i]).errors, "");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=main;kind=routine", "calls"), 1);
    ASSERT_CONTAINS(shell("TMPDIR=$PWD prof make").errors, "nothing was compiled");
    ck_assert_int_eq(shell("TMPDIR=$PWD prof make absent").status, 2);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(streams_and_status_pass_through);
    ADD_LOOP_TEST(signal_arrives_once, 2);
    ADD_TEST(killing_the_launcher_kills_the_command);
    ADD_TEST(scripts_leave_only_the_program);
    ADD_TEST(every_measurement_works_at_once);
    ADD_TEST_IF(*shell("gcc -print-file-name=libasan.so").output == '/',
                sanitized_program_still_runs, "needs AddressSanitizer");
    add_test(either_side_of_mpiexec_gives_one_run, test_mpi(OPEN_MPI).absence ? 1 : 2,
             test_mpi(CONFIGURED_MPI).absence);
    add_test(one_rank_under_prof_run_gets_a_verdict, 1, test_mpi(CONFIGURED_MPI).absence);
    add_test(ranks_of_a_script_meet_for_each_run, 1, test_mpi(CONFIGURED_MPI).absence);
    ADD_TEST(steps_of_a_batch_job_do_not_mix);
    ADD_LOOP_TEST(each_launchers_job_gives_one_run, LENGTH(environments));
    ADD_TEST_IF(have_command("script"), commands_in_a_shell_under_srun_are_no_ranks, "no script");
    ADD_TEST(flags_override_presets_and_hooks_run);
    ADD_TEST(readers_take_labels_and_numbers);
    ADD_TEST(long_listing_is_remembered_and_kept_true);
    add_test(make_keeps_the_makefiles_compiler, 3, HAVE_CLANG ? NULL : "needs libclang");
}
