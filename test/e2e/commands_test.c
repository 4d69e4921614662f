/* The commands that read runs agree on their flags, messages and exit statuses. */
#include <string.h>

#include "test/support/large_profile.h"
#include "test/support/testing.h"

static const struct {
    const char *command;
    bool has_rows;
} readers[] = {
    {"pprof", true},           {"prof summary", false},       {"prof outliers", true},
    {"prof diff two", true},   {"prof scale two", true},      {"prof runs", true},
    {"prof html -o -", false}, {"prof export -f csv", false}, {"prof export -f pprof -o -", false},
};

static void make_runs(void)
{
    generate_large_profile("two/a", 2, 30);
    generate_large_profile("four/a", 4, 30);
    generate_large_profile("four/b", 4, 30);
}

static void expect_refusal(const char *command, int status, const char *message)
{
    struct outcome outcome = shell("%s", command);
    ck_assert_msg(outcome.status == status, "status %d from %s", outcome.status, command);
    ck_assert_msg(!strncmp(outcome.errors, "prof: ", 6), "%s said %s", command, outcome.errors);
    ASSERT_CONTAINS(outcome.errors, message);
    ck_assert_str_eq(strchr(outcome.errors, '\n'), "\n");
}

START_TEST(a_mistake_ends_every_reader_alike)
{
    static const struct {
        const char *arguments;
        int status;
        const char *message;
    } mistakes[] = {
        {"--frobnicate=1", 2, "--frobnicate is not an option"},
        {"-Zh", 2, "-Z is not an option"},
        {"--help=yes", 2, "--help takes no value"},
        {"''", 2, "an argument is empty"},
        {"missing", 1, "cannot read missing"},
        {"plain.txt", 1, "plain.txt"},
        {"four >/dev/full", 1, "cannot write the output"},
        {"--help >/dev/full", 1, "cannot write the output"},
    };
    make_runs();
    save_file("plain.txt", "words\n");
    const char *command = readers[_i].command;
    for (size_t m = 0; m < LENGTH(mistakes); m++)
        expect_refusal(text_of("%s %s", command, mistakes[m].arguments), mistakes[m].status,
                       mistakes[m].message);
    if (!readers[_i].has_rows)
        return;
    ck_assert_str_eq(RUN("%s --rows 1 four", command), RUN("%s -n 1 four", command));
    expect_refusal(text_of("%s -n 1.5 four", command), 2, "-n takes a whole number");
    expect_refusal(text_of("%s --rows", command), 2, "--rows needs a value");
}
END_TEST

START_TEST(one_thing_has_one_name)
{
    make_runs();
    ck_assert_str_eq(RUN("pprof --rank 3 --rank 1 four"), RUN("pprof 1 3 four"));
    ck_assert_str_eq(RUN("prof diff --all two four"), RUN("prof diff --repeats two four"));
    ck_assert_str_eq(RUN("prof help diff"), RUN("prof diff --help"));
    expect_refusal("pprof --metric FLOPS four", 1, "four/b has no metric FLOPS; it has: TIME");
    expect_refusal("prof diff --metric FLOPS two four", 1,
                   "two/a has no metric FLOPS; it has: TIME");
    expect_refusal("prof diff two vs", 2, "'vs' stands once");
    expect_refusal("prof html two vs", 2, "'vs' stands once");
    expect_refusal("pprof --calle main", 2, "--calle could be --callers or --callees");
    expect_refusal("prof runs --csv --json", 2, "choose one");
}
END_TEST

START_TEST(a_view_with_nothing_to_show_lets_the_next_one_print)
{
    make_runs();
    ASSERT_CONTAINS(RUN("pprof --gpu --loops --io --memory --openmp --phases --lines --samples "
                        "--unprobed --callees main four"),
                    "CALLEES OF main");
}
END_TEST

START_TEST(directories_are_made_alike)
{
    static const char *const writers[] = {"prof export -f tau four -o",
                                          "prof outliers four --keep"};
    make_runs();
    RUN("%s new/deep/ && pprof new/deep && touch file", writers[_i]);
    expect_refusal(text_of("%s -", writers[_i]), 2, "cannot go to stdout");
    expect_refusal(text_of("%s file", writers[_i]), 1, "cannot write file: Not a directory");
}
END_TEST

START_TEST(a_refused_export_leaves_the_earlier_one)
{
    make_runs();
    save_file("trace.json", "earlier");
    expect_refusal("prof export -f perfetto -o trace.json four", 1, "has no trace");
    ck_assert_str_eq(RUN("cat trace.json"), "earlier");
}
END_TEST

START_TEST(taus_heap_and_io_events_reach_the_views)
{
    save_file("profile.0.0.0",
              "3 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n"
              "\"main\" 1 4 600 1000 0 GROUP=\"TAU_DEFAULT\"\n"
              "\"write()\" 4 0 400 400 0 GROUP=\"TAU_IO\"\n"
              "\"main => write()\" 4 0 400 400 0 GROUP=\"TAU_CALLPATH|TAU_IO\"\n"
              "0 aggregates\n7 userevents\n# eventname numevents max min mean sumsqr\n"
              "\"Heap Allocate\" 3 100 100 100 30000\n"
              "\"Heap Allocate : main\" 2 100 100 100 20000\n"
              "\"MEMORY LEAK! Heap Allocate : main\" 1 100 100 100 10000\n"
              "\"Bytes Written <file=a>\" 3 10 10 10 300\n"
              "\"Bytes Written <file=a> : main => write()\" 3 10 10 10 300\n"
              "\"Bytes Written <file=b>\" 1 7 7 7 49\n"
              "\"Bytes Written <file=b> : main => write()\" 1 7 7 7 49\n");
    const char *views = RUN("pprof --memory --io . | tr -s ' '");
    ASSERT_CONTAINS(views, "in 3 calls (300 bytes)");
    ASSERT_CONTAINS(views, "in 1 block (100 bytes)");
    ASSERT_CONTAINS(views, "high-water mark unknown");
    ASSERT_CONTAINS(views, "write 4 400 us 37 ");
    ASSERT_CONTAINS(views, "write 3 300 us 30 ");
    ASSERT_CONTAINS(views, "these times are estimates");
    ASSERT_CONTAINS(RUN("prof summary . | tr -s ' '"), "high-water mark not measured");
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_mistake_ends_every_reader_alike, LENGTH(readers));
    ADD_TEST(taus_heap_and_io_events_reach_the_views);
    ADD_TEST(one_thing_has_one_name);
    ADD_TEST(a_view_with_nothing_to_show_lets_the_next_one_print);
    ADD_LOOP_TEST(directories_are_made_alike, 2);
    ADD_TEST(a_refused_export_leaves_the_earlier_one);
}
