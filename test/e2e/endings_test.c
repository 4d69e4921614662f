/* However a program ends, it ends as the plain build does, and its profile is there. */
#include <string.h>
#include <unistd.h>

#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/stress"

static const struct {
    const char *mode;
    int work_calls;
    const char *report; /* a part of what pprof says */
} endings[] = {
    {"segfault", 3, "SIGSEGV (segmentation fault) stopped the program, thread 0: bad address 0x0."},
    {"segfault", 3, "*nowhere = 42; /* the bad store */"},
    {"divide", 3, "SIGFPE"},
    {"bus", 3, "SIGBUS"},
    {"abort", 3, "SIGABRT"},
    {"term", 3, "Partial: the program: ended by SIGTERM"},
    {"interrupt", 3, "SIGINT"},
    {"cpu_limit", 3, "SIGXCPU"},
    {"broken_pipe", 3, "SIGPIPE"},
    {"suspended", 3, "SIGTERM"},
    {"overflow", 3, "thread 0: stack overflow"},
    {"thread_overflow", 3, "thread 1: stack overflow"},
    {"handled_overflow", 3, "stack overflow"},
    {"own_handler", 4, " handle\n"},
    {"ignored", 3, " ignored\n"},
    {"raised_again", 4, "bad address 0x0"},
    {"exit_in_handler", 4, " handle_and_exit\n"},
    {"handled_abort", 4, "SIGABRT"},
    {"once_only", 4, "SIGTERM"},
    {"recovered", 4, " handle_and_recover\n"},
    {"sees_defaults", 3, " sees_defaults\n"},
    {"exit_now", 3, " exit_now\n"},
    {"exit_quickly", 4, " exit_quickly\n"},
    {"left_running", 4, "2 threads"},
    {"cancelled", 4, " work_and_wait\n"},
    {"main_leaves", 4, "2 threads"},
    {"replaced", 6, "2 processes"},
    {"replaced_by_other", 3, " replaced_by_other\n"},
    {"failed_exec", 4, " failed_exec\n"},
    {"vforked", 4, " vforked\n"},
    {"daemonised", 4, "2 processes"},
    {"child_crashes", 4, "stopped process"},
    {"trapping", 4, " trapping\n"},
    {"interrupted", 3, " interrupted\n"},
    {"detached", 5, "3 processes"},
    {"no_descriptors", 3, " no_descriptors\n"},
    {"small_signal_stack", 3, "SIGTERM"},
    {"replaced_from_file", 6, "2 processes"},
    {"switched", 6, " fibre_body\n"},
};

/* Once for all the tests. */
static char *programs;

static void assert_same_ending(const char *plain_command, const char *probed_command)
{
    struct outcome plain = shell("ulimit -c 0; exec %s", plain_command);
    struct outcome probed = shell("ulimit -c 0; exec %s", probed_command);
    ck_assert_msg(probed.status == plain.status, "%s: status %d, not %d", probed_command,
                  probed.status, plain.status);
    ck_assert_str_eq(probed.output, plain.output);
    ck_assert_str_eq(probed.errors, plain.errors);
}

static void check_ending(const char *build, size_t index)
{
    const char *mode = endings[index].mode;
    assert_same_ending(text_of("%s/plain %s", programs, mode),
                       text_of("%s/%s %s", programs, build, mode));
    struct table table = table_export("csv");
    ck_assert_msg(table_sum(&table, "name=work", "calls") == endings[index].work_calls,
                  "%s: work has %g calls", mode, table_sum(&table, "name=work", "calls"));
    ASSERT_CONTAINS(RUN("pprof"), endings[index].report);
    ck_assert_str_eq(RUN("ls prof-runs | wc -l"), "1\n");
}

START_TEST(ending_is_unchanged_and_recorded)
{
    check_ending("probed", (size_t)_i);
}
END_TEST

START_TEST(so_it_is_in_a_static_program)
{
    check_ending("static", (size_t)_i);
}
END_TEST

START_TEST(a_crash_without_debug_information_shows_the_probed_path)
{
    RUN("prof_cc.sh --prof-all -g0 -O1 -pthread -o app " PROGRAMS "/endings.c -lm");
    shell("./app segfault");
    const char *report = RUN("pprof");
    ASSERT_CONTAINS(report, "static void segfault(void)");
    ASSERT_CONTAINS(report, "compile it with -g");
}
END_TEST

START_TEST(the_core_is_that_of_the_faulting_instruction)
{
    const char *where = RUN("gdb -q -batch -ex 'handle SIGSEGV pass' -ex run -ex continue -ex 'bt "
                            "1' --args %s/probed segfault | tail -n 3",
                            programs);
    ASSERT_CONTAINS(where, "segfault ()");
}
END_TEST

START_TEST(a_program_that_uses_up_its_address_space_has_a_profile)
{
    struct outcome outcome =
        shell("ulimit -c 0; ulimit -v 200000; exec %s/probed no_memory", programs);
    ck_assert_int_eq(outcome.status, 128 + 11);
    ASSERT_CONTAINS(RUN("pprof"), "/* the bad store */");
}
END_TEST

START_TEST(the_compiler_s_hooks_fit_in_a_small_address_space)
{
    RUN(CONFIGURED_CC " -finstrument-functions -pthread -o app " PROGRAMS "/endings.c -lm");
    RUN("ulimit -v 50000; LD_PRELOAD=" BUILD_DIR "/lib/libprof.so ./app");
    ASSERT_CONTAINS(RUN("pprof --callers work"), " 3  main");
}
END_TEST

START_TEST(a_switch_of_context_keeps_each_path)
{
    RUN("%s/probed switched", programs);
    ASSERT_CONTAINS(RUN("pprof --callers say"), " 3  switched");
    ASSERT_CONTAINS(RUN("pprof --callers work"), " 3  fibre_body");
}
END_TEST

START_TEST(gfortran_still_reports_a_fault)
{
    RUN("prof_f90.sh -g -o app " PROGRAMS "/crash.f90");
    struct outcome outcome = shell("ulimit -c 0; exec ./app");
    ck_assert_int_eq(outcome.status, 128 + 11);
    ASSERT_CONTAINS(outcome.errors, "Program received signal SIGSEGV");
    ASSERT_CONTAINS(RUN("pprof"), "target = i");
}
END_TEST

START_TEST(probes_in_the_last_destructor_count)
{
    RUN(CONFIGURED_CC " -DLIBRARY -shared -fPIC -o liblate.so " PROGRAMS "/late.c");
    RUN("prof_cc.sh -o app " PROGRAMS "/late.c ./liblate.so");
    ck_assert_str_eq(RUN("LD_PRELOAD=" BUILD_DIR "/lib/libprof.so ./app"), "goodbye\n");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=last_words", "calls"), 1);
}
END_TEST

START_TEST(the_program_may_replace_the_c_library_s_routines)
{
    RUN("prof_cc.sh --prof-all -fno-builtin -o app " PROGRAMS "/own_library.c");
    ck_assert_str_eq(RUN("PROF_SNAPSHOT=0.02 ./app"), "3 42\n");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=strlen", "calls"), 1);
    ck_assert_double_eq(table_sum(&table, "name=memcpy", "calls"), 1);
    ck_assert_double_eq(table_sum(&table, "name=getpid", "calls"), 1);
    ck_assert_double_gt(table_sum(&table, "name=nap", "exclusive"), 0);
}
END_TEST

void add_tests(void)
{
    enter_new_directory();
    programs = getcwd(NULL, 0);
    const char *flags = "-g -O1 -pthread " PROGRAMS "/endings.c -lm -o";
    shell(CONFIGURED_CC
          " %s plain; prof_cc.sh --prof-all %s probed; prof_cc.sh --prof-all -static %s static",
          flags, flags, flags);
    const char *reason = HAVE_CLANG && HAVE_ELFUTILS ? NULL : "needs libclang and elfutils";
    add_test(ending_is_unchanged_and_recorded, LENGTH(endings), reason);
    add_test(so_it_is_in_a_static_program, LENGTH(endings), reason);
    add_test(a_crash_without_debug_information_shows_the_probed_path, 1, reason);
    add_test(the_core_is_that_of_the_faulting_instruction, 1,
             have_command("gdb") ? reason : "needs gdb");
    add_test(a_program_that_uses_up_its_address_space_has_a_profile, 1, reason);
    add_test(the_compiler_s_hooks_fit_in_a_small_address_space, 1, reason);
    add_test(a_switch_of_context_keeps_each_path, 1, reason);
    add_test(gfortran_still_reports_a_fault, 1,
             strstr(CONFIGURED_FC, "gfortran") ? reason : "needs gfortran");
    add_test(the_program_may_replace_the_c_library_s_routines, 1, reason);
    add_test(probes_in_the_last_destructor_count, 1, reason);
}
