/* OpenMP under libgomp and libomp, and the waits of POSIX threads. */
#include <stdlib.h>
#include <string.h>

#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS "'" SOURCE_DIR "/test/programs/openmp'/"
#define PRELOAD "LD_PRELOAD='" BUILD_DIR "/lib/libprof.so " BUILD_DIR "/lib/prof/openmp.so' "
#define CONSTRUCTS_OUTPUT "55 1252\n1521\n"

static struct table table;

/* Workers sleep when they wait, or a busy machine would starve those with work. */
static char *run_program(const char *command)
{
    struct outcome outcome = shell("export OMP_WAIT_POLICY=passive; %s", command);
    expect_success(outcome, __FILE__, __LINE__);
    ck_assert_str_eq(outcome.errors, "");
    free(table.cells);
    table = table_export("csv");
    return outcome.output;
}

#define ASSERT_CALLS(filter, count) \
    ck_assert_int_eq((long)table_sum(&table, filter, "calls"), count)

/* A sleep may last longer than was asked, and a thread may come late to its wait. */
#define ASSERT_SECONDS(filter, column, seconds) \
    ck_assert_double_eq_tol(table_sum(&table, filter, column), seconds, 0.09)

/* A filter for the construct at the line of constructs.c that holds some text. */
static const char *at(const char *label, const char *text)
{
    long line = atol(RUN("grep -nF '%s' " PROGRAMS "constructs.c", text));
    return text_of("name=%s @ constructs.c:%ld;line=%ld;file=*/constructs.c", label, line, line);
}

static void check_counts(void)
{
    ASSERT_CALLS("kind=openmp;name=omp parallel @ *", 12 + 3 + 3 + 3 + 2 + 4);
    ASSERT_CALLS("kind=wait;name=omp closing barrier @ *", 12 + 3 + 3 + 3 + 2 + 4);
    ASSERT_CALLS("kind=wait;name=omp fork @ *", 4 + 1 + 1 + 1 + 1 + 2);
    ASSERT_CALLS("kind=openmp;name=omp loop @ *", 12 + 12 + 3);
    ASSERT_CALLS("kind=openmp;name=omp sections @ *", 12);
    ASSERT_CALLS("kind=openmp;name=omp single @ *", 4 + 1 + 1);
    ASSERT_CALLS("kind=openmp;name=omp ordered @ *", 24);
    ASSERT_CALLS("kind=openmp;name=omp critical @ *", 24);
    ASSERT_CALLS("kind=wait;name=omp critical wait @ *", 24);
    ck_assert_double_le(table_sum(&table, "kind=wait;name=omp lock wait @ *", "calls"), 36);
    ASSERT_CALLS("kind=openmp;name=omp task @ *", 2 * 88 + 5 + 3);
    ASSERT_CALLS("kind=wait;name=omp taskwait @ *", 88);
}

static void check_places(void)
{
    ASSERT_CALLS(at("omp parallel", "/* shared */"), 12);
    ASSERT_CALLS(at("omp parallel", "/* outer */"), 2);
    ASSERT_CALLS(at("omp parallel", "/* inner */"), 4);
    ASSERT_CALLS(at("omp loop", "/* combined */"), 3);
    ASSERT_CALLS(at("omp critical", "/* unnamed */"), 12);
    ASSERT_CALLS(at("omp barrier", "/* explicit */"), 12);
    ASSERT_CALLS(at("omp task", "/* left */"), 88);
}

static void check_constructs(const char *compiler, const char *flags)
{
    RUN("PROF_CC=%s prof_cc.sh --prof-all -fopenmp %s " PROGRAMS "constructs.c", compiler, flags);
    ck_assert_str_eq(run_program("./a.out"), CONSTRUCTS_OUTPUT);
    check_counts();
    check_places();
    ASSERT_CALLS("name=fibonacci", 177);
    /* Every thread's calls lie under the region, and the region under main. */
    char *callers = RUN("pprof --callers share_work");
    ASSERT_CONTAINS(callers, " 12  omp parallel @ constructs.c:");
    ASSERT_CONTAINS(RUN("pprof --callees main"), " 12  omp parallel @ constructs.c:");
    ASSERT_CALLS("name=main", 1);
}

START_TEST(libgomp_counts_each_construct_at_its_place)
{
    static const char *const flags[] = {"-O2 -Wl,--as-needed", "-O0 -g", "-O2 -static"};
    check_constructs("gcc", flags[_i]);
    ASSERT_CALLS("name=omp loop @ share_work #1;file=*/constructs.c", 12);
    ASSERT_CALLS("name=omp implicit barrier @ share_work #*", 4 * 12);
}

START_TEST(libomp_counts_each_construct_at_its_place)
{
    check_constructs("clang", "-O2");
    ASSERT_CALLS(at("omp loop", "schedule(dynamic, 2)"), 12);
}

static void check_times(const char *compiler)
{
    RUN("PROF_CC=%s prof_cc.sh -O2 -fopenmp " PROGRAMS "times.c", compiler);
    run_program("./a.out");
    /* The second of these waits is still open when the program ends. */
    ASSERT_SECONDS("name=omp closing barrier @ times.c:12;thread=1", "exclusive", 0.4);
    ASSERT_SECONDS("name=omp closing barrier @ times.c:12;thread=0", "exclusive", 0);
    ASSERT_SECONDS("kind=wait;name=omp idle", "exclusive", 0.4);
    ASSERT_SECONDS("name=omp critical wait @ *", "exclusive", 0.2);
    ASSERT_SECONDS("name=omp critical @ *", "inclusive", 0.4);
    ASSERT_SECONDS("name=omp lock wait @ *", "exclusive", 0.2);
    ASSERT_SECONDS("name=omp task @ *;thread=1", "inclusive", 0.15);
    ASSERT_SECONDS("name=omp closing barrier @ times.c:39", "inclusive", 0.15);
    ASSERT_SECONDS("kind=root;thread=1", "exclusive", 0);

    char *report = RUN("pprof --openmp");
    ASSERT_CONTAINS(report, "waiting: idle between regions");
    double imbalance =
        atof(RUN("pprof --openmp | awk '/parallel @ times.c:12 in uneven/ { print $9 }'"));
    ck_assert_double_eq_tol(imbalance, 40, 8);
    ck_assert_double_eq_tol(atof(strstr(report, "Serial: ") + strlen("Serial: ")), 400, 90);
}

START_TEST(libgomp_parts_work_from_waiting)
{
    check_times("gcc");
}

START_TEST(libomp_parts_work_from_waiting)
{
    check_times("clang");
}

static void check_preloaded(const char *compiler)
{
    RUN("%s -O2 -g -fopenmp " PROGRAMS "constructs.c", compiler);
    ck_assert_str_eq(run_program(PRELOAD "./a.out"), CONSTRUCTS_OUTPUT);
    check_counts();
    ASSERT_CALLS(at("omp parallel", "/* shared */"), 12);
    ck_assert_str_eq(run_program("PROF_OPENMP=0 " PRELOAD "./a.out"), CONSTRUCTS_OUTPUT);
    ck_assert_uint_eq(table_count(&table, "name=omp *"), 0);
}

START_TEST(libgomp_is_measured_without_a_rebuild)
{
    check_preloaded("gcc");
}

START_TEST(libomp_is_measured_without_a_rebuild)
{
    check_preloaded("clang");
}

START_TEST(a_program_without_lines_names_the_routine)
{
    RUN("PROF_CC=gcc prof_cc.sh -O2 -fopenmp " PROGRAMS "constructs.c && strip a.out");
    run_program("./a.out");
    check_counts();
    ASSERT_CALLS("name=omp parallel @ make_tasks #1;file=*/constructs.c", 3);
}

START_TEST(lines_outlive_the_binary_once_read)
{
    RUN("PROF_CC=gcc prof_cc.sh -O2 -fopenmp " PROGRAMS "constructs.c");
    run_program("./a.out && cp -r prof-runs unread");
    run_program("rm -f a.out unread/*/binary-*");
    check_places();
    ASSERT_CONTAINS(RUN("pprof --openmp unread"), "omp parallel @ make_tasks #1");
}

START_TEST(a_library_named_in_place_of_the_flag_is_measured)
{
    RUN("export PROF_CC=gcc; prof_cc.sh -O2 -fopenmp -c " PROGRAMS "constructs.c && "
        "prof_cc.sh constructs.o \"$(gcc -print-file-name=libgomp.so)\"");
    run_program("./a.out");
    check_counts();
}

/* As in Python's packages, each of which may bring libgomp under a name of its own. */
START_TEST(plugins_keep_their_own_copies_of_libgomp)
{
    RUN("gcc -O2 -fopenmp -shared -fPIC " PROGRAMS "plugin.c -o one.so -Wl,-rpath,\"$PWD\" && "
        "gcc " PROGRAMS
        "host.c -ldl && rename() { LC_ALL=C sed 's/libgomp[.]so/libgom2.so/g'; } && "
        "rename <one.so >two.so && rename <\"$(gcc -print-file-name=libgomp.so)\" >libgom2.so.1");
    ck_assert_str_eq(run_program(PRELOAD "./a.out ./one.so ./two.so ./one.so"), "6\n6\n6\n");
    ASSERT_CALLS("name=omp parallel @ *", 5 * 3);
    ASSERT_CALLS("name=omp critical @ *", 5 * 3);
}

START_TEST(fortran_constructs_are_measured)
{
    RUN("prof_f90.sh -O2 -fopenmp " PROGRAMS "regions.f90");
    ck_assert_str_eq(run_program("./a.out"), "110\n");
    ASSERT_CALLS("name=omp parallel @ regions.f90:17", 6);
    ASSERT_CALLS("name=omp loop @ regions.f90:*", 6);
    ASSERT_CALLS("name=omp critical @ regions.f90:7", 20);
    ck_assert_double_le(table_sum(&table, "name=omp lock wait @ *", "calls"),
                        4); /* the first is free */
}

START_TEST(waits_inside_the_cxx_library_are_measured)
{
    RUN("prof_cxx.sh -O2 -fopenmp " PROGRAMS "library.cpp");
    ck_assert_str_eq(run_program("./a.out"), "45 190\n");
    ASSERT_SECONDS("name=condition wait", "exclusive", 0.2);
    ASSERT_CALLS("name=join wait", 1);
    ASSERT_CALLS("name=omp parallel @ library.cpp:11", 4);
}

START_TEST(blocked_threads_are_waiting)
{
    RUN("prof_cc.sh -O2 -pthread %s " PROGRAMS "waits.c", _i ? "-static" : "");
    ck_assert_str_eq(run_program("./a.out"), "cleaned up\n1 1 1 1\n");
    static const char *const waits[] = {"mutex", "rwlock", "condition", "semaphore", "barrier"};
    for (size_t i = 0; i < LENGTH(waits); i++)
        ASSERT_SECONDS(text_of("kind=wait;name=%s wait;thread=1", waits[i]), "exclusive", 0.2);
    ASSERT_SECONDS("kind=wait;name=join wait", "exclusive", 0.2);
    ASSERT_SECONDS("name=blocked", "exclusive", 0);
    ASSERT_CONTAINS(RUN("pprof --openmp"), "mutex wait in blocked");
    ASSERT_LACKS(RUN("pprof --openmp"), "in free_locks");
    /* A cancelled wait has ended by the time that the program's handler runs. */
    ASSERT_LACKS(RUN("pprof --callers clean_up"), "condition wait");
}

START_TEST(memory_is_bounded_when_threads_come_and_go)
{
    RUN("PROF_CC=gcc prof_cc.sh -O2 -fopenmp " PROGRAMS "churn.c");
    struct outcome few = shell("OMP_WAIT_POLICY=passive ./a.out 500");
    struct outcome many = shell("OMP_WAIT_POLICY=passive ./a.out 5000");
    ck_assert_int_eq(few.status | many.status, 0);
    ck_assert_double_lt(many.peak_memory, few.peak_memory + 4e6);
    table = table_export("csv");
    ASSERT_CALLS("name=visit", 5000);
    ASSERT_CALLS("name=omp parallel @ *", 10000);
    ASSERT_CALLS("name=omp critical @ *", 10000);
    ck_assert_uint_le(table_count(&table, "kind=root"), 600);
}

/* The call paths that end in a routine, one to a line, without lines and numbers. */
static char *paths_to(const char *routine)
{
    return RUN("prof export --format folded | sed -n 's/ @ [^;]*//g; s/;%s [0-9]*$//p' | sort -u",
               routine);
}

static void check_teams(const char *compiler, int teams, const char *league)
{
    RUN("PROF_CC=%s prof_cc.sh -O2 -fopenmp " PROGRAMS "teams.c", compiler);
    long leaves = atol(run_program(text_of("KMP_TEAMS_THREAD_LIMIT=4 ./a.out %d", teams)));
    ck_assert_int_ge(leaves, 18);
    ASSERT_CALLS("name=leaf", leaves);
    ck_assert_str_eq(paths_to("leaf"), text_of("%s\n%s;omp parallel;omp task\n", league, league));
    ck_assert_str_eq(paths_to("afterwards"), "main\n");
}

START_TEST(libgomp_measures_teams_on_the_host)
{
    check_teams("gcc", _i + 1, "main;league");
}

START_TEST(libomp_measures_teams_on_the_host)
{
    check_teams("clang", _i + 1, "main;league;omp parallel");
}

static void check_tasks(const char *compiler, int threads)
{
    RUN("PROF_CC=%s prof_cc.sh -O2 -fopenmp " PROGRAMS "tasks.c", compiler);
    ck_assert_str_eq(run_program(text_of("OMP_NUM_THREADS=%d ./a.out", threads)), "524\n");
    ASSERT_CALLS("name=in_untied", 1600);
    static const char *const in_tasks[] = {"in_untied", "in_tied", "in_child"};
    for (size_t i = 0; i < LENGTH(in_tasks); i++)
        ck_assert_str_eq(paths_to(in_tasks[i]), "main;omp parallel;omp task\n");
    ck_assert_str_eq(paths_to("in_creator"), "main;omp parallel;omp single;create\n");
    ck_assert_str_eq(paths_to("in_region"), "main;omp parallel\n");
}

START_TEST(libgomp_tasks_keep_their_data_and_place)
{
    check_tasks("gcc", _i + 1);
    ASSERT_CALLS("name=in_detached", _i);
}

START_TEST(libomp_tasks_keep_their_place_when_resumed)
{
    check_tasks("clang", _i + 1);
}

START_TEST(any_number_of_task_constructs_is_measured)
{
    RUN("{ echo 'volatile int n; int main(void) {'; yes '_Pragma(\"omp task\") n++;' | head -n "
        "1100;"
        "echo '}'; } >many.c && PROF_CC=gcc prof_cc.sh -fopenmp many.c");
    run_program("./a.out");
    ASSERT_CALLS("name=omp task @ *", 1100);
}

START_TEST(waits_for_earlier_iterations_are_not_work)
{
    RUN("PROF_CC=gcc prof_cc.sh -O2 -fopenmp " PROGRAMS "wavefront.c");
    ck_assert_str_eq(run_program("./a.out"), "6\n");
    ck_assert_double_gt(table_sum(&table, "name=omp ordered wait @ *", "exclusive"), 0.05);
}

START_TEST(every_kind_of_lock_answers_as_in_a_plain_build)
{
    const char *flags = _i ? "-static" : "";
    RUN(CONFIGURED_CC " -pthread %s " PROGRAMS "locks.c -o plain", flags);
    RUN("prof_cc.sh -pthread %s " PROGRAMS "locks.c", flags);
    ck_assert_str_eq(run_program("./a.out"), RUN("./plain"));
    ASSERT_CALLS("name=rwlock wait", 2);
    ASSERT_CALLS("name=mutex wait", _i ? 0 : 1);
    ASSERT_CALLS("name=condition wait", _i ? 0 : 1);
}

static bool builds(const char *compiler)
{
    return !shell("%s -fopenmp " PROGRAMS "churn.c -o /dev/null", compiler).status;
}

void add_tests(void)
{
    const char *no_gomp = builds("gcc") ? NULL : "gcc has no OpenMP";
    const char *no_omp = builds("clang") ? NULL : "clang or libomp is not installed";
    const char *no_lines = HAVE_ELFUTILS && HAVE_CLANG ? NULL : "needs elfutils and libclang";
    add_test(libgomp_counts_each_construct_at_its_place, 3, no_gomp ?: no_lines);
    add_test(libomp_counts_each_construct_at_its_place, 1, no_omp ?: no_lines);
    add_test(libgomp_parts_work_from_waiting, 1, no_gomp ?: no_lines);
    add_test(libomp_parts_work_from_waiting, 1, no_omp ?: no_lines);
    add_test(libgomp_is_measured_without_a_rebuild, 1, no_gomp ?: no_lines);
    add_test(libomp_is_measured_without_a_rebuild, 1, no_omp ?: no_lines);
    add_test(a_program_without_lines_names_the_routine, 1, no_gomp ?: no_lines);
    add_test(lines_outlive_the_binary_once_read, 1, no_gomp ?: no_lines);
    add_test(a_library_named_in_place_of_the_flag_is_measured, 1, no_gomp);
    add_test(plugins_keep_their_own_copies_of_libgomp, 1, no_gomp);
    add_test(fortran_constructs_are_measured, 1, *CONFIGURED_FC ? no_lines : "no Fortran compiler");
    add_test(waits_inside_the_cxx_library_are_measured, 1, no_gomp ?: no_lines);
    add_test(blocked_threads_are_waiting, 2, NULL);
    add_test(libgomp_measures_teams_on_the_host, 2, no_gomp ?: no_lines);
    add_test(libomp_measures_teams_on_the_host, 2, no_omp ?: no_lines);
    add_test(libgomp_tasks_keep_their_data_and_place, 2, no_gomp ?: no_lines);
    add_test(libomp_tasks_keep_their_place_when_resumed, 2, no_omp ?: no_lines);
    add_test(any_number_of_task_constructs_is_measured, 1, no_gomp ?: no_lines);
    add_test(waits_for_earlier_iterations_are_not_work, 1, no_gomp ?: no_lines);
    add_test(every_kind_of_lock_answers_as_in_a_plain_build, 2, no_lines);
    add_test(memory_is_bounded_when_threads_come_and_go, 1, no_gomp);
}
