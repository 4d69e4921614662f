/* Java and Julia, with no flag: methods under their callers, and the runtime's work apart. */
#include <stdlib.h>

#include "test/support/table.h"
#include "test/support/testing.h"

#define JIT SOURCE_DIR "/test/programs/jit"

static void check_split(const char *command, const char *heavy, const char *light,
                        const char *caller)
{
    struct outcome measured = shell("prof run -q -- %s 150000", command);
    ck_assert_int_eq(measured.status, 0);
    ck_assert_str_eq(measured.errors, "");
    struct table table = table_export("csv");
    double most = table_sum(&table, heavy, "inclusive"),
           rest = table_sum(&table, light, "inclusive");
    ck_assert_double_eq_tol(most / (most + rest), 0.75, 0.15);
    ck_assert_double_gt(table_sum(&table, caller, "inclusive"), 0.9 * (most + rest));
    ck_assert_double_gt(table_sum(&table, "name=(garbage collection)", "exclusive"), 0);
    ck_assert_uint_eq(table_count(&table, "name=*+0x*;file=*libj[vu]*"), 0);
    double mean = atof(RUN("pprof -p | awk '/heavy/ { print $3; exit }'"));
    ASSERT_NEAR(mean / 1000, most, 0.01);
    ASSERT_CONTAINS(RUN("prof summary"), "Garbage collection");
}

START_TEST(java_shows_its_split)
{
    RUN("javac -d . " JIT "/Split.java");
    check_split("java Split", "name=Split.heavy(long);file=Split.java;line=4",
                "name=Split.light(long)", "name=Split.main(String*)");
}
END_TEST

START_TEST(julia_shows_its_split)
{
    check_split("julia -t 2 " JIT "/split.jl", "name=heavy;file=*/split.jl", "name=light",
                "name=work");
    ASSERT_CONTAINS(RUN("prof summary"), "Compilation");
}
END_TEST

void add_tests(void)
{
    ADD_TEST_IF(have_command("javac"), java_shows_its_split, "needs a JDK");
    ADD_TEST_IF(have_command("julia"), julia_shows_its_split, "needs Julia");
}
