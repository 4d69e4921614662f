/* Samples in a library that has neither symbols nor unwinding rules. */
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/stripped/"
#define BUILD                                                                                   \
    CONFIGURED_CC " -O2 -s -shared -fPIC " PROGRAMS "library.c -o libwork.so && " CONFIGURED_CC \
                  " -O2 %s " PROGRAMS "user.c ./libwork.so"

START_TEST(a_librarys_time_reaches_its_entry_and_its_user)
{
    RUN(BUILD " && prof run -q -- ./a.out", _i ? "-fno-plt" : "-g");
    struct table rows = table_export("csv");
    double whole = table_sum(&rows, "name=(program)", "inclusive");
    ck_assert_double_lt(table_sum(&rows, "name=(unknown callers)", "inclusive"), 0.05 * whole);
    ck_assert_double_eq(table_sum(&rows, "name=libwork.so+*", "inclusive"), 0);
    ck_assert_double_gt(table_sum(&rows, "name=multiply", "exclusive"), 0.3 * whole);
    ck_assert_double_gt(table_sum(&rows, "name=execute_plan", "exclusive"), 0.3 * whole);
    ck_assert_double_gt(table_sum(&rows, "name=project", "inclusive"), 0.3 * whole);
    const char *summary = RUN("rm a.out libwork.so && prof summary");
    ASSERT_CONTAINS(summary, "execute_plan, most of all for transform");
    ASSERT_LACKS(summary, "Broken stacks");
    if (!_i)
        ASSERT_CONTAINS(summary, "multiply, most of all for project");
}
END_TEST

START_TEST(the_summary_tells_of_broken_stacks)
{
    RUN(BUILD " && prof run -q -- ./a.out deep", "");
    ASSERT_CONTAINS(RUN("prof summary"), "of the time has unknown callers");
}
END_TEST

/* No epilogue leads out of a routine that never returns. */
START_TEST(compressed_rules_are_read)
{
    save_file("a.c", "#include <stdlib.h>\nvoid *volatile kept;\n"
                     "void finish(void) { kept = malloc(9); exit(0); }\n"
                     "int main(void) { finish(); }\n");
    RUN("for i in $(seq 50); do echo \"void pad$i(void) { kept = malloc($i); }\"; done >>a.c");
    RUN(CONFIGURED_CC " -O1 -fno-inline -g -gz -fno-asynchronous-unwind-tables a.c");
    ASSERT_CONTAINS(RUN("prof run --track-memory -- ./a.out && pprof --memory"), "main => finish");
}
END_TEST

START_TEST(a_cxx_threads_paths_start_with_its_own_code)
{
    save_file("a.cpp", "#include <thread>\nint *volatile kept;\nvoid work() { kept = new int; }\n"
                       "int main() { std::thread(work).join(); }\n");
    RUN(CONFIGURED_CXX " -O1 -g -pthread a.cpp && prof run --track-memory -- ./a.out");
    const char *events = RUN("prof export --format events-csv");
    ASSERT_CONTAINS(events, "work()");
    ASSERT_LACKS(events, "libstdc++");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(a_cxx_threads_paths_start_with_its_own_code);
    ADD_TEST(compressed_rules_are_read);
    add_test(a_librarys_time_reaches_its_entry_and_its_user, 2, NULL);
    ADD_TEST(the_summary_tells_of_broken_stacks);
}
