/* Kokkos, Caliper and ITT: what each announces becomes rows, and nothing else changes. */
#include <stdlib.h>
#include <unistd.h>

#include "test/support/browser.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define KOKKOS SOURCE_DIR "/test/programs/kokkos"
#define ANNOTATIONS SOURCE_DIR "/test/programs/annotations"
#define DEBIAN_KOKKOS "-I/usr/include/trilinos -ltrilinos_kokkoscore"

static void assert_unchanged(const char *settings, const char *command)
{
    ck_assert_str_eq(RUN("%s prof run -q -- %s 2>&1", settings, command),
                     RUN("%s %s 2>&1", settings, command));
}

static void assert_calls(const struct table *table, const char *filter, int calls)
{
    ck_assert_msg(table_sum(table, filter, "calls") == calls, "%s has %g calls", filter,
                  table_sum(table, filter, "calls"));
}

static void check_kernels(const char *command)
{
    char *printed = RUN("%s", command);
    struct table table = table_export("csv"), events = table_export("events-csv");
    double axpy = strtod(printed, &printed), dot = strtod(printed, NULL);
    /* A busy machine may stop the program between the two clocks. */
    ASSERT_NEAR(table_sum(&table, "name=axpy", "inclusive"), axpy, 0.2);
    ASSERT_NEAR(table_sum(&table, "name=dot", "inclusive"), dot, 0.2);
    assert_calls(&table, "kind=kokkos;name=axpy", 20);
    assert_calls(&table, "kind=kokkos;name=Scale", 1);
    assert_calls(&table, "kind=timer;name=step", 20);
    assert_calls(&table, "name=Kokkos deep_copy: other (Host) to spare (Host)", 20);
    ck_assert_uint_eq(table_count(&table, "kind=routine;name=Kokkos::*"), 0);
    ck_assert_double_eq(table_sum(&events, "context=;name=*: other * (bytes)", "sum"), 20 * 8000);
    ck_assert_double_eq(table_sum(&events, "context=;name=Kokkos held * Host: spare", "max"), 8000);
    ASSERT_NEAR(table_sum(&events, "context=;name=Kokkos held * Host", "max"), 32016000, 0.002);
}

START_TEST(debians_kokkos_is_measured_by_label)
{
    RUN("prof_cxx.sh -O1 -g " KOKKOS "/kernels.cpp " DEBIAN_KOKKOS " -o probed & "
        "g++ -O1 -g " KOKKOS "/kernels.cpp " DEBIAN_KOKKOS " && wait $!");
    check_kernels("./probed");
    check_kernels("prof run -q -- ./a.out");
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "name=axpy", "exclusive"),
                        0.5 * table_sum(&table, "name=axpy", "inclusive"));
    ck_assert_uint_eq(table_count(&table, "name=*lambda@*"), 0);
    ASSERT_CONTAINS(RUN("pprof --kokkos | grep 'Host: spare'"), "160 kB");

    RUN("gcc -shared -fPIC " KOKKOS "/tool.c -o tool.so");
    ASSERT_CONTAINS(RUN("./probed --kokkos-tools-library=./tool.so 9 2>&1"), "10 kernels, 10 ends");
    ASSERT_CONTAINS(RUN("KOKKOS_PROFILE_LIBRARY=./tool.so ./probed 9 2>&1"), "10 kernels, 10 ends");
    table = table_export("csv");
    assert_calls(&table, "name=an empty kernel", 9);
}
END_TEST

START_TEST(a_new_kokkos_keeps_its_tool_its_fences_and_its_environment)
{
    RUN("gcc -w -g -fopenmp " KOKKOS "/loader.c -ldl && gcc -shared -fPIC " KOKKOS
        "/tool.c -o tool.so");
    static const char *const ways[][2] = {{"KOKKOS_TOOLS_LIBS=./tool.so", "./a.out"},
                                          {"KOKKOS_PROFILE_LIBRARY=./tool.so", "./a.out"},
                                          {"", "./a.out --kokkos-tools-libs=./tool.so"},
                                          {"", "./a.out"}};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        assert_unchanged(ways[i][0], ways[i][1]);
        struct table table = table_export("csv");
        assert_calls(&table, "kind=kokkos;name=sweep", 3);
        assert_calls(&table, "name=Kokkos fence: after the sweeps", 1);
        assert_calls(&table, "name=omp closing barrier @ sweep", 6);
        assert_calls(&table, "kind=timer", 3);
        assert_calls(&table, "kind=openmp", 0);
    }
    ASSERT_CONTAINS(RUN("pprof --openmp | grep -A2 'PARALLEL REGIONS'"), "sweep");
    ASSERT_LACKS(RUN("prof summary"), "Serial section in main");
    assert_unchanged("KOKKOS_TOOLS_LIBS=./missing.so", "./a.out");
    assert_unchanged("PROF_ANNOTATIONS=0", "./a.out");
    ASSERT_CONTAINS(RUN("pprof --kokkos"), "No Kokkos kernel");
}
END_TEST

START_TEST(a_static_kokkos_keeps_the_programs_callbacks_and_its_sanitizer)
{
    RUN("gcc -w -fopenmp -fsanitize=address " KOKKOS "/loader.c -ldl");
    assert_unchanged("ASAN_OPTIONS=detect_leaks=0", "./a.out");
    struct table table = table_export("csv");
    assert_calls(&table, "kind=kokkos;name=sweep", 3);
    assert_unchanged("ASAN_OPTIONS=detect_leaks=0 OWN_CALLBACKS=1", "./a.out");
}
END_TEST

START_TEST(other_programs_get_their_own_environment)
{
    RUN("cp " ANNOTATIONS
        "/environment.c e.c && gcc -shared -fPIC -DOWN_GETENV e.c -o libown.so && "
        "gcc -shared -fPIC -DOWN_GETENV -Wl,--hash-style=sysv e.c -o libold.so && "
        "gcc -shared -fPIC -DLIBRARY -Wl,-z,now e.c -o libearly.so");
    static const char *const libraries[] = {"-learly", "-lown -learly", "-lold -learly"};
    for (size_t i = 0; i < LENGTH(libraries); i++) {
        RUN("gcc e.c -L. -Wl,--no-as-needed,-rpath,$PWD %s", libraries[i]);
        assert_unchanged("EARLY=1", "./a.out");
    }
}
END_TEST

START_TEST(the_report_shows_the_kernels)
{
    RUN("gcc -w -fopenmp " KOKKOS "/loader.c -ldl && prof run -q -- ./a.out && prof html");
    RUN(IN_BROWSER "kokkos");
}
END_TEST

START_TEST(calipers_marks_are_timers)
{
    RUN("gcc -shared -fPIC -DLIBRARY " ANNOTATIONS "/caliper.c -o libcaliper.so && gcc " ANNOTATIONS
        "/caliper.c -L. -lcaliper -Wl,-rpath,$PWD");
    assert_unchanged("", "./a.out");
    struct table table = table_export("csv");
    assert_calls(&table, "kind=phase;name=setup", 1);
    assert_calls(&table, "kind=timer;name=c loop", 1);
    assert_calls(&table, "kind=timer;name=solve", 3);
    ck_assert_double_eq(table_sum(&table, "name=steps", "child_calls"), 3);
    ck_assert_uint_eq(table_count(&table, "kind=timer"), 3);
}
END_TEST

START_TEST(itts_tasks_and_frames_are_timers)
{
    RUN("gcc " ANNOTATIONS "/itt.c -ldl");
    assert_unchanged("", "./a.out");
    struct table table = table_export("csv");
    assert_calls(&table, "kind=timer;name=app", 2);
    assert_calls(&table, "kind=timer;name=solve", 6);
    ck_assert_double_eq(table_sum(&table, "name=app", "child_calls"), 6);
}
END_TEST

void add_tests(void)
{
    ADD_TEST_IF(HAVE_CLANG && !access("/usr/include/trilinos/Kokkos_Core.hpp", R_OK),
                debians_kokkos_is_measured_by_label, "needs libtrilinos-kokkos-dev and libclang");
    ADD_TEST(a_new_kokkos_keeps_its_tool_its_fences_and_its_environment);
    ADD_TEST(a_static_kokkos_keeps_the_programs_callbacks_and_its_sanitizer);
    ADD_TEST(other_programs_get_their_own_environment);
    add_test(the_report_shows_the_kernels, 1, browser_absence());
    ADD_TEST(calipers_marks_are_timers);
    ADD_TEST(itts_tasks_and_frames_are_timers);
}
