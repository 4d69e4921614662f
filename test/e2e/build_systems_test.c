/* One small project of C and C++, with a shared library, through the usual build systems. */
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROJECT "'" SOURCE_DIR "/test/programs/project'"

static void check_program(const char *build_log)
{
    ASSERT_LACKS(build_log, "prof: ");
    ASSERT_LACKS(build_log, "warning");
    ck_assert_str_eq(RUN("./app"), "34\n");
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=area", "calls"), 2);
    ck_assert_int_eq(table_sum(&table, "name=perimeter(int)", "calls"), 2);
    ck_assert_int_eq(table_sum(&table, "name=describe(int)", "calls"), 1);
}

static void check_cmake(const char *generator, const char *compilers)
{
    check_program(RUN("export %s && CC=prof_cc.sh CXX=prof_cxx.sh cmake -G '%s' " PROJECT
                      " -DCMAKE_BUILD_TYPE=Release 2>&1 && cmake --build . -j2 2>&1",
                      compilers, generator));
    ASSERT_LACKS(RUN("cmake --build ."), "Building");
}

START_TEST(cmake_with_make_and_gcc)
{
    check_cmake("Unix Makefiles", "PROF_CC=gcc PROF_CXX=g++");
}
END_TEST

START_TEST(cmake_with_ninja_and_clang)
{
    check_cmake("Ninja", "PROF_CC=clang PROF_CXX=clang++");
}
END_TEST

START_TEST(autotools_with_libtool)
{
    RUN("cp -r " PROJECT "/. . && autoreconf -i");
    check_program(RUN("./configure CC=prof_cc.sh CXX=prof_cxx.sh 2>&1 && make -s -j2 2>&1"));
}
END_TEST

START_TEST(ccache_behind_the_wrapper_hits_and_tells_options_apart)
{
    const char *settings = "export CCACHE_DIR=\"$PWD/cache\" PROF_CC='ccache gcc'";
    RUN("%s; for option in off verbose keep; do prof_cc.sh --prof-$option -g -I" PROJECT
        "/include -c " PROJECT "/src/area.c -o $option.o || exit; done",
        settings);
    ASSERT_LACKS(RUN("nm off.o"), "__prof_");
    ASSERT_CONTAINS(RUN("nm keep.o"), "__prof_");
    ck_assert_str_eq(
        RUN("%s; ccache --print-stats | awk '/cache_hit/ { n += $2 } END { print n }'", settings),
        "1\n");
}
END_TEST

START_TEST(ccache_before_the_wrapper)
{
    const char *build = "export CCACHE_DIR=\"$PWD/cache\"; rm -f *.o; for file in " PROJECT
                        "/src/*; do case $file in *.c) cc=cc ;; *) cc=cxx ;; esac; "
                        "ccache prof_$cc.sh -MD -I" PROJECT "/include -c \"$file\" 2>&1; done; "
                        "prof_cxx.sh *.o -o app 2>&1";
    RUN("%s", build);
    check_program(RUN("%s", build));
}
END_TEST

void add_tests(void)
{
    bool ready = HAVE_CLANG && have_command("g++");
    ADD_TEST_IF(ready && have_command("cmake"), cmake_with_make_and_gcc, "needs cmake");
    ADD_TEST_IF(ready && have_command("cmake") && have_command("ninja") && have_command("clang++"),
                cmake_with_ninja_and_clang, "needs cmake, ninja and clang");
    ADD_TEST_IF(ready && have_command("automake") && have_command("libtoolize"),
                autotools_with_libtool, "needs automake and libtool");
    ADD_TEST_IF(ready && have_command("ccache"),
                ccache_behind_the_wrapper_hits_and_tells_options_apart, "needs ccache");
    ADD_TEST_IF(ready && have_command("ccache"), ccache_before_the_wrapper, "needs ccache");
}
