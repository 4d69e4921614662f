/* Python. What depends on the version runs on python3, and on each python3.N that is in PATH. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/python/layout.h"
#include "test/support/json_output.h"
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/python/"
#define MODULE_PATH "PYTHONPATH=" BUILD_DIR "/lib/prof/python "

static const char *pythons[NEWEST_PYTHON + 1];
static size_t python_count;

/* The seconds on the paths that match a basic regular expression, less the files of namesakes. */
static double seconds_on(const char *path)
{
    return strtod(RUN("prof export --format folded | sed 's/ ([^;]*)//g' | grep -e '%s' | "
                      "awk '{ sum += $NF } END { print sum / 1e6 }'",
                      path),
                  NULL);
}

START_TEST(a_script_and_its_extension_make_one_tree)
{
    RUN("prof_cc.sh -O1 -g -shared -fPIC -o extension.so " PROGRAMS "extension.c");
    char *clocked = RUN("prof run -- %s " PROGRAMS "tree.py", pythons[_i]);
    double step = strtod(clocked, &clocked), assemble = strtod(clocked, NULL);
    struct table table = table_export("csv");
    ASSERT_NEAR(table_sum(&table, "name=Solver.step;file=*/tree.py;line=13", "inclusive"), step,
                0.3);
    ASSERT_NEAR(table_sum(&table, "name=assemble;file=*/tree.py;line=20", "inclusive"), assemble,
                0.6);
    ck_assert_uint_eq(
        table_count(&table, "name=*EvalFrame*") + table_count(&table, "name=Py_*Main") +
            table_count(&table, "name=python3*") + table_count(&table, "name=libpython*"),
        0);
    ck_assert_double_eq(table_sum(&table, "name=kernel;kind=routine", "calls"), 1);

    static const char *const paths[] = {
        "^<module>;main;solve;Solver.step",
        "^<module>;main;solve;compute;.*ffi_call.*;drive;kernel",
        "^<module>;main;solve;compute;.*;drive;.*;called_back;assemble_for_others",
        "^<module>;main;produce;assemble_for_others",
        "^<module>;main;.*run_until_complete;.*;serve;assemble_for_others",
        "^<module>;main;rest;.*(blocked)"};
    for (size_t i = 0; i < LENGTH(paths); i++)
        ck_assert_msg(seconds_on(paths[i]) > 0.01, "no time on %s", paths[i]);
    RUN("pprof --lines | grep '[0-9]%% *[0-9][0-9.]*%% *16  .*# the hot line'");
}
END_TEST

START_TEST(counts_equal_those_of_cprofile)
{
    ck_assert_str_eq(RUN("prof run --calls 'counted:*' -- %s " PROGRAMS "counted.py", pythons[_i]),
                     RUN("%s " PROGRAMS "counted.py", pythons[_i]));
    struct table table = table_export("csv");
    char *counts = RUN("%s " PROGRAMS "counted.py cProfile", pythons[_i]);
    size_t functions = 0;
    for (char *line; (line = strsep(&counts, "\n")) && *line; functions++) {
        long number = strtol(line, &line, 10);
        ck_assert_msg(table_sum(&table, text_of("kind=routine;line=%ld", number), "calls") ==
                          strtod(line, NULL),
                      "the function on line %ld has not%s calls", number, line);
    }
    ck_assert_uint_eq(functions, 13);
    static const char *const names[] = {"Solver.step", "Solver.Cell.größe", "Solver.__getitem__",
                                        "traced.<locals>.wrapper"};
    for (size_t i = 0; i < LENGTH(names); i++)
        ck_assert_double_eq(table_sum(&table, text_of("name=%s", names[i]), "calls"), 50000);
    ck_assert_uint_eq(table_count(&table, "kind=routine"),
                      table_count(&table, "kind=routine;file=*/counted.py"));
}
END_TEST

/* From 3.11 on a recursion needs no C stack, and from 3.12 on a fork warns of other threads. */
START_TEST(the_program_is_unchanged)
{
    save_file("app.py", "import os, sys\n"
                        "def down(n): return n and 1 + down(n - 1)\n"
                        "sys.setrecursionlimit(10 ** 6)\n"
                        "print(down(100000 if sys.version_info >= (3, 11) else 5000), flush=True)\n"
                        "if not os.fork(): os._exit(0)\n"
                        "print(os.wait()[1], sys.path, sys.getprofile(), sys.gettrace())\n");
    struct outcome measured = shell("prof run -q --calls down -- %s app.py", pythons[_i]);
    ck_assert_str_eq(measured.errors, "");
    ck_assert_str_eq(measured.output, RUN("%s app.py", pythons[_i]));
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=down", "calls"), strtod(measured.output, NULL) + 1);
}
END_TEST

START_TEST(patterns_choose_by_name_class_and_file)
{
    struct outcome outcome =
        shell("prof run -q --calls 'step,Cell.*,asyncio.tasks:gather,main,absent' -- %s " PROGRAMS
              "counted.py",
              *pythons);
    ASSERT_CONTAINS(outcome.errors, "'absent'");
    ASSERT_LACKS(outcome.errors, "'step'");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=Solver.*", "calls"), 150000);
    ck_assert_double_eq(table_sum(&table, "name=gather", "calls"), 1);
    ck_assert_double_eq(table_sum(&table, "name=fibonacci", "calls"), 0);
    ck_assert_uint_eq(table_count(&table, "kind=routine"),
                      table_count(&table, "kind=routine;file=*.py*") +
                          table_count(&table, "kind=routine;file=<frozen *"));
}
END_TEST

START_TEST(waiting_for_the_lock_is_a_finding)
{
    RUN("prof run -- %s " PROGRAMS "workers.py compute", *pythons);
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "name=GIL wait;kind=wait", "exclusive"), 0.3);
    ck_assert_double_gt(seconds_on(";Thread.run;compute;GIL wait"), 0.2);
    ASSERT_CONTAINS(RUN("prof summary"), "Waiting for Python's GIL in compute");

    RUN("prof run -- %s " PROGRAMS "workers.py doze", *pythons);
    ck_assert_double_gt(seconds_on(";Thread.run;doze;.*(blocked)"), 0.3);
    ASSERT_LACKS(RUN("prof summary"), "Waiting for Python's GIL");
}
END_TEST

START_TEST(each_process_of_multiprocessing_is_measured)
{
    RUN("prof run -- %s " PROGRAMS "workers.py fork spawn", *pythons);
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=compute;file=*/workers.py"), 2);
    ck_assert_double_gt(table_sum(&table, "name=compute", "inclusive"), 0.2);
}
END_TEST

START_TEST(a_pattern_may_match_in_the_workers_alone)
{
    struct outcome outcome =
        shell("prof run --calls compute,absent -- %s " PROGRAMS "workers.py spawn", *pythons);
    ASSERT_CONTAINS(outcome.errors, "matches 'absent'");
    ASSERT_LACKS(outcome.errors, "matches 'compute'");
}
END_TEST

START_TEST(a_stripped_extension_has_the_names_that_python_calls)
{
    save_file("fast.c",
              "void *PyLong_FromLong(long), *PyCFunction_NewEx(void *, void *, void *);\n"
              "static void *spin(void *module, void *none)\n"
              "{ for (volatile int i = 0; i < 200000000; i++); return PyLong_FromLong(0); }\n"
              "static struct { char *name; void *code; long flags; char *text; }\n"
              "    methods[2] = {{\"work\", spin, 4}};\n"
              "void *first(void) { return PyCFunction_NewEx(methods, 0, 0); }\n");
    RUN(CONFIGURED_CC " -s -shared -fPIC fast.c -o fast.abi3.so");
    RUN("prof run -- %s -c 'import ctypes; first = ctypes.PyDLL(\"./fast.abi3.so\").first; "
        "first.restype = ctypes.py_object; first()()'",
        *pythons);
    ck_assert_double_gt(seconds_on(";fast.work "), 0.01);
}
END_TEST

START_TEST(garbage_collection_has_a_row)
{
    save_file("app.py", "import gc, time\n"
                        "def collect():\n"
                        "    while time.process_time() < 0.2: gc.collect()\n"
                        "collect()\n");
    RUN("prof run -- %s app.py", *pythons);
    ck_assert_double_gt(seconds_on("^<module>;collect;(garbage collection)"), 0.05);
}
END_TEST

START_TEST(a_namesake_says_its_file_once)
{
    save_file("other.py", "import time\n"
                          "while time.process_time() < 0.1: sum(range(9999))\n");
    save_file("app.py", "import other, time\n"
                        "while time.process_time() < 0.2: sum(range(9999))\n");
    RUN("prof run -- %s app.py", *pythons);
    ASSERT_CONTAINS(RUN("pprof"), "<module> (app.py)");
    ASSERT_CONTAINS(RUN("prof summary"), "<module> (app.py:1)");
    ASSERT_CONTAINS(RUN("pprof -a"), "<module>  app.py:1");
}
END_TEST

static json_t *line_in(json_t *report, const char *place)
{
    size_t i;
    json_t *row;
    json_array_foreach (json_at(report, "tables.python_lines.rows"), i, row)
        if (!strcmp(basename(text_at(row, "place")), place))
            return row;
    ck_abort_msg("no row for %s", place);
    return NULL;
}

START_TEST(memory_and_io_go_to_the_line)
{
    RUN("PROF_TRACK_MEMORY=1 PROF_TRACK_IO=1 prof run -- %s " PROGRAMS "resources.py", *pythons);
    json_t *memory = json_at(JSON_FROM("pprof --memory --json"), "memory");
    json_t *io = json_at(JSON_FROM("pprof --io --json"), "io");
    ASSERT_NEAR(number_at(line_in(memory, "resources.py:6"), "held"), 30e6, 0.05);
    ASSERT_NEAR(number_at(line_in(memory, "resources.py:9"), "allocated"), 32e6, 0.2);
    ck_assert_double_eq(number_at(line_in(io, "resources.py:15"), "written"), 7000);
    ck_assert_double_eq(number_at(line_in(io, "resources.py:15"), "writes"), 7);
    ck_assert_double_eq(number_at(line_in(io, "resources.py:16"), "written"), 500);
    ASSERT_CONTAINS(RUN("pprof --io"), "=> save => write");
    for (int i = 1; i <= 4; i++)
        ASSERT_NEAR(number_at(line_in(memory, text_of("made%d:1", i)), "allocated"), i * 1e6, 0.01);
}
END_TEST

START_TEST(the_module_measures_only_under_prof)
{
    struct outcome measured = shell("prof run -q -- %s -B " PROGRAMS "annotated.py", pythons[_i]);
    ck_assert_str_eq(measured.errors, "");
    ck_assert_str_eq(measured.output, RUN("mkdir plain && cd plain && " MODULE_PATH
                                          "%s -B " PROGRAMS "annotated.py && ls",
                                          pythons[_i]));
    static const struct {
        const char *filter;
        double calls;
    } timers[] = {{"name=bare;kind=timer", 2},
                  {"name=Grid.make;kind=timer", 1},
                  {"name=failing;kind=phase", 1},
                  {"name=generator", 4},
                  {"name=coroutine", 4},
                  {"name=stream;kind=timer", 5},
                  {"name=step[[]*;kind=phase", 3},
                  {"name=größe", 3},
                  {"name=by hand", 1}};
    struct table table = table_export("csv"), events = table_export("events-csv");
    for (size_t i = 0; i < LENGTH(timers); i++)
        ck_assert_msg(table_sum(&table, timers[i].filter, "calls") == timers[i].calls, "%s",
                      timers[i].filter);
    ck_assert_double_lt(table_sum(&table, "name=coroutine", "inclusive"), 0.1);
    ck_assert_uint_eq(table_count(&table, "file=*/prof.py;name=_*"), 0);
    ck_assert_double_eq(table_sum(&events, "name=residual", "sum"), 4.5);
    ASSERT_CONTAINS(RUN("pprof --metadata"), "(4, 4)");
}
END_TEST

START_TEST(a_module_of_the_users_comes_first_and_bad_names_are_errors)
{
    ASSERT_CONTAINS(shell("prof run -q -- %s -B -c 'import prof; prof.start(3)'", *pythons).errors,
                    "TypeError");
    save_file("prof.py", "print('mine')\n");
    ck_assert_str_eq(RUN("prof run -- %s -c 'import prof'", *pythons), "mine\n");
}
END_TEST

START_TEST(a_crash_shows_the_python_lines)
{
    save_file("app.py", "import ctypes\n"
                        "def read():\n"
                        "    ctypes.string_at(8)\n"
                        "read()\n");
    ck_assert_int_eq(
        shell("prof run -- %s %s app.py", *pythons, _i ? "-X faulthandler" : "").status,
        128 + SIGSEGV);
    char *report = RUN("pprof");
    ASSERT_CONTAINS(report, "read  app.py:3");
    ASSERT_LACKS(report, "EvalFrame");
    ASSERT_LACKS(report, "profrt_");
}
END_TEST

START_TEST(mpi_lies_below_its_python_caller)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    RUN("%s -shared -fPIC -o ranks.so " PROGRAMS "ranks.c", mpi.cc);
    RUN("prof run -- %s -n 2 %s " PROGRAMS "ranks.py", mpi.launcher, *pythons);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Barrier", "calls"), 2);
    ck_assert_double_gt(table_sum(&table, "name=work;rank=1", "inclusive"), 0.2);
    ck_assert_double_gt(seconds_on("^<module>;exchange;.*MPI_Barrier"), 0.1);
}
END_TEST

START_TEST(an_unknown_version_gets_one_line_and_native_stacks)
{
    save_file("future.c", "#include <time.h>\n"
                          "char _Py_NoneStruct;\n"
                          "const char *Py_GetVersion(void) { return \"3.99.0 (main)\"; }\n"
                          "void evaluate(void) { while (clock() < CLOCKS_PER_SEC / 10); }\n"
                          "int main(void) { evaluate(); }\n");
    RUN(CONFIGURED_CC " -rdynamic -o python3.99 future.c");
    ck_assert_str_eq(shell("prof run -q -- ./python3.99").errors,
                     "prof: Python 3.99.0 gets native stacks: prof knows the ordinary builds of "
                     "CPython 3.9 to 3.14\n");
    ck_assert_double_gt(seconds_on("^main;evaluate"), 0.05);
}
END_TEST

static void find_pythons(void)
{
    bool is_found[NEWEST_PYTHON + 1] = {false};
    for (int i = OLDEST_PYTHON - 1; i <= NEWEST_PYTHON; i++) {
        const char *name = i < OLDEST_PYTHON ? "python3" : text_of("python3.%d", i);
        char *answer = shell("%s -c 'import ctypes, sys; print(sys.version_info[1], "
                             "sys.abiflags or sys.executable, end=\"\")'",
                             name)
                           .output;
        long version = strtol(answer, &answer, 10);
        if (version >= OLDEST_PYTHON && version <= NEWEST_PYTHON && !is_found[version] &&
            strchr(answer, '/')) {
            is_found[version] = true;
            pythons[python_count++] = answer + 1;
        }
    }
}

void add_tests(void)
{
    find_pythons();
    const char *absence = python_count ? NULL : "needs CPython 3.9 to 3.14";
    int versions = python_count ? (int)python_count : 1;
    add_test(a_script_and_its_extension_make_one_tree, versions,
             HAVE_CLANG ? absence : "needs libclang");
    add_test(counts_equal_those_of_cprofile, versions, absence);
    add_test(the_program_is_unchanged, versions, absence);
    add_test(the_module_measures_only_under_prof, versions, absence);
    add_test(a_module_of_the_users_comes_first_and_bad_names_are_errors, 1, absence);
    add_test(patterns_choose_by_name_class_and_file, 1, absence);
    add_test(waiting_for_the_lock_is_a_finding, 1, absence);
    add_test(each_process_of_multiprocessing_is_measured, 1, absence);
    add_test(a_pattern_may_match_in_the_workers_alone, 1, absence);
    add_test(a_stripped_extension_has_the_names_that_python_calls, 1,
             HAVE_ELFUTILS ? absence : "needs elfutils");
    add_test(garbage_collection_has_a_row, 1, absence);
    add_test(a_namesake_says_its_file_once, 1, absence);
    add_test(memory_and_io_go_to_the_line, 1, absence);
    add_test(a_crash_shows_the_python_lines, 2, absence);
    add_test(mpi_lies_below_its_python_caller, 1, absence ?: test_mpi(CONFIGURED_MPI).absence);
    ADD_TEST(an_unknown_version_gets_one_line_and_native_stacks);
}
