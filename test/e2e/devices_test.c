/* OpenCL on PoCL, OpenACC and OpenMP's target on the host, and Open MPI's OpenSHMEM. */
#include <stdlib.h>

#include "test/support/devices.h"
#include "test/support/gpu.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define OFFLOADING " -O1 -g -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu "
#define PYTHON "/usr/bin/python3"

struct expectation {
    const char *array, *key, *pattern, *figure;
    double value;
};

static json_t *check_figures(const struct expectation *expected, size_t count)
{
    json_t *gpu = JSON_FROM("prof export --format gpu-json");
    for (; count--; expected++) {
        json_t *row = row_where(gpu, expected->array, expected->key, expected->pattern);
        ck_assert_msg(number_at(row, expected->figure) == expected->value, "%s has %s %g, not %g",
                      expected->pattern, expected->figure, number_at(row, expected->figure),
                      expected->value);
    }
    return gpu;
}

static void check_opencl(const char *command, const char *plain_output)
{
    static const struct expectation expected[] = {
        {"work", "name", "increment", "count", 404},
        {"work", "name", "increment", "grid.0", 16},
        {"work", "name", "increment", "block.0", 64},
        {"work", "name", "Copy host to device", "bytes", 4096 + 16 * 4 * 2 + 8 * 4 * 16},
        {"work", "name", "Copy device to host", "bytes", 4096},
        {"work", "name", "Copy within device", "bytes", 100},
        {"work", "name", "Copy in shared virtual memory", "bytes", 1000},
        {"work", "name", "Memset", "bytes", 8192},
        {"work", "name", "Unmap from host", "bytes", 40},
        {"work", "name", "Device memory", "bytes", 4096 + 8192 + 8 * 8 * 16},
        {"paths", "path", "main => behind_gate => *clEnqueueNDRangeKernel", "count", 300},
        {"paths", "path", "main => timed_steps => *", "stream", 5},
        {"calls", "name", "clEnqueueNDRangeKernel", "calls", 405},
        {"calls", "name", "clWaitForEvents", "calls", 100},
        {"devices", "name", "*", "held_memory", 4096},
    };
    struct outcome outcome = shell(WITH_POCL "%s", command);
    ck_assert_str_eq(outcome.output, plain_output);
    json_t *gpu = check_figures(expected, LENGTH(expected));
    ck_assert_uint_eq(length_at(gpu, "cautions"), 0);
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "main => timed_steps => *"), "seconds",
                  strtod(outcome.errors, NULL));
    struct table table = table_export("csv");
    ck_assert(table_sum(&table, "name=increment", "calls") == 404);
}

START_TEST(opencl_is_exact_and_unseen)
{
    RUN(CONFIGURED_CC " -o plain " DEVICE_PROGRAMS "opencl.c -pthread -lOpenCL && " CONFIGURED_CC
                      " -DBY_DLOPEN -o opening " DEVICE_PROGRAMS "opencl.c -pthread -ldl && "
                      "prof_cc.sh -o probed " DEVICE_PROGRAMS "opencl.c -pthread -lOpenCL");
    char *plain = RUN(WITH_POCL "./plain");
    check_opencl("prof run -q ./plain", plain);
    check_opencl("prof run -q ./opening", plain);
    /* As in a child of that program's: the whole runtime is then loaded late. */
    check_opencl("OPENCL_LAYERS=" BUILD_DIR "/lib/prof/gpu.so ./plain", plain);
    check_opencl(HAVE_ZSTD ? "PROF_TRACE=1 ./probed" : "./probed", plain);
    if (HAVE_ZSTD)
        ck_assert_int_ge(atoi(RUN("prof export --format perfetto -o t.json >&2 && "
                                  "gzip -dcf t.json | grep -ao increment | wc -l")),
                         404);

    json_t *gpu = JSON_FROM(WITH_POCL "./probed threads && prof export --format gpu-json");
    ASSERT_FIGURE(row_where(gpu, "work", "name", "increment"), "count", 1100);
    ck_assert_uint_eq(length_at(gpu, "cautions"), 0);

    ck_assert_int_eq(shell(WITH_POCL "./probed die").status, 143);
    gpu = JSON_FROM("prof export --format gpu-json");
    ASSERT_FIGURE(row_where(gpu, "work", "name", "increment"), "count", 2);
    ASSERT_FIGURE(gpu, "untimed", 1);
}
END_TEST

START_TEST(launches_from_python_have_its_functions)
{
    save_file("steps.py", "import ctypes\ndef simulate():\n"
                          "    ctypes.CDLL('./steps.so').main(0, None)\nsimulate()\n");
    RUN(CONFIGURED_CC " -shared -fPIC -o steps.so " DEVICE_PROGRAMS
                      "opencl.c -pthread -lOpenCL && " WITH_POCL "prof run -q " PYTHON " steps.py");
    ASSERT_FIGURE(row_where(JSON_FROM("prof export --format gpu-json"), "paths", "path",
                            "<module>* => simulate => clEnqueueReadBuffer"),
                  "bytes", 4096);
}
END_TEST

START_TEST(openacc_constructs_have_their_lines)
{
    static const struct expectation expected[] = {
        {"work", "name", "acc kernel @ openacc.c:8", "count", 20},
        {"work", "name", "acc kernel @ openacc.c:29", "count", 1},
        {"paths", "path", "main => step => *acc parallel @ openacc.c:8", "count", 20},
        {"calls", "name", "acc data @ openacc.c:22", "calls", 1},
        {"calls", "name", "acc end data @ openacc.c:22", "calls", 1},
        {"calls", "name", "acc update @ openacc.c:26", "calls", 1},
        {"calls", "name", "acc enter data @ openacc.c:28", "calls", 1},
        {"calls", "name", "acc exit data @ openacc.c:33", "calls", 1},
    };
    RUN("%s -O2 -fopenacc " DEVICE_PROGRAMS "openacc.c", _i ? "PROF_CC=gcc prof_cc.sh" : "gcc -g");
    ck_assert_str_eq(RUN("ACC_DEVICE_TYPE=host %s ./a.out", _i ? "" : "prof run -q"), "20000\n");
    ck_assert_uint_eq(length_at(check_figures(expected, LENGTH(expected)), "cautions"), 0);
    struct table table = table_export("csv");
    ck_assert(table_sum(&table, "kind=openacc;name=acc parallel @ openacc.c:8;line=8", "calls") ==
              20);
}
END_TEST

/* Users know OpenMP's workers by its numbers, which an earlier thread puts out of step with prof's.
 */
START_TEST(a_workers_launch_has_its_own_path)
{
    save_file("team.c",
              "#include <omp.h>\n#include <pthread.h>\nvolatile int x;\n"
              "void *early(void *p) { for (;;) x++, sched_yield(); }\n"
              "void launch(void) {\n#pragma acc parallel\nx++; }\n"
              "int main(void) { pthread_create(&(pthread_t){0}, 0, early, 0); while (!x);\n"
              "#pragma omp parallel num_threads(2)\nif (omp_get_thread_num()) launch(); }\n");
    RUN("PROF_CC=gcc prof_cc.sh --prof-all -fopenmp -fopenacc team.c && ACC_DEVICE_TYPE=host "
        "./a.out");
    ASSERT_CONTAINS(text_at(JSON_FROM("prof export --format gpu-json"), "paths.0.path"),
                    "launch => acc parallel @ team.c:6");
}
END_TEST

START_TEST(other_devices_lack_times_and_repeated_copies_are_found)
{
    static const struct expectation expected[] = {
        {"paths", "path", "*acc kernels @ flow.f90:42 => upload of u(:,:)", "bytes", 64},
        {"work", "name", "acc kernel @ flow.f90:42", "block.0", 64},
        {"work", "name", "omp target kernel", "grid.0", 5},
        {"work", "name", "Copy device to host", "bytes", 48},
        {"devices", "name", "OpenACC device", "peak_memory", 64},
        {"devices", "name", "OpenACC device", "held_memory", 0},
        {"devices", "name", "OpenACC device", "device", 1},
        {"devices", "name", "*gfx942*", "device", 2},
    };
    RUN("gcc -w -D_GNU_SOURCE -I" SOURCE_DIR " " DEVICE_PROGRAMS "runtimes.c -ldl && "
        "prof run -q ./a.out " BUILD_DIR "/lib/prof/gpu.so");
    json_t *gpu = check_figures(expected, LENGTH(expected));
    ASSERT_FIGURE(gpu, "untimed", 4);
    ck_assert(json_is_null(json_at(gpu, "work.0.seconds")));
    ck_assert(json_is_null(json_at(gpu, "devices.0.busy")));
    ASSERT_LACKS(RUN("pprof --gpu; prof summary; prof export --format csv"), "nan");

    ASSERT_CONTAINS(RUN("prof run -q ./a.out again && prof summary --json"), "gpu-mapped-again");
    ASSERT_LACKS(RUN("prof run -q ./a.out chunks && prof summary --json"), "gpu-mapped-again");
}
END_TEST

/* The newest clang that can offload to the host, with the flags that find its libraries. */
static const char *offloading_clang(int oldest)
{
    for (int version = 22; version >= oldest; version--) {
        char *clang = text_of("clang-%d", version);
        const char *library =
            have_command(clang)
                ? shell("realpath -e $(%s -print-resource-dir)/../../libomptarget.so", clang).output
                : "";
        if (*library)
            return text_of("%s -Wl,-rpath,%.*s", clang, (int)(strrchr(library, '/') - library),
                           library);
    }
    return NULL;
}

START_TEST(target_constructs_have_their_lines)
{
    static const struct expectation expected[] = {
        {"calls", "name", "omp target @ target.c:13", "calls", 200},
        {"calls", "name", "omp target enter data @ target.c:21", "calls", 1},
        {"calls", "name", "omp target exit data @ target.c:21", "calls", 1},
        {"calls", "name", "omp target update @ target.c:25", "calls", 1},
    };
    RUN("PROF_CC='%s' prof_cc.sh" OFFLOADING DEVICE_PROGRAMS "target.c", offloading_clang(14));
    ck_assert_str_eq(RUN("./a.out keep"), "200\n");
    json_t *gpu = check_figures(expected, LENGTH(expected));
    if (!offloading_clang(17))
        ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "LLVM 17");
    struct table table = table_export("csv");
    ck_assert(table_sum(&table, "name=step", "calls") == 200);
}
END_TEST

START_TEST(probes_leave_a_devices_code_as_it_was)
{
    save_file("a.c", "#undef N\n#ifdef GENERATED\n#line 9 \"missing.y\"\n#endif\n"
                     "int main(void) { int N = 1;\n#pragma omp target map(N)\n"
                     "#ifdef FOR_DEVICE\nN = 0;\n#else\nN = 2;\n#endif\nreturn N; }\n");
    struct outcome outcome =
        shell("PROF_CC='%s' prof_cc.sh" OFFLOADING "-Xopenmp-target -DFOR_DEVICE %s a.c && ./a.out",
              offloading_clang(14), _i ? "-DGENERATED" : "-DN=5");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_int_eq(!!strstr(outcome.errors, "it has no probes"), _i);
}
END_TEST

START_TEST(gccs_target_constructs_have_their_lines)
{
    static const struct expectation expected[] = {
        {"work", "name", "omp target kernel @ target.c:13", "count", 200},
        {"paths", "path", "main => step => omp target @ target.c:13*", "count", 200},
        {"calls", "name", "omp target enter data @ target.c:21", "calls", 1},
        {"calls", "name", "omp target exit data @ target.c:21", "calls", 1},
        {"calls", "name", "omp target update @ target.c:25", "calls", 1},
    };
    RUN("%s -O1 -g -fopenmp -foffload=disable " DEVICE_PROGRAMS "target.c",
        _i ? "PROF_CC=gcc prof_cc.sh" : "gcc");
    ck_assert_str_eq(RUN("%s ./a.out keep", _i ? "" : "prof run -q"), "200\n");
    check_figures(expected, LENGTH(expected));
}
END_TEST

START_TEST(data_that_is_mapped_at_every_step_is_found)
{
    static const struct expectation each_step[] =
        {
            {"work", "name", "omp target kernel @ target.c:13", "count", 200},
            {"paths", "path", "main => step => omp target @ target.c:13 => upload of field*",
             "bytes", 200 * 8e6},
            {"paths", "path", "main => omp_target_memcpy", "bytes", 24},
            {"work", "name", "Copy device to host", "bytes", 200 * 8e6},
            {"calls", "name", "omp target @ target.c:13", "mapped_again", 2 * 199 * 8e6},
            {"devices", "name", "*host*", "peak_memory", 8e6},
            {"devices", "name", "*host*", "held_memory", 0},
        },
                                    once[] = {
                                        {"work", "name", "Copy device to host", "bytes", 8e6 + 80}};
    RUN("%s" OFFLOADING DEVICE_PROGRAMS "target.c", offloading_clang(17));
    char *summary = RUN("prof run -q ./a.out && prof summary --json");
    ASSERT_CONTAINS(summary, "gpu-mapped-again");
    ASSERT_CONTAINS(summary, "load of field[0:N]");
    check_figures(each_step, LENGTH(each_step));
    ASSERT_LACKS(RUN("prof run -q ./a.out keep && prof summary --json"), "gpu-mapped-again");
    check_figures(once, LENGTH(once));
}
END_TEST

START_TEST(shmem_has_sizes_a_matrix_and_waiting)
{
    static const struct {
        const char *name;
        double calls, bytes;
    } calls[] = {{"shmem_putmem", 2000, 80000},   {"shmem_longdouble_p", 1, sizeof(long double)},
                 {"shmem_size_p", 1, 8},          {"shmem_double_iput", 1, 80},
                 {"shmem_ctx_put32_nbi", 1, 20},  {"shmem_get64", 1, 200},
                 {"shmem_long_atomic_add", 1, 8}, {"shmem_double_sum_to_all", 2, 1600},
                 {"shmem_barrier_all", 12, 0},    {"shmem_long_wait_until", 2, 0},
                 {"shmem_finalize", 2, 0}};
    RUN("%s -O1 " DEVICE_PROGRAMS "shmem.c", _i ? "PROF_CC=oshcc prof_cc.sh" : "oshcc");
    ck_assert_str_eq(RUN("%s " OSHRUN "./a.out", _i ? "" : "prof run -q"), "2.5\n7\n");
    ck_assert_str_eq(RUN("ls prof-runs | wc -l"), "1\n");
    struct table table = table_export("csv"), events = table_export("events-csv");
    for (size_t i = 0; i < LENGTH(calls); i++) {
        ck_assert_double_eq(table_sum(&table, text_of("name=%s", calls[i].name), "calls"),
                            calls[i].calls);
        ck_assert_double_eq(table_sum(&events, text_of("context=*%s", calls[i].name), "sum"),
                            calls[i].bytes);
    }
    char *matrix = RUN("pprof --matrix | tr -s ' '");
    ASSERT_CONTAINS(matrix, " 0 1 1,007 64,148 ");
    ASSERT_CONTAINS(matrix, " 1 0 1,002 16,216 ");
    char *text = RUN("pprof --mpi | tr -s ' '");
    ASSERT_CONTAINS(text, "OpenSHMEM takes");
    ASSERT_CONTAINS(text, " 2,010 80.4 kB");
    if (!_i)
        return;
    ASSERT_CONTAINS(text, " 2 1 shmem_barrier_all in come_late");
    ASSERT_FIGURE(row_where(JSON_FROM("prof waits --json"), "causes", "routine", "come_late"),
                  "rank", 1);
    ck_assert_int_eq(shell(OSHRUN "./a.out quit").status, 5);
    table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=shmem_putmem", "calls"), 2000);
    ASSERT_CONTAINS(RUN("pprof 2>&1"), "rank 1: called shmem_global_exit with code 5");
}
END_TEST

START_TEST(a_program_that_uses_none_loads_none)
{
    save_file("plain.c", "#include <stdio.h>\nextern char **environ;\nint main(void) {\n"
                         "#pragma omp parallel\n;\nwhile (*environ) puts(*environ++);\n"
                         "FILE *maps = fopen(\"/proc/self/maps\", \"r\");\n"
                         "for (int c; (c = getc(maps)) != EOF;) putchar(c); }\n");
    char *output = RUN("prof_cc.sh -fopenmp plain.c && " WITH_POCL "./a.out");
    ASSERT_CONTAINS(output, "/openmp.so");
    ASSERT_LACKS(output, "/gpu.so");
    ASSERT_LACKS(output, "/shmem.so");
}
END_TEST

void add_tests(void)
{
    const char *lacks_gcc =
        shell("echo '#include <acc_prof.h>' | gcc -E -").status ? "it needs gcc 10 or later" : NULL;
    add_test(opencl_is_exact_and_unseen, 1, lacks_pocl());
    add_test(launches_from_python_have_its_functions, 1,
             shell(PYTHON " -c 'import ctypes'").status ? "it needs the system's Python"
                                                        : lacks_pocl());
    add_test(openacc_constructs_have_their_lines, 2, lacks_gcc);
    add_test(a_workers_launch_has_its_own_path, 1, lacks_gcc);
    add_test(other_devices_lack_times_and_repeated_copies_are_found, 1, lacks_gcc);
    ADD_TEST_IF(offloading_clang(14), target_constructs_have_their_lines,
                "it needs clang and libomptarget");
    add_test(probes_leave_a_devices_code_as_it_was, 2,
             offloading_clang(14) ? NULL : "it needs clang and libomptarget");
    add_test(gccs_target_constructs_have_their_lines, 2, lacks_gcc);
    ADD_TEST_IF(offloading_clang(17), data_that_is_mapped_at_every_step_is_found,
                "it needs clang and libomptarget, of LLVM 17 or later");
    add_test(shmem_has_sizes_a_matrix_and_waiting, 2, lacks_shmem());
    ADD_TEST(a_program_that_uses_none_loads_none);
}
