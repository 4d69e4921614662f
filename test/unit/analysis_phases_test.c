/* Phase profiles of made-up trees, whose amounts are exact. */
#include "analysis/analyses/phases.h"
#include "test/support/testing.h"

static struct profile tree = {.metric_count = 1};
static struct run *run;

static uint32_t add(uint32_t parent, enum region_kind kind, const char *name, uint64_t calls,
                    double exclusive)
{
    uint32_t region = run_add_region(run, (struct region){kind, name, "", 0, 0});
    uint32_t caller = parent == NONE ? NONE : tree.nodes.items[parent].region;
    uint32_t node = profile_add_node(&tree, (struct node){region, parent, caller, .calls = calls});
    node_amounts(&tree, node)->exclusive = exclusive;
    return node;
}

static bool load(struct run *loading, const struct thread *thread, struct profile *profile)
{
    (void)loading, (void)thread;
    for (size_t i = 0; i < tree.nodes.count; i++)
        *node_amounts(profile, profile_add_node(profile, tree.nodes.items[i])) =
            *node_amounts(&tree, i);
    profile_sum_tree(profile);
    return true;
}

static void begin(void)
{
    run = run_new("made up");
    run->load = load;
    run_add_metric(run, "TIME", true);
    tree.nodes.count = 0;
    add(NONE, KIND_ROOT, "(program)", 1, 1);
}

static struct phases analyse(bool keeps_instances)
{
    static const struct thread thread, *only = &thread;
    return phases_of(run, &(thread_list){&only, 1, 1}, 0, keeps_instances);
}

static double exclusive_of(const struct phase *phase, const char *name)
{
    FOR_EACH (row, phase->flat.rows)
        if (!strcmp(run->regions.items[row->region].name, name))
            return row_amounts(&phase->flat, row)->exclusive;
    return -1;
}

START_TEST(work_belongs_to_the_nearest_phase)
{
    begin();
    uint32_t solve = add(0, KIND_PHASE, "solve", 1, 2);
    add(add(0, KIND_PHASE, "output", 1, 0), KIND_ROUTINE, "kernel", 1, 4);
    add(add(solve, KIND_PHASE, "step[120-129]", 10, 0), KIND_ROUTINE, "kernel", 10, 300);
    add(add(solve, KIND_PHASE, "step[0]", 1, 0), KIND_ROUTINE, "kernel", 1, 10);
    add(add(solve, KIND_PHASE, "step[60]", 1, 0), KIND_ROUTINE, "kernel", 1, 20);
    struct phases phases = analyse(false);
    ck_assert_uint_eq(phases.list.count, 4);
    const struct phase *list = phases.list.items, *step = &list[2];
    ck_assert_str_eq(step->name, "step");
    ck_assert_uint_eq(step->parent, 1);
    ck_assert_double_eq(list[0].inclusive, 337);
    ck_assert_double_eq(list[1].own, 2);
    ck_assert_double_eq(exclusive_of(&list[1], "kernel"), -1);
    ck_assert_double_eq(exclusive_of(step, "kernel"), 330);
    ck_assert_double_eq(exclusive_of(&list[3], "kernel"), 4);
    ck_assert_uint_eq(step->iterations.items[2].last, 129);
    ck_assert_double_eq(phase_drift(step), 3);
    phases_free(&phases);
    phases = analyse(true);
    ck_assert_uint_eq(phases.list.count, 6);
    phases_free(&phases);
    run_free(run);
}
END_TEST

START_TEST(any_names_share_out_the_whole)
{
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        begin();
        for (int i = 0; i < 40; i++) {
            char *name = run_own(run, NEW_ARRAY(char, 8));
            for (size_t length = next_random(&seed, 8); length--;)
                name[length] = "s[]-019 "[next_random(&seed, 8)];
            add((uint32_t)next_random(&seed, tree.nodes.count),
                next_random(&seed, 3) ? KIND_PHASE : KIND_ROUTINE, name, 1, 1);
        }
        struct phases phases = analyse(false);
        double own = 0;
        FOR_EACH (phase, phases.list) {
            own += phase->own;
            ck_assert(phase == phases.list.items || phases.list.items + phase->parent < phase);
        }
        ck_assert_double_eq(own, 41);
        phases_free(&phases);
        run_free(run);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TEST(work_belongs_to_the_nearest_phase);
    ADD_TEST(any_names_share_out_the_whole);
}
