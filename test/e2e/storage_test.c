/* A profile is not lost, and two runs never mix. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/table.h"
#include "test/support/testing.h"

static void build(void)
{
    RUN("prof_cc.sh --prof-all -O1 -pthread -o app " SOURCE_DIR
        "/test/programs/stress/endings.c -lm");
}

static double work_calls(const char *run)
{
    struct table table = table_parse(RUN("prof export --format csv %s", run));
    return table_sum(&table, "name=work", "calls");
}

static void wait_for_snapshot(void)
{
    RUN("until ls prof-runs/*/*.prof; do sleep 0.05; done");
}

static pid_t start(const char *mode)
{
    pid_t child = fork();
    if (!child)
        _exit(execl("/bin/sh", "sh", "-c", text_of("exec ./app %s >/dev/null", mode), NULL));
    return child;
}

static void kill_outright(pid_t child)
{
    int status;
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

START_TEST(a_blocked_program_is_readable_before_and_after_sigkill)
{
    build();
    pid_t child = start("blocked");
    wait_for_snapshot();
    ASSERT_CONTAINS(RUN("pprof"), "still running");
    kill_outright(child);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=work", "calls"), 3);
    ck_assert_double_gt(table_sum(&table, "name=blocked;partial=1", "exclusive"), 0.5);
}
END_TEST

START_TEST(no_snapshots_means_no_second_thread)
{
    build();
    setenv("PROF_SNAPSHOT", "0", 1);
    pid_t child = start("blocked");
    RUN("sleep 0.3");
    ck_assert_str_eq(RUN("ls /proc/%d/task | wc -l", child), "1\n");
    kill_outright(child);
}
END_TEST

START_TEST(kills_at_random_moments_leave_no_unreadable_run)
{
    build();
    setenv("PROF_SNAPSHOT", "0.0005", 1);
    uint64_t seed = 6;
    for (int i = 0; i < 200; i++) {
        pid_t child = start("busy");
        usleep(2000 + (unsigned)next_random(&seed, 25000));
        kill_outright(child);
    }
    /* A run killed before its first snapshot holds no profile, and is not listed as one. */
    const char *read =
        RUN("for run in prof-runs/*; do ls $run/*.prof >/dev/null 2>&1 || continue; "
            "prof export --format csv $run 2>&1 | grep -c '^prof:'; done | sort | uniq -c");
    char *rest;
    ck_assert_int_gt(strtol(read, &rest, 10), 10);
    ck_assert_str_eq(rest, " 0\n");
    RUN("pprof");
}
END_TEST

START_TEST(a_missing_directory_is_made)
{
    build();
    ck_assert_str_eq(shell("PROF_DIR=a/b/c ./app").errors, "");
    ck_assert_double_eq(work_calls("a/b/c"), 3);
}
END_TEST

START_TEST(an_unwritable_directory_is_reported_at_the_start)
{
    build();
    struct outcome outcome =
        shell("touch file; TMPDIR=$PWD PROF_DIR=file/runs ./app own_handler 2>&1");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_ptr_eq(strstr(outcome.output, "prof: cannot write to "), outcome.output);
    ASSERT_CONTAINS(outcome.output, "the profile goes to ");
    ASSERT_CONTAINS(outcome.output, "\nhandled\n");
    ck_assert_double_eq(work_calls(text_of("prof-runs-%u", geteuid())), 4);
}
END_TEST

START_TEST(a_fallback_that_is_a_planted_link_is_not_followed)
{
    build();
    RUN("touch file; mkdir victim; ln -s victim prof-runs-%u", geteuid());
    ASSERT_CONTAINS(shell("TMPDIR=$PWD PROF_DIR=file/runs ./app").errors, "set PROF_DIR");
    ck_assert_str_eq(RUN("ls -A victim"), "");
}
END_TEST

START_TEST(a_failed_write_leaves_the_earlier_snapshot)
{
    build();
    const char *said = RUN("TMPDIR=$PWD PROF_SNAPSHOT=0.05 ./app full_disk 2>&1 | cat");
    ASSERT_CONTAINS(said, "cannot write the profile");
    ck_assert_double_eq(work_calls("prof-runs"), 3);
    ck_assert_str_eq(RUN("ls prof-runs/* | grep -vc ^binary-"), "1\n");
}
END_TEST

START_TEST(concurrent_runs_do_not_mix)
{
    build();
    RUN("for i in $(seq 20); do ./app & done; wait");
    ck_assert_str_eq(RUN("for run in prof-runs/*; do prof export --format csv $run | grep -c "
                         "',work,.*,TIME,3,'; "
                         "done | grep -c '^1$'"),
                     "20\n");
    RUN("./app failed_exec");
    ck_assert_double_eq(work_calls(""), 4);
}
END_TEST

START_TEST(no_warning_lands_in_a_file_that_took_the_place_of_stderr)
{
    build();
    RUN("PROF_SNAPSHOT=0 TMPDIR=$PWD ./app displaced 2>&-");
    ck_assert_str_eq(RUN("cat results"), "");
    ck_assert_str_eq(RUN("ls prof-runs-*/* | wc -l"), "1\n");
}
END_TEST

START_TEST(bad_settings_get_one_line_each)
{
    build();
    struct outcome outcome =
        shell("PROF_THROTTLE=maybe PROF_SNAPSHOT=-1 PROF_METRIC=TIME PROF_TRACE=OFF ./app");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(
        outcome.errors,
        "prof: PROF_THROTTLE=maybe is not 0 or 1; using 1\n"
        "prof: PROF_SNAPSHOT=-1 is not a number from 0 to 1000000000; using 60\n"
        "prof: PROF_METRIC is not a setting and is ignored; did you mean PROF_METRICS?\n");
    ck_assert_double_eq(work_calls(""), 3);
}
END_TEST

START_TEST(the_record_has_the_command_but_not_the_environment)
{
    build();
    RUN("SECRET=hunter2 PROF_THROTTLE=0 ./app 'two words'");
    const char *facts = RUN("pprof --metadata");
    ASSERT_CONTAINS(facts, "./app 'two words'");
    ASSERT_CONTAINS(facts, " -O1");
    ASSERT_CONTAINS(facts, "PROF_THROTTLE     0");
    ASSERT_CONTAINS(facts, RUN("uname -n"));
    ck_assert_int_eq(shell("grep -rq hunter2 prof-runs").status, 1);
}
END_TEST

static const char *const confinements[] = {
    "umask(0777) * 0",
    "setgid(54321) || setuid(54321)",
    "setresuid(54321, 54321, 54321)",
    "mkdir(\"jail\", 0777) || chroot(\"jail\") || chdir(\"/\")",
};

START_TEST(a_program_that_confines_itself_keeps_its_profile)
{
    save_file("app.c", text_of("#define _GNU_SOURCE\n#include <sys/stat.h>\n#include <unistd.h>\n"
                               "int work(void) { return 0; }\n"
                               "int main(int argc, char **argv) { int failed = (%s) || work();\n"
                               "if (argc > 1) pause(); return failed; }\n",
                               confinements[_i]));
    ck_assert_str_eq(RUN("prof_cc.sh --prof-all app.c -o app && ./app 2>&1"), "");
    ck_assert_double_eq(work_calls(""), 1);
    ASSERT_CONTAINS(RUN("prof runs"), " finished");
    ck_assert_str_eq(RUN("find prof-runs ! -perm -600 -o -type d ! -perm -700"), "");

    RUN("rm -rf prof-runs jail; PROF_SNAPSHOT=0.05 ./app waits & timeout 30 sh -c 'until prof "
        "export "
        "--format csv | grep -q ,work,; do sleep 0.05; done'; found=$?; kill -9 $!; exit $found");
}
END_TEST

void add_tests(void)
{
    add_test(a_program_that_confines_itself_keeps_its_profile, geteuid() ? 1 : LENGTH(confinements),
             NULL);
    const TTest *tests[] = {a_blocked_program_is_readable_before_and_after_sigkill,
                            no_snapshots_means_no_second_thread,
                            kills_at_random_moments_leave_no_unreadable_run,
                            a_missing_directory_is_made,
                            an_unwritable_directory_is_reported_at_the_start,
                            a_fallback_that_is_a_planted_link_is_not_followed,
                            a_failed_write_leaves_the_earlier_snapshot,
                            concurrent_runs_do_not_mix,
                            no_warning_lands_in_a_file_that_took_the_place_of_stderr,
                            bad_settings_get_one_line_each,
                            the_record_has_the_command_but_not_the_environment};
    for (size_t i = 0; i < LENGTH(tests); i++)
        ADD_TEST_IF(HAVE_CLANG, tests[i], "needs libclang");
}
