/* Whatever a section of samples holds, grafting it keeps the thread's time and a sound tree. */
#include "analysis/readers/native.h"
#include "analysis/sampling/hot_code.h"
#include "runtime/format/sample_sections.h"
#include "runtime/format/writer.h"
#include "test/support/testing.h"

static void put_numbers(struct writer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        format_put_number(out, numbers[i]);
}

#define PUT(out, ...) \
    put_numbers(out, (uint64_t[]){__VA_ARGS__}, LENGTH(((uint64_t[]){__VA_ARGS__})))

/* A root and one child, of a second each. */
static void put_thread(struct writer *out)
{
    PUT(out, 0, 1, 1, 0, 1, 0, 2);
    PUT(out, 0, 0, 1, 1000000000);
    PUT(out, 1 << 4, 1, 1, 1000000000);
}

static void put_samples(struct writer *out, uint64_t *seed, bool is_damaged)
{
    PUT(out, 0, next_random(seed, 2) * SAMPLES_SEE_BLOCKING, 0);
    size_t head = out->size;
    for (uint64_t i = 0; i < 40; i++) {
        if (i < 3)
            PUT(out, 0, STACK_PROBE, i);
        else
            PUT(out, 1 + next_random(seed, i), STACK_GAP + next_random(seed, 4),
                next_random(seed, 3));
        PUT(out, 1, next_random(seed, 200000), next_random(seed, 2) * 4000,
            next_random(seed, 2) * 30000);
    }
    for (int change = 0; is_damaged && change < 3; change++)
        out->bytes[head + next_random(seed, out->size - head)] =
            (unsigned char)next_random(seed, 256);
}

static struct run *run_of(const struct writer *thread, const struct writer *samples,
                          enum region_kind child)
{
    static const char modules[] = "/absent/app\0a\0/absent/libc.so.6\0b\0/lib/prof/openmp.so\0c";
    struct run *run = run_new("/absent");
    run_add_metric(run, "TIME", true);
    struct process *process = APPEND(run->processes, (struct process){.rank = -1});
    APPEND(process->own.regions, run_add_region(run, (struct region){KIND_ROOT, "/", "", 0, 0}));
    APPEND(process->own.regions, run_add_region(run, (struct region){child, "x", "", 0, 0}));
    APPEND(process->own.sections,
           (struct section){SECTION_THREAD, cursor_over(thread->bytes, thread->size)});
    APPEND(process->own.sections,
           (struct section){SECTION_SAMPLES, cursor_over(samples->bytes, samples->size)});
    APPEND(process->own.sections,
           (struct section){SECTION_SAMPLED_MODULES, cursor_over(modules, sizeof modules)});
    native_finish(run);
    sampled_run_open(run);
    return run;
}

static void assert_sound(const struct profile *profile)
{
    ck_assert_double_eq_tol(node_amounts(profile, 0)->inclusive, 2, 1e-6);
    bool is_sound = true;
    for (size_t i = 1; i < profile->nodes.count; i++)
        is_sound &= profile->nodes.items[i].parent < i && node_amounts(profile, i)->exclusive >= 0;
    FOR_EACH (row, profile->rows)
        is_sound &= row_amounts(profile, row)->inclusive < 2 + 1e-6;
    ck_assert(is_sound);
}

START_TEST(time_is_conserved)
{
    static const enum region_kind kinds[] = {KIND_ROUTINE, KIND_MPI, KIND_OPENMP};
    uint64_t seed = 7;
    for (int round = 0; round < 900; round++) {
        struct writer thread = {0}, samples = {0};
        put_thread(&thread);
        put_samples(&samples, &seed, _i);
        struct run *run = run_of(&thread, &samples, kinds[round % 3]);
        struct profile profile = {0};
        profile_load(&profile, run, run->threads.items);
        assert_sound(&profile);
        thread_list threads = all_threads(run);
        struct hot_code code = find_hot_code(run, &threads);
        ck_assert(_i || code.samples == 40);
        hot_code_free(&code);
        free(threads.items);
        profile_free(&profile);
        run_free(run);
        format_writer_free(&thread);
        format_writer_free(&samples);
    }
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(time_is_conserved, 2);
}
