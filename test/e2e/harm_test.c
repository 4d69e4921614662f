/* Programs that could tell that they are measured must not. */
#include <stdlib.h>

#include "test/support/marks.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/harm/"

static const struct {
    const char *arguments, *words;
} programs[] = {
    {"bare_exit.c", ""},
    {"strict.c", ""},
    {"filter.c -DACT=SECCOMP_RET_KILL", ""},
    {"filter.c -DACT=SECCOMP_RET_KILL_PROCESS", ""},
    {"filter.c -DACT=SECCOMP_RET_ALLOW", ""},
    {"isolation.c", ""},
    {"stacks.c", ""},
    {"small_stack.c", "8192 busy"},
    {"small_stack.c", "4096 idle"},
    {"cancel.cpp -pthread -lstdc++", ""},
};

static const char *ending_of(const char *compiler, const char *arguments, const char *words)
{
    return RUN("%s -w -O2 " PROGRAMS "%s -o app && { timeout -s KILL 20 ./app %s; echo $?; } 2>&1",
               compiler, arguments, words);
}

START_TEST(a_program_prints_and_ends_as_when_plain_and_leaves_its_profile)
{
    const char *plain = ending_of("gcc", programs[_i].arguments, programs[_i].words);
    ck_assert_str_eq(
        ending_of("PROF_CC=gcc prof_cc.sh", programs[_i].arguments, programs[_i].words), plain);
    struct table table = table_export("csv");
    ck_assert_int_eq(calls_named(&table, "main"), 1);
}
END_TEST

START_TEST(only_a_filter_that_forbids_its_work_ends_the_profile)
{
    ending_of("prof_cc.sh", "filter.c -DACT=SECCOMP_RET_ALLOW", "");
    ASSERT_LACKS(RUN("pprof 2>&1"), "seccomp");
    ending_of("prof_cc.sh", "filter.c -DACT=SECCOMP_RET_KILL", "");
    ASSERT_CONTAINS(RUN("pprof 2>&1"), "seccomp sandbox");
}
END_TEST

START_TEST(a_sanitized_program_forks_as_when_plain)
{
    const char *arguments = _i ? "forks.c -fsanitize=thread" : "forks.c -fsanitize=address";
    unsetenv("ASAN_OPTIONS");
    const char *plain = ending_of("gcc", arguments, "");
    ck_assert_str_eq(ending_of("PROF_CC=gcc prof_cc.sh", arguments, ""), plain);
}
END_TEST

/* The program defines every function that the runtime's libraries and their dependencies take from
   the C library, apart from the allocator and the names that are reserved. */
START_TEST(no_function_of_the_programs_is_called_by_the_runtime)
{
    RUN("cd " BUILD_DIR "/lib && { ls libprof.so prof/*.so; ldd prof/papi.so prof/trace.so | "
        "grep -oE '/[^ ]*lib(papi|pfm|zstd)[^ ]*'; } | xargs nm -D --undefined-only | "
        "sed -n 's/^ *U \\([a-z][a-z0-9_]*\\)@GLIBC.*/\\1/p' | sort -u | "
        "grep -vxE "
        "'(m|c|re)alloc|free|memalign|valloc|posix_memalign|aligned_alloc|environ|std(in|out|err)' "
        "| "
        "sed 's/.*/void &(void) { __builtin_trap(); }/' >\"$OLDPWD/names.c\"");
    ck_assert_int_gt(atoi(RUN("wc -l <names.c")), 100);
    save_file("main.c", "volatile int sink;\n"
                        "void hot(int n) { while (n--) sink = n; }\n"
                        "int main(void) { for (int i = 0; i < 30000000; i++) hot(i % 4); }\n");
    RUN(CONFIGURED_CC
        " -w -fno-builtin -c names.c && prof_cc.sh -O2 -rdynamic main.c names.o -o app");
    const char *const settings[] = {"",
                                    "PROF_SAMPLING=1 PROF_TRACE=1 PROF_METRICS=perf::PAGE-FAULTS",
                                    "PROF_TRACK_LEAKS=1 PROF_TRACK_IO=1 PROF_SNAPSHOT=0.01"};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        RUN("%s ./app", settings[i]);
        struct table table = table_export("csv");
        ck_assert_int_eq(table_sum(&table, "name=hot", "calls"), 30000000);
    }
}
END_TEST

START_TEST(a_static_program_may_have_its_own_access_and_clone)
{
    save_file("main.c", "void access(void) { __builtin_trap(); }\n"
                        "void clone(void) { __builtin_trap(); }\n"
                        "void mkdir(void) { __builtin_trap(); }\n"
                        "int main(void) { return 0; }\n");
    RUN("prof_cc.sh -w -static main.c -o app && ./app && pprof");
}
END_TEST

static const char *const signals[] = {"VTALRM", "PROF", "IO", "PWR", "SYS", "RTMIN", "RTMAX"};

START_TEST(any_signal_that_can_be_caught_leaves_a_profile)
{
    save_file("main.c", "#include <signal.h>\nint main(void) { raise(NUMBER); }\n");
    const char *run = "main.c -o app && { ./app; echo $?; } 2>/dev/null";
    ck_assert_str_eq(RUN("prof_cc.sh -DNUMBER=SIG%s %s", signals[_i], run),
                     RUN(CONFIGURED_CC " -DNUMBER=SIG%s %s", signals[_i], run));
    ASSERT_CONTAINS(RUN("pprof"), "ended by");
}
END_TEST

START_TEST(a_child_that_no_fork_handler_sees_is_recorded)
{
    save_file("main.c", "#define _GNU_SOURCE\n#include <signal.h>\n#include <stdlib.h>\n"
                        "#include <sys/syscall.h>\n#include <sys/wait.h>\n#include <unistd.h>\n"
                        "void child(void) { usleep(1); exit(0); }\n"
                        "int main(void) {\n"
                        "#if __GLIBC_PREREQ(2, 34)\n if (!_Fork()) child();\n"
                        "#else\n if (!fork()) child();\n#endif\n"
                        " if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) child();\n"
                        " wait(0), wait(0); }\n");
    RUN("prof_cc.sh main.c -o app && ./app");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=child;calls=1"), 2);
}
END_TEST

void add_tests(void)
{
    const char *skip = HAVE_CLANG && have_command("g++") ? NULL : "needs libclang and g++";
    add_test(a_program_prints_and_ends_as_when_plain_and_leaves_its_profile, LENGTH(programs),
             skip);
    add_test(only_a_filter_that_forbids_its_work_ends_the_profile, 1, skip);
    add_test(a_sanitized_program_forks_as_when_plain, 2, skip);
    add_test(no_function_of_the_programs_is_called_by_the_runtime, 1, skip);
    add_test(a_static_program_may_have_its_own_access_and_clone, 1, skip);
    add_test(any_signal_that_can_be_caught_leaves_a_profile, LENGTH(signals), skip);
    add_test(a_child_that_no_fork_handler_sees_is_recorded, 1, skip);
}
