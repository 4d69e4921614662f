/* GPU activity without a GPU: made-up records everywhere, and the real adapter against a mock of
   CUPTI where its headers are. test/gpu has the tests that need the hardware. */
#include <stdlib.h>

#include "test/support/mock_cuda.h"
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define STENCIL "*heat::stencil<double>(double*, int)"

static json_t *gpu_of(const char *command)
{
    RUN("%s", command);
    return JSON_FROM("prof export --format gpu-json");
}

static void build_records(void)
{
    RUN(BUILD_GPU_RECORDS);
}

static void build_mocked(const char *compiler)
{
    RUN(BUILD_MOCK_CUDA " && %s" WITH_MOCK_CUDA, compiler);
}

START_TEST(records_find_their_paths)
{
    build_records();
    json_t *gpu = gpu_of("./a.out"), *kernel = row_where(gpu, "work", "name", "axpy(float*, int)");
    ASSERT_FIGURE(kernel, "count", 2);
    ASSERT_FIGURE(kernel, "seconds", 300e-6);
    ASSERT_FIGURE(kernel, "min", 100e-6);
    ASSERT_FIGURE(kernel, "grid.0", 200);
    ASSERT_FIGURE(kernel, "occupancy", 1);
    ck_assert(json_is_true(json_at(kernel, "shape_varies")));
    json_t *second = row_where(gpu, "paths", "path", "second => cudaLaunchKernel");
    ASSERT_FIGURE(second, "seconds", 200e-6);
    ASSERT_FIGURE(second, "stream", 8);
    ASSERT_FIGURE(second, "device", 1);
    ASSERT_FIGURE(row_where(gpu, "work", "name", "Copy"), "bytes", 5000);
    ASSERT_FIGURE(gpu, "devices.0.busy", 310e-6);
    ASSERT_FIGURE(gpu, "devices.0.in_kernels", 260e-6);
    ASSERT_FIGURE(gpu, "devices.0.span", 1010e-6);

    char *text = RUN("pprof --gpu");
    ASSERT_CONTAINS(text, "4 GPU records were dropped");
    ASSERT_CONTAINS(text, "1 GPU record was counted without a call path");
    ASSERT_CONTAINS(text, "(unknown path) => stray");
    ASSERT_LACKS(text, "\033");
    ASSERT_CONTAINS(RUN("prof summary"), "4 GPU records");
    struct table host = table_export("csv");
    ck_assert_uint_eq(table_count(&host, "kind=gpu-device;thread=0"), 0);
    ck_assert(table_sum(&host, "kind=gpu-device;name=axpy*", "calls") == 2);
    RUN("prof html -o report.html");
}
END_TEST

START_TEST(late_records_and_endless_streams_stay_exact)
{
    build_records();
    json_t *gpu = gpu_of("./a.out flood");
    ASSERT_FIGURE(gpu, "unplaced", 0);
    ASSERT_FIGURE(gpu, "work.0.count", 65536);
    ASSERT_FIGURE(gpu, "devices.0.busy", 65536e-6);
    ck_assert_uint_eq(length_at(gpu, "streams"), 257);
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "odd => *"), "count", 32768 - 128);
}
END_TEST

START_TEST(a_program_without_cuda_is_left_alone)
{
    save_file("plain.c", "#include <stdio.h>\nextern char **environ;\n"
                         "int main(void) { while (*environ) puts(*environ++); }\n");
    RUN("prof_cc.sh plain.c");
    ASSERT_LACKS(RUN("./a.out"), "INJECTION64");
    ASSERT_CONTAINS(RUN("pprof --gpu"), "No GPU activity");
    ASSERT_LACKS(RUN("prof summary"), "GPU");
}
END_TEST

static void check_solve(json_t *gpu, double ranks)
{
    json_t *stencil = row_where(gpu, "work", "name", STENCIL);
    ASSERT_FIGURE(gpu, "processes", ranks);
    ck_assert_uint_eq(length_at(gpu, "cautions"), 0);
    ASSERT_FIGURE(stencil, "count", 3000 * ranks);
    ASSERT_FIGURE(stencil, "seconds", 0.3 * ranks);
    ASSERT_FIGURE(stencil, "grid.1", 2);
    ASSERT_FIGURE(stencil, "dynamic_shared", 24);
    ASSERT_FIGURE(stencil, "occupancy", 0.5);
    ASSERT_FIGURE(stencil, "waves", 2);
    ck_assert_str_eq(text_at(stencil, "occupancy_limit"), "registers");
    static const struct {
        const char *array, *key, *pattern, *figure;
        double value;
    } expected[] = {
        {"paths", "path", "main => solve => predict => step => cudaLaunchKernel", "count", 2000},
        {"paths", "path", "main => solve => correct => step => cudaLaunchKernel", "count", 1000},
        {"paths", "path", "*helper => cuLaunchKernel", "seconds", 0.06},
        {"paths", "path", "*graph => *cudaGraphLaunch", "count", 5000},
        {"paths", "path", "main => solve => cudaMemcpy", "bytes", 3000000},
        {"paths", "path", "main => solve => cudaMemset", "bytes", 777},
        {"work", "name", "Copy host to device (pageable)", "bytes", 3000000},
        {"work", "name", "Copy device to host", "bytes", 2000},
        {"work", "name", "Copy between devices", "bytes", 64},
        {"work", "name", "Device memory", "bytes", 10000},
        {"calls", "name", "cudaLaunchKernel", "calls", 3000},
        {"calls", "name", "cuLaunchKernel", "calls", 3000},
        {"calls", "name", "cudaDeviceSynchronize", "calls", 1},
    };
    for (size_t i = 0; i < LENGTH(expected); i++)
        ASSERT_FIGURE(row_where(gpu, expected[i].array, expected[i].key, expected[i].pattern),
                      expected[i].figure, expected[i].value * ranks);
    ASSERT_FIGURE(gpu, "devices.0.peak_memory", 9000);
    ASSERT_FIGURE(gpu, "devices.0.held_memory", 6000);
}

START_TEST(a_wrapped_build_is_exact)
{
    build_mocked("prof_cc.sh");
    check_solve(gpu_of("./a.out"), 1);
    ASSERT_CONTAINS(RUN("pprof --gpu"), "theoretical occupancy 50.0%, limited by registers");
    if (!HAVE_ZSTD)
        return;
    check_solve(gpu_of("PROF_TRACE=1 ./a.out"), 1);
    ASSERT_CONTAINS(
        RUN("prof export --format perfetto -o t.json >&2 && gzip -dcf t.json | grep -am1 -o "
            "'heat::stencil<double>'"),
        "stencil");
}
END_TEST

START_TEST(a_plain_build_gets_its_paths_from_the_stack)
{
    build_mocked(_i ? CONFIGURED_CC " -O1 -fno-inline -fno-optimize-sibling-calls" : CONFIGURED_CC);
    check_solve(gpu_of("prof run -- ./a.out"), 1);
}
END_TEST

START_TEST(ranks_add_up)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    build_mocked(text_of("%s prof_cc.sh -DWITH_MPI", mpi.choice));
    json_t *gpu = gpu_of(text_of("%s -n 2 ./a.out", mpi.launcher));
    check_solve(gpu, 2);
    ASSERT_FIGURE(gpu, "devices.1.rank", 1);
}
END_TEST

START_TEST(nvtx_ranges_are_timers)
{
    /* Copied, so that NVTX's headers count as the program's own. */
    RUN("for flag in " CUDA_FLAGS
        " /usr/include; do test -d $flag/nvtx3 && cp -rL $flag/nvtx3 .; done; test -d nvtx3");
    build_mocked("prof_cc.sh -I.");
    struct outcome outcome = shell("./a.out annotate");
    ck_assert_str_eq(outcome.output, "0 0 1 1 0 0 -1\n");
    ck_assert_str_eq(outcome.errors, "");
    struct table events = table_export("events-csv");
    ck_assert(table_sum(&events, "name=NVTX mark: here;context=*étape => lib: work => inner*",
                        "count") == 1);
    ck_assert(table_sum(&events, "name=NVTX range, seconds: whole;context=", "count") == 1);
    json_t *gpu = JSON_FROM("prof export --format gpu-json");
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "* scoped => outer => scope => step => *"),
                  "count", 20000);
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "* scoped => cudaMemset"), "count", 20000);
}
END_TEST

START_TEST(what_is_missing_is_said)
{
    build_mocked("prof_cc.sh -DWITH_PAUSE");
    json_t *gpu = gpu_of("./a.out lose");
    ASSERT_FIGURE(gpu, "dropped", 12);
    ASSERT_FIGURE(gpu, "untimed", 1);
    ASSERT_FIGURE(gpu, "work.0.count", 2);
    ASSERT_FIGURE(gpu, "work.0.mean", 100e-6);

    gpu = gpu_of("! ./a.out die");
    ASSERT_FIGURE(gpu, "work.0.count", 1);
    ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "had not finished");

    gpu = gpu_of("MOCK_REFUSES=cuptiSubscribe ./a.out");
    ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "another profiler");
    ASSERT_FIGURE(gpu_of("MOCK_REFUSES=announce_device ./a.out lose"), "work.0.occupancy", 0.5);
    ASSERT_FIGURE(gpu_of("PROF_GPU=0 ./a.out"), "processes", 0);
    ASSERT_FIGURE(gpu_of("CUDA_INJECTION64_PATH=/another/tool.so ./a.out"), "processes", 0);

    const char *check = "LD_LIBRARY_PATH=. " BUILD_DIR "/libexec/prof/gpu-check";
    ASSERT_CONTAINS(RUN("%s", check), "1 GPU");
    ASSERT_CONTAINS(RUN("! MOCK_REFUSES=cuInit %s", check), "no usable GPU");
    ASSERT_CONTAINS(RUN("! MOCK_REFUSES=cuptiSubscribe %s", check), "another profiler");
}
END_TEST

START_TEST(work_before_an_abrupt_exit_is_kept)
{
    build_mocked("prof_cc.sh");
    ASSERT_FIGURE(gpu_of("./a.out quit"), "work.0.seconds", 100e-6);
}
END_TEST

START_TEST(an_older_cupti_serves)
{
    setenv("CUDA_MAJOR", "12", 1);
    build_mocked("prof_cc.sh");
    check_solve(gpu_of("./a.out"), 1);
    json_t *gpu = gpu_of("PROF_GPU_METRICS='*' ./a.out healthy");
    ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "too old");
}
END_TEST

#define WITH_MOCK_LIBRARIES " -L. -Wl,--no-as-needed,-rpath,$PWD -l:libcuda.so.1 -lmock"

START_TEST(a_program_that_uses_cupti_keeps_it)
{
    RUN(BUILD_MOCK_CUDA " && " CONFIGURED_CC " " CUDA_FLAGS " " GPU_PROGRAMS
                        "own_profiler.c" WITH_MOCK_LIBRARIES);
    const char *command = _i ? "./a.out later" : "./a.out";
    ck_assert_str_eq(RUN("prof run -q %s", command), RUN("%s", command));
    json_t *gpu = JSON_FROM("prof export --format gpu-json");
    ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "CUPTI itself");
    ck_assert_uint_eq(length_at(gpu, "work"), (size_t)_i);
}
END_TEST

START_TEST(cuda_calls_inside_mpi_are_mpis_time)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    RUN(BUILD_MOCK_CUDA " && %s " GPU_PROGRAMS "aware_mpi.c" WITH_MOCK_LIBRARIES, mpi.cc);
    json_t *gpu = gpu_of(text_of("prof run -q --no-sampling %s -n 1 ./a.out", mpi.launcher));
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "*MPI_Reduce_local*"), "bytes", 100);
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=cudaMemcpy"), 0);
}
END_TEST

START_TEST(chosen_kernels_get_metrics)
{
    build_mocked("prof_cc.sh");
    json_t *gpu = gpu_of("PROF_GPU_METRICS='other,heat::sten*' ./a.out healthy");
    json_t *stencil = row_where(gpu, "work", "name", STENCIL);
    ASSERT_FIGURE(stencil, "count", 4);
    ASSERT_FIGURE(stencil, "seconds", 300e-6);
    ASSERT_FIGURE(stencil, "achieved_occupancy", 0.45);
    ASSERT_FIGURE(stencil, "memory_throughput", 0.8);
    ASSERT_FIGURE(stencil, "first_launch.operations", 8e7);
    ASSERT_FIGURE(stencil, "first_launch.intensity", 0.5);
    ASSERT_NEAR(number_at(stencil, "first_launch.flops_per_second"), 8e11, 1e-9);
    ASSERT_NEAR(number_at(stencil, "first_launch.roof_flops_per_second"), 1e12, 1e-9);
    ASSERT_FIGURE(stencil, "first_launch.levels.1.bytes", 2.56e8);
    ASSERT_FIGURE(stencil, "first_launch.levels.1.hit_rate", 0.375);
    ASSERT_FIGURE(stencil, "first_launch.stalls.0.share", 0.75);
    ck_assert_uint_eq(length_at(stencil, "first_launch.stalls"), 2);
    ASSERT_CONTAINS(RUN("pprof --gpu"), "80.0% of the memory roof of 1000 GFLOP/s");
    ASSERT_CONTAINS(RUN("prof summary --json"), "Limited by the bandwidth of DRAM");
    ck_assert(json_is_null(json_at(row_where(gpu, "work", "name", "long"), "achieved_occupancy")));

    gpu = gpu_of("MOCK_REFUSES=cuptiRangeProfilerEnable PROF_GPU_METRICS='*' ./a.out healthy");
    ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "NVreg_RestrictProfilingToAdminUsers");
    ASSERT_FIGURE(row_where(gpu, "work", "name", STENCIL), "seconds", 400e-6);
}
END_TEST

START_TEST(cupti_knows_the_metrics)
{
    RUN("touch string && " CONFIGURED_CC " -I. -I" SOURCE_DIR " " CUDA_FLAGS " " GPU_PROGRAMS
        "metric_names.c " CUPTI_LIBS);
    ck_assert_str_eq(RUN("./a.out GH100"), "");
    ck_assert_str_eq(
        RUN("./a.out GA100 AD102 GB100 >lacking && sed '/gmma/d; /imc_miss/d' lacking"), "");
}
END_TEST

START_TEST(the_summary_finds_each_problem)
{
    static const char *const kinds[] = {"gpu-idle", "gpu-copies", "gpu-tiny-kernels", "healthy",
                                        "graphs"};
    build_mocked("prof_cc.sh");
    for (size_t run = 0; run < LENGTH(kinds); run++) {
        char *summary = RUN("./a.out %s && prof summary --json", kinds[run]);
        for (size_t kind = 0; kind < LENGTH(kinds) - 2; kind++)
            assert_holds(summary, text_of("\"kind\": \"%s\"", kinds[kind]), kind == run, __FILE__,
                         __LINE__);
    }
}
END_TEST

/* Also keeps the program of make check-gpu building. */
START_TEST(without_a_driver_a_program_runs_as_before)
{
    RUN("nvcc -cudart shared " GPU_PROGRAMS
        "known.cu -ldl -Xlinker -rpath=$(dirname $(realpath $(command -v nvcc)))/../lib64");
    struct outcome plain = shell("./a.out"), measured = shell("prof run -- ./a.out");
    ck_assert_int_eq(plain.status, 3);
    ck_assert_int_eq(measured.status, plain.status);
    ck_assert_str_eq(measured.output, plain.output);
    ASSERT_CONTAINS(RUN("pprof --gpu"), "prof doctor says why");
}
END_TEST

void add_tests(void)
{
    const char *reason = "the mock needs the headers of CUDA 13 or later";
    ADD_TEST(records_find_their_paths);
    ADD_TEST(late_records_and_endless_streams_stay_exact);
    ADD_TEST(a_program_without_cuda_is_left_alone);
    ADD_TEST_IF(HAVE_CUPTI && have_command("nvcc") && !have_command("nvidia-smi"),
                without_a_driver_a_program_runs_as_before,
                "it needs nvcc and CUPTI, and no driver");
    ADD_TEST_IF(CAN_MOCK_CUDA, a_wrapped_build_is_exact, reason);
    add_test(a_plain_build_gets_its_paths_from_the_stack, 2, CAN_MOCK_CUDA ? NULL : reason);
    add_test(ranks_add_up, 1, CAN_MOCK_CUDA ? test_mpi(CONFIGURED_MPI).absence : reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, nvtx_ranges_are_timers, reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, what_is_missing_is_said, reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, work_before_an_abrupt_exit_is_kept, reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, an_older_cupti_serves, reason);
    add_test(a_program_that_uses_cupti_keeps_it, 2, CAN_MOCK_CUDA ? NULL : reason);
    add_test(cuda_calls_inside_mpi_are_mpis_time, 1,
             CAN_MOCK_CUDA ? test_mpi(CONFIGURED_MPI).absence : reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, chosen_kernels_get_metrics, reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, cupti_knows_the_metrics, reason);
    ADD_TEST_IF(CAN_MOCK_CUDA, the_summary_finds_each_problem, reason);
}
