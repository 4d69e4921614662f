/* How a job's profile is gathered, and what is left of it when the job ends badly. */
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

static const char *build_job(int which)
{
    struct test_mpi mpi = test_mpi(which);
    RUN("%s prof_cc.sh --prof-all -pthread -w " MPI_PROGRAMS "/job.c -o app", mpi.choice);
    return mpi.launcher;
}

static void check_one_file(void)
{
    ck_assert_str_eq(RUN("find prof-runs -type f ! -name 'binary-*' | wc -l"), "1\n");
}

/* What every rank does before anything can go wrong. */
static struct table check_ranks(int ranks)
{
    struct outcome export = shell("prof export --format csv");
    ck_assert_str_eq(export.errors, "");
    struct table table = table_parse(export.output);
    for (int rank = 0; rank < ranks; rank++) {
        ck_assert_double_eq(table_sum(&table, text_of("rank=%d;name=MPI_Sendrecv", rank), "calls"),
                            1);
        ck_assert_double_ge(table_sum(&table, text_of("rank=%d;name=work", rank), "calls"),
                            rank + 1);
    }
    ck_assert_double_eq(table_sum(&table, "name=only_on_the_last_rank", "calls"), 1);
    return table;
}

static void check_whole_job(int ranks)
{
    struct table table = check_ranks(ranks);
    ck_assert_double_eq(table_sum(&table, "name=after_finalize", "calls"), ranks);
    ASSERT_LACKS(RUN("pprof"), "Partial");
}

START_TEST(thirty_two_ranks_give_one_file)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    ck_assert_str_eq(RUN("%s -n 32 ./app", launcher), "31 of 32\n");
    check_one_file();
    check_whole_job(32);
    ck_assert_str_eq(RUN("cat prof-runs/*/* | grep -ao 'MPI_Sendrecv\\|only_on_the_last' | wc -l"),
                     "2\n");
    ASSERT_CONTAINS(RUN("pprof --matrix"), "of 128 bytes in all, between 32 pairs");
}

START_TEST(much_work_after_finalize_stays_in_the_file)
{
    RUN("%s -n 3 ./app grow", build_job(CONFIGURED_MPI));
    check_one_file();
    check_whole_job(3);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "rank=0;name=work", "calls"), 2 + 1024);
}

/* Records and names that take many pieces of the stream, and names that only one rank has. */
START_TEST(large_records_are_gathered)
{
    RUN("prof_cc.sh " MPI_PROGRAMS "/many_names.c -o app");
    RUN("%s -n 5 ./app", test_mpi(CONFIGURED_MPI).launcher);
    check_one_file();
    ck_assert_str_eq(RUN("prof export --format csv 2>&1 | grep -c ',timer,\\|^prof'"), "300000\n");
    ck_assert_str_eq(RUN("prof export --format csv | grep -c '^3,.* name 59999 of rank 3,'"),
                     "1\n");
}

START_TEST(snapshots_give_way_to_the_jobs_file)
{
    RUN("PROF_SNAPSHOT=0.01 %s -n 3 ./app uneven", build_job(CONFIGURED_MPI));
    check_one_file();
    check_whole_job(3);
}

START_TEST(snapshots_share_a_file_and_survive_a_kill)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    struct outcome job = shell("BEFORE_KILL='until [ $(prof export --format csv 2>&1 | grep -c "
                               "\"MPI_Finalize\\|only_on\") = 3 ]; do sleep 0.05; done' "
                               "PROF_SNAPSHOT=0.02 timeout 60 %s -n 3 ./app kill",
                               launcher);
    ck_assert_int_ne(job.status, 0);
    ck_assert_str_eq(RUN("find prof-runs -name '*.prof' | wc -l"), "1\n");
    check_ranks(3);
    ASSERT_CONTAINS(RUN("pprof"), "Partial");
}

/* Each rank goes on once the run has a snapshot of all three. */
static int start_late(const char *then)
{
    return shell("BEFORE_INIT='until [ $(prof export --format csv 2>&1 | grep -c ,main,) = 3 ]; "
                 "do sleep 0.05; done; %s' PROF_SNAPSHOT=0.05 timeout 60 %s -n 3 ./app late",
                 then, build_job(CONFIGURED_MPI))
        .status;
}

START_TEST(snapshots_before_mpi_share_a_file_and_survive_a_kill)
{
    ck_assert_int_ne(start_late("kill -KILL $PPID"), 0);
    ck_assert_str_eq(RUN("find prof-runs -name '*.prof' | wc -l"), "1\n");
    struct table table = table_export("csv");
    for (int rank = 0; rank < 3; rank++)
        ck_assert_double_eq(table_sum(&table, text_of("rank=%d;name=main", rank), "calls"), 1);
}

START_TEST(snapshots_before_mpi_give_way_to_the_jobs_file)
{
    ck_assert_int_eq(start_late("touch $PPID.seen; until [ $(ls *.seen | wc -l) = 3 ]; do "
                                "sleep 0.05; done"),
                     0);
    check_one_file();
    check_whole_job(3);
}

static const struct {
    const char *how, *report;
} endings[] = {
    {"abort", "rank 2: called MPI_Abort with code 7"},
    {"exit", "rank 2 exited without calling MPI_Finalize"},
    {"crash", "rank 2: ended by SIGSEGV"},
    {"error", "an error in MPI_Send made rank 2 abort the job"},
};

static void check_ending(int which, int ending)
{
    struct outcome job = shell("%s -n 3 ./app %s", build_job(which), endings[ending].how);
    ck_assert_int_ne(job.status, 0);
    ck_assert(ending != 0 || job.status == 7);
    check_one_file();
    check_ranks(3);
    ASSERT_CONTAINS(RUN("pprof"), endings[ending].report);
}

START_TEST(one_ranks_bad_end_saves_all)
{
    check_ending(CONFIGURED_MPI, _i);
}

START_TEST(one_ranks_bad_end_saves_all_under_open_mpi)
{
    check_ending(OPEN_MPI, _i);
}

START_TEST(ranks_join_the_first_ranks_run)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    RUN("touch file && %s -n 1 ./app : -n 1 env PROF_DIR=elsewhere ./app : -n 1 env "
        "PROF_DIR=file/runs TMPDIR=$PWD ./app",
        launcher);
    check_one_file();
    check_whole_job(3);
}

/* A size limit on rank 0 is a full disk to it. */
START_TEST(a_rank_that_cannot_write_hangs_nobody)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    struct outcome job = shell("TMPDIR=$PWD timeout 60 %s -n 3 ./app full", launcher);
    ck_assert_int_eq(job.status, 0);
    ck_assert_str_eq(job.output, "2 of 3\n");
    ASSERT_CONTAINS(job.errors, "each rank saves its own profile");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "rank=[12];name=after_finalize", "calls"), 2);
}

START_TEST(ranks_keep_their_directory_if_the_first_has_none)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    RUN("touch file && %s -n 1 env PROF_DIR=file/runs TMPDIR=$PWD/file ./app : -n 2 ./app",
        launcher);
    check_one_file();
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "rank=[12];name=after_finalize", "calls"), 2);
}

/* Rank $1 is plain. */
static void write_chooser(struct test_mpi mpi)
{
    RUN("%s -pthread -w " MPI_PROGRAMS "/job.c -o plain", mpi.cc);
    RUN("echo '[ ${PMI_RANK-$PMIX_RANK} = $1 ] && exec ./plain $2; exec ./app $2' >choose");
}

static void check_mixed_job(const char *command, const char *measured, int nodes)
{
    struct outcome job = shell("rm -rf prof-runs; timeout 60 %s", command);
    ck_assert_str_eq(job.errors, "");
    ck_assert_str_eq(job.output, "2 of 3\n");
    ck_assert_str_eq(RUN("find prof-runs -type f ! -name 'binary-*' | wc -l"),
                     text_of("%d\n", nodes));
    ck_assert_str_eq(RUN("ls -A prof-runs | wc -l"), "1\n");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=after_finalize", "calls"), 2);
    ck_assert_double_eq(table_sum(&table, text_of("rank=%s;name=MPI_Sendrecv", measured), "calls"),
                        2);
}

START_TEST(a_plain_program_in_the_job_hangs_nobody)
{
    struct test_mpi mpi = test_mpi(_i);
    build_job(_i);
    write_chooser(mpi);
    check_mixed_job(text_of("%s -n 1 ./app : -n 1 ./plain : -n 1 ./app", mpi.launcher), "[02]", 1);
    check_mixed_job(text_of("%s -n 3 sh choose 0", mpi.launcher), "[12]", 1);
    ASSERT_CONTAINS(RUN("pprof"), "some are not measured");
}

START_TEST(a_bad_end_saves_the_measured_ranks_of_a_mixed_job)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    write_chooser(test_mpi(CONFIGURED_MPI));
    ck_assert_int_eq(shell("timeout 60 %s -n 3 sh choose 0 abort", launcher).status, 7);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "rank=[12];name=MPI_Sendrecv", "calls"), 2);
}

/* MPICH's launcher can start its hosts' proxies here. */
#define TWO_HOSTS CONFIGURED_MPIEXEC " -launcher fork -hosts one,two"

START_TEST(a_plain_program_on_several_hosts_hangs_nobody)
{
    build_job(CONFIGURED_MPI);
    write_chooser(test_mpi(CONFIGURED_MPI));
    check_mixed_job(text_of(TWO_HOSTS " -n 3 sh choose %d", 2 * _i), _i ? "[01]" : "[12]", 2);
}

START_TEST(several_hosts_give_one_file)
{
    build_job(CONFIGURED_MPI);
    RUN(TWO_HOSTS " -n 4 ./app");
    check_one_file();
    check_whole_job(4);
    ck_assert_str_eq(RUN("ls -A prof-runs | wc -l"), "1\n");

    RUN("rm -r prof-runs; " TWO_HOSTS " -n 1 ./app : -n 3 env PROF_DIR=unshared ./app");
    check_one_file();
    check_whole_job(4);
    ck_assert_str_eq(RUN("ls -A unshared"), "");
}

/* MPICH's launcher leaves the other host waiting when a rank merely exits. */
START_TEST(a_bad_end_saves_the_other_host)
{
    static const char *const ways[] = {"abort", "crash", "error"};
    build_job(CONFIGURED_MPI);
    ck_assert_int_ne(
        shell("PROF_SNAPSHOT=0 timeout 60 " TWO_HOSTS " -n 4 ./app %s", ways[_i]).status, 0);
    check_ranks(4);
    ck_assert_str_eq(RUN("find prof-runs -type f ! -name 'binary-*' | wc -l"), "2\n");
}

/* Stands between MPICH's launcher and each rank, so that nothing names the job, and each rank seems
   to have a node to itself. */
#define UNKNOWN_LAUNCHER "timeout 60 " CONFIGURED_MPIEXEC " -n 3 sh hide "

static void write_unknown_launcher(void)
{
    save_file("hide", "exec env -u PMI_RANK -u MPI_LOCALNRANKS sh -c "
                      "'PMI_RANK=$0 \"$@\"; exit' $PMI_RANK \"$@\"\n");
}

START_TEST(an_unknown_launcher_gives_one_run)
{
    static const char *const commands[] = {"./app", "prof run ./app"};
    build_job(CONFIGURED_MPI);
    write_unknown_launcher();
    struct outcome job = shell(UNKNOWN_LAUNCHER "%s", commands[_i]);
    ck_assert_str_eq(job.output, "2 of 3\n");
    ASSERT_LACKS(job.errors, "nothing was recorded");
    check_one_file();
    check_whole_job(3);
    ck_assert_str_eq(RUN("ls -A prof-runs | wc -l"), "1\n");
}

START_TEST(unnamed_jobs_at_one_time_do_not_mix)
{
    build_job(CONFIGURED_MPI);
    write_unknown_launcher();
    RUN("for job in 1 2; do " UNKNOWN_LAUNCHER "./app & done; wait");
    for (int run = 1; run <= 2; run++)
        ASSERT_LACKS(RUN("pprof --run %d", run), "Missing");
    struct table runs = table_parse(RUN("prof runs --csv"));
    ck_assert_uint_eq(table_count(&runs, "number=*"), 2);
    ck_assert_uint_eq(table_count(&runs, "ranks=3;processes=3;state=finished"), 2);
}

START_TEST(a_plain_rank_under_an_unknown_launcher_hangs_nobody)
{
    build_job(CONFIGURED_MPI);
    write_chooser(test_mpi(CONFIGURED_MPI));
    write_unknown_launcher();
    ck_assert_str_eq(RUN(UNKNOWN_LAUNCHER "sh choose 1"), "2 of 3\n");
    ck_assert_str_eq(RUN("for run in prof-runs/*; do prof export --format csv $run; done | "
                         "grep -c after_finalize"),
                     "2\n");
}

/* A fork before MPI_Init, a program that a rank starts, and ranks that never start MPI. */
START_TEST(all_processes_of_a_launch_share_its_run)
{
    static const struct {
        const char *how;
        double calls;
    } jobs[] = {{"fork", 3}, {"helper", 1}, {"serial", 3}};
    RUN("%s -n 3 ./app %s", build_job(CONFIGURED_MPI), jobs[_i].how);
    ck_assert_str_eq(RUN("ls prof-runs | wc -l"), "1\n");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=without_mpi", "calls"), jobs[_i].calls);
    ASSERT_LACKS(RUN("pprof"), "Missing");
}

/* Rank 0 sends from a callback of MPI_Finalize what the last rank awaits before its own. */
START_TEST(clean_up_in_finalize_precedes_the_gathering)
{
    RUN("timeout 60 %s -n 3 ./app callback", build_job(_i));
    check_one_file();
    check_whole_job(3);
    ASSERT_CONTAINS(RUN("pprof --matrix"), "of 16 bytes in all");
}

/* With sessions alone, and with a world that a session outlives. */
START_TEST(sessions_give_one_profile)
{
    RUN("prof_cc.sh %s " MPI_PROGRAMS "/sessions.c -o app", _i ? "-DWITH_WORLD" : "");
    RUN("timeout 60 %s -n 3 ./app", test_mpi(CONFIGURED_MPI).launcher);
    check_one_file();
    ASSERT_CONTAINS(RUN("pprof --matrix"), "of 120 bytes in all, between 3 pairs");
    ASSERT_LACKS(RUN("pprof"), "Partial");
}

static const char *lacks_sessions(void)
{
    // NOLINTNEXTLINE(cert-env33-c)
    return !HAVE_MPI || system("echo '#include <mpi.h>' | " CONFIGURED_MPICC
                               " -E -x c - | grep -q MPI_Session_init")
               ? "the configured MPI has no sessions"
               : NULL;
}

START_TEST(jobs_of_one_command_do_not_mix)
{
    const char *launcher = build_job(CONFIGURED_MPI);
    struct outcome outcome =
        shell("prof run --trace sh -c '%s -n 2 ./app; %s -n 1 ./app : -n 1 ./app; %s -n 3 ./app'",
              launcher, launcher, launcher);
    ASSERT_CONTAINS(outcome.errors, "each of the 3 MPI jobs");
    struct table runs = table_parse(RUN("prof runs --csv"));
    ck_assert_uint_eq(table_count(&runs, "number=[12];ranks=2;processes=2;state=finished"), 2);
    ck_assert_uint_eq(table_count(&runs, "number=3;ranks=3;processes=3;state=finished"), 1);
    check_whole_job(3);
    ck_assert_str_eq(RUN("find prof-runs -name '.job*'"), "");
    ck_assert_str_eq(RUN("find prof-runs -name '*.prof' | wc -l"), "3\n");
    RUN("for run in 1 2 3; do prof export --format perfetto -o trace.json $run || exit; done");
}

void add_tests(void)
{
    const char *no_mpi = test_mpi(CONFIGURED_MPI).absence;
    add_test(thirty_two_ranks_give_one_file, 1, no_mpi);
    add_test(much_work_after_finalize_stays_in_the_file, 1, no_mpi);
    add_test(large_records_are_gathered, 1, no_mpi);
    add_test(snapshots_give_way_to_the_jobs_file, 1, no_mpi);
    add_test(snapshots_share_a_file_and_survive_a_kill, 1, no_mpi);
    add_test(snapshots_before_mpi_share_a_file_and_survive_a_kill, 1, no_mpi);
    add_test(snapshots_before_mpi_give_way_to_the_jobs_file, 1, no_mpi);
    add_test(one_ranks_bad_end_saves_all, LENGTH(endings), no_mpi);
    add_test(one_ranks_bad_end_saves_all_under_open_mpi, LENGTH(endings),
             test_mpi(OPEN_MPI).absence);
    add_test(ranks_join_the_first_ranks_run, 1, no_mpi);
    add_test(a_rank_that_cannot_write_hangs_nobody, 1, no_mpi);
    add_test(ranks_keep_their_directory_if_the_first_has_none, 1, no_mpi);
    int mpis = test_mpi(OPEN_MPI).absence ? 1 : 2;
    add_test(a_plain_program_in_the_job_hangs_nobody, mpis, no_mpi);
    add_test(a_bad_end_saves_the_measured_ranks_of_a_mixed_job, 1, no_mpi);
    add_test(a_plain_program_on_several_hosts_hangs_nobody, 2, lacks_mpich());
    add_test(several_hosts_give_one_file, 1, lacks_mpich());
    add_test(a_bad_end_saves_the_other_host, 3, lacks_mpich());
    add_test(an_unknown_launcher_gives_one_run, 2, lacks_mpich());
    add_test(unnamed_jobs_at_one_time_do_not_mix, 1, lacks_mpich());
    add_test(a_plain_rank_under_an_unknown_launcher_hangs_nobody, 1, lacks_mpich());
    add_test(all_processes_of_a_launch_share_its_run, 3, no_mpi);
    add_test(clean_up_in_finalize_precedes_the_gathering, mpis, no_mpi);
    add_test(sessions_give_one_profile, 2, lacks_sessions());
    add_test(jobs_of_one_command_do_not_mix, 1, no_mpi);
}
