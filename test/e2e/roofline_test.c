/* The traffic that a counting run estimates, the roofs that follow from it, and the ceilings.
   Whether real loops stay under real ceilings depends on timing, and is left to the benchmark. */
#include <stdlib.h>
#include <string.h>

#include "test/support/json_output.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/loops"

/* So high that no loop passes them, however the machine is loaded, and in the usual proportions. */
static void save_ceilings(void)
{
    save_file("prof-runs/.ceilings.json",
              "{\"host\": \"other\", \"threads\": 1, \"flops_per_second\": {\"scalar\": 2e12, "
              "\"128-bit\": 4e12, \"256-bit\": 8e12, \"512-bit\": 16e12}, \"bytes_per_second\": "
              "{\"L1\": 70e12, \"L2\": 25e12, \"L3\": 12e12, \"memory\": 4e12}}");
}

static json_t *loop_in(json_t *report, const char *routine)
{
    for (size_t i = 0; i < length_at(report, "loops"); i++)
        if (strstr(text_at(report, text_of("loops.%zu.name", i)), text_of(": %s,", routine)))
            return json_at(report, text_of("loops.%zu", i));
    ck_abort_msg("no loop in %s", routine);
    return NULL;
}

static double cache_bytes(int level)
{
    return 1024 *
           strtod(shell("cat /sys/devices/system/cpu/cpu0/cache/index%d/size", level).output, NULL);
}

static double beyond_the_caches(void)
{
    return 3.0 * (cache_bytes(2) + cache_bytes(3));
}

START_TEST(traffic_follows_the_accesses)
{
    static const char *const flags[] = {"", "-march=native -mno-avx512f", "-march=native"};
    double size = beyond_the_caches();
    RUN("prof_cc.sh --prof-loops -O2 %s " PROGRAMS "/traffic.c -o app && PROF_COUNT=1 ./app %.0f",
        flags[_i], size);
    json_t *report = JSON_FROM("prof loops --json");
    ASSERT_NEAR(number_at(loop_in(report, "stream"), "bytes_from.memory"), 2 * size, 0.02);
    ASSERT_NEAR(number_at(loop_in(report, "skip"), "bytes_from.L3"), size / 4, 0.02);
    ASSERT_NEAR(number_at(loop_in(report, "copy"), "bytes_from.L3"), size, 0.02);
    ASSERT_NEAR(number_at(loop_in(report, "gather"), "bytes_from.L3"), size, 0.02);
    ck_assert_double_le(number_at(loop_in(report, "stay"), "bytes_from.L2"), 16384);

    /* The second pass finds its data in L2. */
    size = cache_bytes(2) / 2;
    json_t *stream =
        loop_in(JSON_FROM("PROF_COUNT=1 ./app %.0f && prof loops --json", size), "stream");
    ASSERT_NEAR(number_at(stream, "bytes_from.L2"), 2 * size, 0.1);
    ASSERT_NEAR(number_at(stream, "bytes_from.L3"), size, 0.1);
}
END_TEST

static void check_roofs(const char *build)
{
    double length = beyond_the_caches() / 16;
    RUN("%s -o app && ./app 1 %.0f 64 && PROF_COUNT=1 ./app 1 %.0f 64", build, length, length);
    save_ceilings();
    json_t *report = JSON_FROM("prof roofline --json");
    static const char *const roofs[][2] = {{"triad", "memory"},
                                           {"carried", "memory"},
                                           {"gather", "memory L3"},
                                           {"naive", "scalar peak"},
                                           {"blocked", "scalar peak"}};
    for (size_t i = 0; i < LENGTH(roofs); i++)
        ASSERT_CONTAINS(roofs[i][1], text_at(loop_in(report, roofs[i][0]), "roofline.roof"));
    json_t *triad = loop_in(report, "triad"), *blocked = loop_in(report, "blocked");
    ASSERT_NEAR(number_at(triad, "roofline.roof_flops_per_second"), 4e12 * 2 / 24, 0.1);
    ASSERT_NEAR(number_at(triad, "roofline.gain_with_widest_vectors"),
                number_at(triad, "roofline.gain_to_roof"), 0.001);
    ASSERT_NEAR(number_at(blocked, "roofline.roof_flops_per_second"), 2e12, 0.001);
    ck_assert_double_gt(number_at(blocked, "roofline.gain_with_widest_vectors"),
                        number_at(blocked, "roofline.gain_to_roof"));
    ASSERT_CONTAINS(RUN("prof roofline"), "those of other");
    ASSERT_CONTAINS(RUN("prof html -o page.html && cat page.html"), "Roofline");
}

START_TEST(roofs_of_scalar_kernels_in_c)
{
    check_roofs("prof_cc.sh --prof-loops -O1 " PROGRAMS "/kernels.c");
    RUN("sed -i 's/\"memory\": 4e12/\"memory\": 1/' prof-runs/.ceilings.json");
    ASSERT_CONTAINS(RUN("prof roofline"), "[faster than memory would allow]");
    RUN("PROF_LABEL=small PROF_COUNT=1 ./app 1 && ./app 1 200000");
    ASSERT_CONTAINS(RUN("prof roofline --counts small"), "[traffic beyond L1 not known]");
}
END_TEST

START_TEST(roofs_of_scalar_kernels_in_fortran)
{
    check_roofs("PROF_FC=gfortran prof_f90.sh --prof-loops -O1 " PROGRAMS "/kernels.f90");
}
END_TEST

START_TEST(ceilings_are_measured_and_saved)
{
    RUN("prof_cc.sh --prof-loops -O2 " PROGRAMS "/kernels.c -o app && ./app 1");
    ASSERT_CONTAINS(shell("prof roofline --threads 4096").errors, "may use");
    int threads = shell("test $(nproc) -gt 1").status ? 1 : 2;
    json_t *ceilings = json_at(JSON_FROM("prof roofline --json --threads %d", threads), "ceilings");
    ck_assert_double_eq(number_at(ceilings, "threads"), threads);
    ck_assert_double_gt(number_at(ceilings, "bytes_per_second.L1"),
                        number_at(ceilings, "bytes_per_second.memory"));
    const char *text = RUN("prof roofline");
    ASSERT_CONTAINS(text, "saved earlier");
    ck_assert(threads == 1 || strstr(text, "ran on 1 thread"));
}
END_TEST

START_TEST(older_processors_count_too)
{
    RUN("prof_cc.sh --prof-loops -O3 " PROGRAMS "/kernels.c -o app");
    json_t *triad = loop_in(JSON_FROM("PROF_COUNT=1 qemu-x86_64 -cpu %s ./app 1 >log 2>&1 && "
                                      "prof loops --json",
                                      _i ? "Nehalem" : "qemu64"),
                            "triad");
    ck_assert_double_eq(number_at(triad, "flops"), 200000);
    ck_assert_int_eq(json_is_object(json_at(triad, "bytes_from")), _i);
}
END_TEST

void add_tests(void)
{
#ifdef __x86_64__
    const char *reason = HAVE_ELFUTILS && HAVE_CLANG ? NULL : "it needs elfutils and libclang";
#else
    const char *reason = "it needs x86-64";
#endif
    const char *traffic = cache_bytes(2) > 0 ? reason : "the caches' sizes are not known";
    add_test(traffic_follows_the_accesses, 3, traffic);
    add_test(roofs_of_scalar_kernels_in_c, 1, traffic);
    add_test(roofs_of_scalar_kernels_in_fortran, 1,
             have_command("gfortran") ? traffic : "gfortran is not installed");
    add_test(older_processors_count_too, 2,
             have_command("qemu-x86_64") ? traffic : "qemu-x86_64 is not installed");
    add_test(ceilings_are_measured_and_saved, 1, reason);
}
