/* The readers of time steps and of the present moment survive any content. */
#include "analysis/readers/open.h"
#include "analysis/steps/steps.h"
#include "analysis/top/state.h"
#include "runtime/format/top_sections.h"
#include "test/support/testing.h"

#define PROGRAM SOURCE_DIR "/test/programs/steps/steps.c"

static void damage(const struct run *run, uint64_t *random)
{
    static const char *const tags[] = {SECTION_STEPS, SECTION_STEPS, SECTION_NOW, SECTION_RECENT};
    struct cursor in =
        process_content(run->processes.items, tags[next_random(random, LENGTH(tags))]);
    ck_assert_uint_gt(cursor_left(&in), 0);
    for (uint64_t count = 1 + next_random(random, 3); count--;)
        ((unsigned char *)in.next)[next_random(random, cursor_left(&in))] =
            (unsigned char)next_random(random, 256);
}

START_TEST(damaged_sections_are_survived)
{
    RUN("prof_cc.sh -O2 -g " PROGRAM
        " -o steps && { timeout 0.4 ./steps output 1000000 3000; true; }");
    char *path = RUN("printf %%s prof-runs/*");
    uint64_t random = 1;
    size_t with_steps = 0;
    for (int round = 0; round < 400; round++) {
        struct run *run = run_read(path);
        damage(run, &random);
        thread_list threads = all_threads(run);
        struct steps steps = steps_of(run, &threads);
        with_steps += steps.slowest.count > 0;
        steps_free(&steps);
        free(threads.items);
        progress_list progress = {0};
        struct job_state state = job_state_of(run, &(struct answer){path, 0, NULL}, &progress);
        ck_assert_uint_eq(state.groups.count, 1);
        job_state_free(&state);
    }
    ck_assert_uint_gt(with_steps, 200);
}
END_TEST

START_TEST(the_loop_with_a_probe_is_known)
{
    RUN("prof_cc.sh -O2 -g --prof-loops " PROGRAM " -o steps && ./steps even 50");
    struct run *run = run_open(NULL);
    size_t found = 0;
    for (uint32_t i = 0; i < run->regions.count; i++) {
        if (!is_time_step_loop(run, i))
            continue;
        found++;
        ck_assert_int_eq(run->regions.items[i].kind, KIND_LOOP);
        ASSERT_CONTAINS(RUN("sed -n %up " PROGRAM, run->regions.items[i].line), "step <= steps");
    }
    ck_assert_uint_eq(found, 1);
    run_close(run);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(damaged_sections_are_survived);
    ADD_TEST_IF(HAVE_CLANG, the_loop_with_a_probe_is_known, "this build has no loop probes for C");
}
