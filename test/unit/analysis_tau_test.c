#include <math.h>

#include "analysis/analyses/merge.h"
#include "analysis/analyses/outliers.h"
#include "analysis/model/path_text.h"
#include "analysis/readers/open.h"
#include "analysis/summary/summary.h"
#include "test/support/mutation.h"
#include "test/support/testing.h"

#define COLUMNS "# Name Calls Subrs Excl Incl ProfileCalls # "
#define MAIN "int main(void) C [{a.c} {20,1}-{30,1}]  "
#define SOLVE "void solve(void) C [{a.c} {5,1}-{9,1}]  "
#define ATTRIBUTE(name, value) \
    "<attribute><name>" name "</name><value>" value "</value></attribute>"

/* Paths of depth 2: main calls solve and leaf, solve calls leaf, and leaf calls tiny. */
static const char sample[] = "11 templated_functions_MULTI_TIME\n" COLUMNS "<metadata>" ATTRIBUTE(
    "Hostname", "n1") ATTRIBUTE("Command Line", "a &lt;in&#xa;b")
    ATTRIBUTE("Note", "<![CDATA[x </y> &amp;]]>") ATTRIBUTE("Memory Size", "2 kB") ATTRIBUTE(
        "pid", "77") "</metadata>\n"
                     "\".TAU application\" 1 1 10 1000 0 GROUP=\"TAU_UTILITY\" \n"
                     "\"" MAIN "\" 1 3 90 990 0 GROUP=\"TAU_DEFAULT\" \n"
                     "\"" SOLVE "\" 2 4 200.5 8E+02 0 GROUP=\"TAU_IO\" \n"
                     "\"say \"leaf\" 1 2\" 5 7 649.5 699.5 0 GROUP=\"TAU_USER\" \n"
                     "\"tiny [THROTTLED]\" 7 0 50 50 0 GROUP=\"TAU_DISABLE\" \n"
                     "\"say \"leaf\" 1 2 => tiny void (void)\" 7 0 50 50 0 "
                     "GROUP=\"TAU_CALLPATH|TAU_USER\" \n"
                     "\"" MAIN " => " SOLVE "\" 2 4 200.5 800 0 GROUP=\"TAU_CALLPATH|TAU_IO\" \n"
                     "\".TAU application => " MAIN
                     "\" 1 3 90 990 0 GROUP=\"TAU_CALLPATH|TAU_DEFAULT\" \n"
                     "\"" SOLVE
                     " => say \"leaf\" 1 2\" 4 7 549.5 599.5 0 GROUP=\"TAU_CALLPATH|TAU_USER\" \n"
                     "\"" MAIN
                     " => say \"leaf\" 1 2\" 1 0 100 100 0 GROUP=\"TAU_CALLPATH|TAU_USER\" \n"
                     "\"MPI_Send()  \" 1 0 0 0 0 GROUP=\"MPI\" \n"
                     "0 aggregates\n3 userevents\n# eventname numevents max min mean sumsqr\n"
                     "\"Size\" 4 7 1 4 84\n"
                     "\"Size : " MAIN " => " SOLVE "\" 2 3 1 2 10\n"
                     "\"Ratio : a to b\" 1 2 2 2 4\n";

static struct profile profile;

static struct run *read_text(const char *text)
{
    save_file("profile.0.0.0", text);
    struct run *run = run_read(".");
    ck_assert_ptr_nonnull(run);
    if (run->threads.count)
        profile_load(&profile, run, run->threads.items);
    return run;
}

static const struct row *row_named(const struct run *run, const char *name)
{
    FOR_EACH (row, profile.rows)
        if (!strcmp(run->regions.items[row->region].name, name))
            return row;
    ck_abort_msg("there is no row %s", name);
    return NULL;
}

static const char *path_of(struct run *run, uint32_t node)
{
    return run_own(run, path_text(run, &profile, node));
}

static const struct amount *path_named(struct run *run, const char *path, uint32_t flags)
{
    for (uint32_t i = 1; i < profile.nodes.count; i++)
        if (!strcmp(path_of(run, i), path) && profile.nodes.items[i].flags == flags)
            return node_amounts(&profile, i);
    ck_abort_msg("there is no path %s", path);
    return NULL;
}

START_TEST(rows_keep_their_figures_and_places)
{
    struct run *run = read_text(sample);
    ck_assert_uint_eq(run->damage.count, 0);
    ck_assert_uint_eq(profile.rows.count, 6);
    const struct row *solve = row_named(run, "void solve(void) C");
    const struct region *region = &run->regions.items[solve->region];
    ck_assert_str_eq(region->file, "a.c");
    ck_assert(region->line == 5 && region->last_line == 9 && region->kind == KIND_ROUTINE);
    ck_assert(solve->calls == 2 && solve->child_calls == 4);
    ASSERT_NEAR(row_amounts(&profile, solve)->exclusive, 200.5e-6, 1e-12);
    ASSERT_NEAR(row_amounts(&profile, solve)->inclusive, 800e-6, 1e-12);
    ck_assert_uint_eq(row_named(run, "say \"leaf\" 1 2")->calls, 5);
    ck_assert_int_eq(run->regions.items[row_named(run, "MPI_Send()")->region].kind, KIND_MPI);
    ASSERT_NEAR(run_wall_time(run), 1e-3, 1e-12);
}
END_TEST

START_TEST(short_paths_join_only_where_that_is_certain)
{
    struct run *run = read_text(sample);
    ASSERT_NEAR(
        path_named(run, "int main(void) C => void solve(void) C => say \"leaf\" 1 2", 0)->inclusive,
        599.5e-6, 1e-12);
    ASSERT_NEAR(path_named(run, "say \"leaf\" 1 2", NODE_FOLDED)->inclusive, 50e-6, 1e-12);
    ASSERT_NEAR(path_named(run, "say \"leaf\" 1 2 => tiny [THROTTLED]", 0)->exclusive, 50e-6,
                1e-12);
    double sum = 0;
    for (size_t i = 0; i < profile.nodes.count; i++)
        sum += node_amounts(&profile, i)->exclusive;
    ASSERT_NEAR(sum, 1e-3, 1e-12);
}
END_TEST

START_TEST(context_events_are_parts_of_the_plain_one)
{
    struct run *run = read_text(sample);
    ck_assert_uint_eq(profile.event_totals.count, 2);
    const struct event *total = profile.event_totals.items;
    ck_assert(total->count == 4 && total->min == 1 && total->max == 7 && total->sum == 16);
    ASSERT_NEAR(event_deviation(total), sqrt(5), 1e-12);
    ck_assert_str_eq(path_of(run, profile.events.items[1].context),
                     "int main(void) C => void solve(void) C");
    ck_assert_str_eq(run->regions.items[total[1].region].name, "Ratio : a to b");
}
END_TEST

START_TEST(metadata_is_unescaped)
{
    struct run *run = read_text(sample);
    ck_assert_str_eq(run_fact(run, "host"), "n1");
    ck_assert_str_eq(run_fact(run, "command"), "a <in\nb");
    ck_assert_str_eq(run_fact(run, "Note"), "x </y> &amp;");
    ck_assert_str_eq(run_fact(run, "node memory"), "2048");
    ck_assert_int_eq(run->processes.items[0].id, 77);
}
END_TEST

static const char *const other_forms[] = {
    "1 templated_functions\n\"f\" 3 0 5 5 0\n0 aggregates\n",
    "1 templated_functions\n# Name Calls Subrs Excl Incl SumExclSqr ProfileCalls\n"
    "\"f\" 3 0 5 5 9 2\n1 1\n2 2\n0 aggregates\n",
    "\xEF\xBB\xBF"
    "1 templated_functions_MULTI_TIME\r\n" COLUMNS
    "\r\n\"f\" 3 0 5 5 0 GROUP=\"A | B\" \r\n\r\n0 aggregates",
};

START_TEST(old_and_resaved_files_read_alike)
{
    struct run *run = read_text(other_forms[_i]);
    ck_assert_uint_eq(row_named(run, "f")->calls, 3);
    ASSERT_NEAR(row_amounts(&profile, row_named(run, "f"))->inclusive, 5e-6, 1e-12);
}
END_TEST

START_TEST(time_comes_first_and_a_missing_metric_is_absent)
{
    RUN("mkdir MULTI__PAPI_X MULTI__TIME");
    static const char form[] = "1 templated_functions_MULTI_%s\n\"f\" 3 0 %d 9 0\n0 aggregates\n";
    save_file("MULTI__PAPI_X/profile.0.0.0", text_of(form, "PAPI_X", 7));
    save_file("MULTI__TIME/profile.0.0.0", text_of(form, "TIME", 5));
    save_file("MULTI__TIME/profile.10.0.2", text_of(form, "TIME", 5));
    struct run *run = run_read(".");
    profile_load(&profile, run, run->threads.items);
    ck_assert_str_eq(run->metrics.items[0].name, "TIME");
    ck_assert(profile.rows.items->calls == 3 && profile.row_amounts.items[1].exclusive == 7);
    ck_assert(run->ranks == 11 && run->threads.items[1].number == 2);
    ck_assert_uint_eq(run->threads.items[1].metric_mask, 1);
}
END_TEST

START_TEST(a_cut_file_costs_only_itself)
{
    save_file("profile.1.0.0", sample);
    const char *events = strstr(sample, "3 userevents");
    for (int length = 0; length < (int)strlen(sample); length++) {
        struct run *run = read_text(text_of("%.*s", length, sample));
        /* A file may end before its events. */
        bool looks_whole = sample + length == events || sample + length + 1 == events;
        ck_assert_msg(run->threads.count == 1U + looks_whole, "cut at %d", length);
        ck_assert(looks_whole || strstr(run->damage.items[0], "profile.0.0.0 is left out"));
        run_free(run);
    }
}
END_TEST

START_TEST(leftovers_of_an_earlier_run_are_noticed)
{
    static const char form[] = "1 templated_functions\n" COLUMNS ATTRIBUTE(
        "Starting Timestamp", "%d000000") "\n\"f\" 3 0 5 5 0\n0 aggregates\n";
    save_file("profile.1.0.0", text_of(form, 1000));
    ck_assert_uint_eq(read_text(text_of(form, 1001))->damage.count, 0);
    ASSERT_CONTAINS(read_text(text_of(form, 2000))->damage.items[0], "mix two runs");
}
END_TEST

START_TEST(damaged_files_are_survived)
{
    static const char *const words[] = {"\"", " => ",      " : ",  "\n",           " [{",
                                        "}]", "-",         "9e17", "nan",          " GROUP=\"",
                                        "</", "<![CDATA[", "&#",   " [THROTTLED]", NULL};
    uint64_t random = 1;
    size_t readable = 0, size;
    for (int round = 0; round < 3000; round++) {
        char *text = mutate_text(sample, words, &random, &size);
        struct run *run = read_text(text);
        ck_assert(run->threads.count || run->damage.count);
        for (size_t i = 1; run->threads.count && i < profile.nodes.count; i++)
            ck_assert(profile.nodes.items[i].parent < i &&
                      profile.nodes.items[i].region < run->regions.count);
        if (run->threads.count) {
            thread_list all = all_threads(run);
            struct survey survey = survey_of(run, all, SURVEY_ALL);
            struct summary summary = summary_of(&survey);
            struct outliers outliers = outliers_of(run, USUAL_TOLERANCE);
            summary_free(&summary);
            survey_free(&survey);
            free(all.items);
            outliers_free(&outliers);
            readable++;
        }
        run_free(run);
        free(text);
    }
    ck_assert_uint_gt(readable, 300);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(rows_keep_their_figures_and_places);
    ADD_TEST(short_paths_join_only_where_that_is_certain);
    ADD_TEST(context_events_are_parts_of_the_plain_one);
    ADD_TEST(metadata_is_unescaped);
    ADD_LOOP_TEST(old_and_resaved_files_read_alike, LENGTH(other_forms));
    ADD_TEST(time_comes_first_and_a_missing_metric_is_absent);
    ADD_TEST(a_cut_file_costs_only_itself);
    ADD_TEST(leftovers_of_an_earlier_run_are_noticed);
    ADD_TEST(damaged_files_are_survived);
}
