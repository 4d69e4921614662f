/* C++ names: instances of templates, lambdas, and rows that would have one label. */
#include <stdlib.h>
#include <string.h>

#include "test/support/marks.h"
#include "test/support/testing.h"

#define NAMESAKES SOURCE_DIR "/test/programs/cxx/namesakes.cpp"

static const char *const compilers[] = {"g++", "clang++"};

static void check_count(const struct table *table, int line, char *text)
{
    char *colon = strrchr(text, ':');
    *colon = '\0';
    long calls = calls_named(table, text);
    ck_assert_msg(calls == atol(colon + 1), "line %d: %s has %ld calls", line, text, calls);
}

START_TEST(instances_are_told_apart)
{
    const char *flags = _i ? "-O2 -fPIC" : "-O2 -std=c++98 -Wall -Wold-style-cast";
    struct table table = build_both_ways(compilers[_i], flags, "", "cxx/instances.cpp");
    check_marks("cxx/instances.cpp", "// calls ", check_count, &table);
    check_marks("cxx/instances.cpp", "// values ", check_count, &table);
    ASSERT_CONTAINS(RUN("pprof --callers Solver::step"), "Solver<30>::step()");
    table = build_both_ways(compilers[_i], flags, "'--prof-instances=Solver::*,halve,tick'",
                            "cxx/instances.cpp");
    check_marks("cxx/instances.cpp", "// calls ", check_count, &table);
    check_marks("cxx/instances.cpp", "// types ", check_count, &table);
}
END_TEST

START_TEST(a_lambda_has_one_name_and_no_two_rows_one_label)
{
    setenv("PROF_CXX", compilers[_i], 1);
    RUN("cp " NAMESAKES " a.cpp && cp a.cpp b.cpp && prof_cxx.sh -O1 -g -c -DOTHER b.cpp");
    RUN("prof_cxx.sh -O1 -g --prof-off a.cpp b.o && PROF_SAMPLING=1 ./a.out");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "kind=sample;name=mesh::Grid::sweep::lambda@24"), 1);
    RUN("prof_cxx.sh -O1 -g --prof-all a.cpp b.o && PROF_SAMPLING=1 ./a.out");
    table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=*lambda*"), 1);
    ck_assert_int_eq(calls_named(&table, "mesh::Grid::sweep::lambda@24"), 1);
    ck_assert_int_eq(calls_named(&table, "helper(long)"), 2);
    static const char *const views[] = {"pprof", "pprof --tree", "prof export --format folded",
                                        "pprof --by routine"};
    for (size_t i = 0; i < LENGTH(views); i++) {
        const char *text = RUN("%s", views[i]);
        ASSERT_CONTAINS(text, "helper(long) (a.cpp)");
        ASSERT_CONTAINS(text, "helper(long) (b.cpp)");
    }
    ASSERT_CONTAINS(RUN("pprof"), "main (timer)");
}
END_TEST

void add_tests(void)
{
    const char *no_gcc = HAVE_CLANG && have_command("g++") ? NULL : "needs g++ and libclang";
    int count = have_command("clang++") ? 2 : 1;
    add_test(instances_are_told_apart, count, no_gcc);
    add_test(a_lambda_has_one_name_and_no_two_rows_one_label, count, no_gcc);
}
