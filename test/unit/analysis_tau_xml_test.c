/* TAU's merged profiles and snapshots. */
#include <stdio.h>

#include "analysis/readers/open.h"
#include "test/support/mutation.h"
#include "test/support/testing.h"

#define SOLVE "<![CDATA[void solve<int>() [{a.cpp} {5,1}-{9,1}] ]]>"
#define FACT(name, value) \
    "<attribute>\n<name>" name "</name>\n<value>" value "</value>\n</attribute>\n"
#define THREAD(node, facts)                                                                        \
    "<profile_xml>\n<thread id=\"" node ".0.0.7\" node=\"" node "\" context=\"0\" thread=\"0\">\n" \
    "<metadata>\n" facts "</metadata>\n</thread>\n"
#define PROFILE(node, timers, events)                                                      \
    "<profile thread=\"" node ".0.0.7\">\n<name>final</name><timestamp>1</timestamp>\n"    \
    "<interval_data metrics=\"0 1 \">\n" timers "</interval_data>\n<atomic_data>\n" events \
    "</atomic_data>\n</profile>\n</profile_xml>\n"
#define DEFINITIONS(thread)                                                          \
    "<definitions thread=\"" thread "\">\n"                                          \
    "<metric id=\"0\"><name>PAPI_TOT_INS</name><units>unknown</units></metric>\n"    \
    "<metric id=\"1\"><name>TIME</name></metric>\n"                                  \
    "<event id=\"0\"><name>.TAU application</name><group>TAU_USER</group></event>\n" \
    "<event id=\"1\"><name>" SOLVE "</name><group>TAU_DEFAULT</group></event>\n"     \
    "<event id=\"2\"><name>.TAU application =&gt; " SOLVE                            \
    "</name><group>TAU_CALLPATH</group></event>\n"                                   \
    "<event id=\"3\"><name>caf\xE9 \xC3\xA9</name><group>TAU_USER</group></event>\n" \
    "<event id=\"4\"><name>unused</name><group>TAU_USER</group></event>\n"           \
    "<userevent id=\"0\"><name>Size</name></userevent>\n</definitions>\n"
#define TIMERS \
    "0 1 2 5 50 1000 3E+06 \n1 2 0 45 45 2999000 2999000 \n2 2 0 45 45 2999000 2999000 \n"

/* As TAU writes it: rank 0 last, with more metadata after its profile, and then the means. */
static const char merged[] = "<profile_xml>\n" DEFINITIONS("*") "</profile_xml>\n" THREAD(
    "1", FACT("Hostname", "n2")) PROFILE("1", TIMERS "3 4 0 1 1 8 8 \n",
                                         "0 0 0 0 0 0\n") "\1" THREAD("0", FACT("Hostname", "n1"))
    PROFILE("0", TIMERS, "0 4 7 1 4 84\n") THREAD(
        "0",
        FACT("Hostname", "n1") FACT("Command Line", "a &lt;in") FACT(
            "List",
            "<array_element>1</array_element>")) "</profile_xml>\n\1"
                                                 "<profile_xml>\n<derivedentity "
                                                 "id=\"total\"></derivedentity><derivedprofile "
                                                 "derivedentity=\"total\">"
                                                 "<derivedinterval_data metrics=\"0 1 \">\n0 9 9 9 "
                                                 "9 9 9\n</derivedinterval_data></derivedprofile>"
                                                 "</profile_xml>\n";

static struct profile profile;

/* A byte of 1 stands for the zeros that TAU leaves between the ranks. */
static struct run *read_merged(const char *text)
{
    FILE *out = fopen("tauprofile.xml", "w");
    for (; *text; text++)
        fputc(*text == 1 ? 0 : *text, out);
    fclose(out);
    return run_read(".");
}

static const struct row *row_named(struct run *run, size_t thread, const char *name)
{
    profile_load(&profile, run, &run->threads.items[thread]);
    FOR_EACH (row, profile.rows)
        if (!strcmp(run->regions.items[row->region].name, name))
            return row;
    ck_abort_msg("there is no row %s", name);
    return NULL;
}

START_TEST(a_merged_profile_is_read_whole)
{
    char *resaved = RUN("printf '\\357\\273\\277<?xml version=\"1.0\"?>'");
    for (const char *at = merged; _i && *at; at++)
        resaved = text_of(*at == '\n' ? "%s\r%c" : "%s%c", resaved, *at);
    struct run *run = read_merged(_i ? resaved : merged);
    ck_assert_uint_eq(run->damage.count, 0);
    ck_assert_int_eq(run->ranks, 2);
    ck_assert_str_eq(run->metrics.items[0].name, "TIME");
    ck_assert_str_eq(run_fact(run, "command"), "a <in");
    ck_assert_str_eq(process_fact(&run->processes.items[1], "host"), "n2");
    ck_assert_double_eq(run_wall_time(run), 3);

    const struct row *solve = row_named(run, 0, "void solve<int>()");
    ck_assert_uint_eq(solve->calls, 2);
    ck_assert_uint_eq(run->regions.items[solve->region].line, 5);
    ck_assert_double_eq(row_amounts(&profile, solve)[0].exclusive, 2.999);
    ck_assert_double_eq(row_amounts(&profile, solve)[1].exclusive, 45);
    ck_assert_uint_eq(profile.nodes.count, 2);
    ck_assert_double_eq(profile.event_totals.items[0].sum, 16);

    ck_assert_uint_eq(row_named(run, 1, "caf\xE9 \xC3\xA9")->calls, 4);
    ck_assert_uint_eq(profile.events.count, 0);
    FOR_EACH (region, run->regions)
        ck_assert_str_ne(region->name, "unused");
    run_free(run);
}
END_TEST

START_TEST(the_last_snapshot_counts)
{
    save_file("snapshot.0.0.0",
              THREAD("0", "") DEFINITIONS("0.0.0.7")
                  PROFILE("0", TIMERS, "") "<profile_xml>" PROFILE("0", "1 6 0 1 1 1 1 \n", ""));
    struct run *run = run_read(".");
    ck_assert_uint_eq(row_named(run, 0, "void solve<int>()")->calls, 6);
    run_free(run);
}
END_TEST

static const struct {
    const char *sound, *damaged, *message;
} damages[] = {
    {"3 4 0 1 1 8 8", "3 4 0 1 1 8", "line 33, a row of figures is not whole"},
    {"3 4 0 1 1 8 8", "9 4 0 1 1 8 8", "has no name"},
    {"3 4 0 1 1 8 8", "3 -4 0 1 1 8 8", "out of range"},
    {"n2</value>", "n2</valve>", "line 18, mismatched tag"},
    {"0 0 0 0 0 0\n</atomic_data>\n</profile>\n</profile_xml>", "0 0", "cut short"},
};

START_TEST(a_damaged_rank_costs_only_itself)
{
    const char *at = strstr(merged, damages[_i].sound);
    struct run *run = read_merged(text_of("%.*s%s%s", (int)(at - merged), merged,
                                          damages[_i].damaged, at + strlen(damages[_i].sound)));
    ck_assert_uint_eq(run->damage.count, 1);
    ASSERT_CONTAINS(run->damage.items[0], damages[_i].message);
    ck_assert_uint_eq(run->threads.count, 1);
    ck_assert_uint_eq(row_named(run, 0, "void solve<int>()")->calls, 2);
    run_free(run);
}
END_TEST

START_TEST(damaged_files_are_survived)
{
    static const char *const words[] = {
        "<profile_xml>", "<value>", "</name>", "<![CDATA[",         "&#", "nan", "-",
        "9e17",          "\n",      " 0 ",     "<thread id=\"*\">", NULL};
    uint64_t random = 1;
    size_t readable = 0, size;
    for (int round = 0; round < 1500; round++) {
        char *text = mutate_text(merged, words, &random, &size);
        struct run *run = read_merged(text);
        ck_assert(run->threads.count || run->damage.count);
        FOR_EACH (thread, run->threads)
            profile_load(&profile, run, thread);
        readable += run->threads.count > 0;
        run_free(run);
        free(text);
    }
    ck_assert_uint_gt(readable, 300);
}
END_TEST

void add_tests(void)
{
    const char *absence = HAVE_EXPAT ? NULL : "this build has no Expat";
    add_test(a_merged_profile_is_read_whole, 2, absence);
    add_test(the_last_snapshot_counts, 1, absence);
    add_test(a_damaged_rank_costs_only_itself, LENGTH(damages), absence);
    add_test(damaged_files_are_survived, 1, absence);
}
