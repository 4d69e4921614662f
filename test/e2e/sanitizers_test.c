/* A user's own sanitizer builds run as they do without probes, and the runtime is clean. */
#include "test/support/table.h"
#include "test/support/testing.h"

static const char *const compilers[] = {"gcc", "clang"};
static const char *const sanitizers[] = {"address,undefined", "thread"};

/* Some kernels randomise addresses more widely than the sanitizers allow for. */
#define FIXED_ADDRESSES "setarch -R "

START_TEST(a_clean_program_stays_clean)
{
    RUN("PROF_CC=%s prof_cc.sh --prof-all -O1 -fsanitize=%s -pthread -o app " SOURCE_DIR
        "/test/cases/c_threads/main.c",
        compilers[_i / 2], sanitizers[_i % 2]);
    struct outcome outcome = shell("ASAN_OPTIONS= PROF_SNAPSHOT=0.01 " FIXED_ADDRESSES "./app");
    ck_assert_msg(!*outcome.errors, "%.3000s", outcome.errors);
    ck_assert_int_eq(outcome.status, 0);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=item", "calls"), 3000);
}
END_TEST

START_TEST(every_function_may_be_chosen)
{
    RUN("clang -fsanitize=%s -pthread -o app " SOURCE_DIR "/test/cases/c_threads/main.c",
        sanitizers[_i]);
    RUN(FIXED_ADDRESSES "env TSAN_OPTIONS=atexit_sleep_ms=0 prof run --calls '*' ./app");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=item", "calls"), 3000);
    ck_assert_uint_eq(table_count(&table, "kind=routine;name=__?san*"), 0);
}
END_TEST

START_TEST(a_fault_is_still_the_sanitizers_to_report)
{
    RUN("PROF_CC=%s prof_cc.sh -g -fsanitize=address -pthread -o app " SOURCE_DIR
        "/test/programs/stress/endings.c -lm",
        compilers[_i]);
    struct outcome outcome = shell(FIXED_ADDRESSES "./app segfault");
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.errors, "AddressSanitizer: SEGV");
}
END_TEST

/* The runtime itself is built with the sanitizer, and takes the place of the usual one. */
START_TEST(the_runtime_is_clean)
{
    static const char *const cases[] = {"c_threads",   "c_hot_leaf",   "c_longjmp",
                                        "c_recursion", "c_exit_hooks", "c_signals"};
    const char *build = text_of(BUILD_DIR "/runtime-%d", _i);
    RUN("make -C " SOURCE_DIR
        " BUILD=%s CC=gcc CFLAGS='-O1 -g' RUNTIME_SANITIZE=%s %s/lib/libprof.so",
        build, sanitizers[_i], build);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        RUN("PROF_CC=gcc prof_cc.sh --prof-all -O1 -fsanitize=%s -pthread -o app " SOURCE_DIR
            "/test/cases/%s/main.c",
            sanitizers[_i], cases[i]);
        struct outcome outcome = shell(
            "LD_LIBRARY_PATH=%s/lib PROF_METRICS=%s PROF_SNAPSHOT=0.002 " FIXED_ADDRESSES "./app",
            build, i % 2 ? "TIME" : "CPU_TIME");
        ck_assert_msg(!*outcome.errors, "%s: %.3000s", cases[i], outcome.errors);
        ASSERT_CONTAINS(RUN("pprof -l"), "main\n");
    }
}
END_TEST

void add_tests(void)
{
    const char *reason =
        HAVE_CLANG && have_command("clang") && !shell(FIXED_ADDRESSES "true").status
            ? NULL
            : "needs libclang, clang and setarch -R";
    add_test(a_clean_program_stays_clean, 4, reason);
    add_test(every_function_may_be_chosen, 2, reason ?: HAVE_CAPSTONE ? NULL : "needs Capstone");
    add_test(the_runtime_is_clean, 2, reason);
    add_test(a_fault_is_still_the_sanitizers_to_report, 2, reason);
}
