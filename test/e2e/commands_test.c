/* The commands that read runs agree on their flags, messages and exit statuses. */
#include <jansson.h>
#include <signal.h>
#include <string.h>

#include "test/support/large_parts.h"
#include "test/support/large_profile.h"
#include "test/support/made_records.h"
#include "test/support/testing.h"

static const struct {
    const char *command;
    bool has_rows;
} readers[] = {
    {"pprof", true},
    {"prof summary", false},
    {"prof outliers", true},
    {"prof diff two", true},
    {"prof scale two", true},
    {"prof html -o -", false},
    {"prof export -f csv", false},
    {"prof export -f pprof -o -", false},
    {"prof runs", true}, /* last, as the one that decodes no thread */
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
        {"--version >/dev/full", 1, "cannot write the output"},
    };
    make_runs();
    save_file("plain.txt", "words\n");
    const char *command = readers[_i].command;
    for (size_t m = 0; m < LENGTH(mistakes); m++)
        expect_refusal(text_of("%s %s", command, mistakes[m].arguments), mistakes[m].status,
                       mistakes[m].message);
    ck_assert_str_eq(RUN("%s --version", command), RUN("prof --version"));
    if (!readers[_i].has_rows)
        return;
    ck_assert_str_eq(RUN("%s --rows 1 four", command), RUN("%s -n 1 four", command));
    expect_refusal(text_of("%s -n 1.5 four", command), 2, "-n takes a whole number");
    expect_refusal(text_of("%s --rows", command), 2, "--rows needs a value");
}
END_TEST

static const struct {
    const char *command, *list; /* the member of its JSON that -n limits; NULL without -n */
} json_commands[] = {
    {"prof diff --json --fail-over 1000 two four", "routines"},
    {"prof scale --json two four", "routines"},
    {"prof runs --json four", "runs"},
    {"prof loops --json loops", "loops"},
    {"prof roofline --json loops", "loops"},
    {"prof outliers --json --tolerance 0 gpu", "classes"},
    {"prof summary --json loops", NULL},
    {"prof export -f gpu-json gpu", NULL},
};

static size_t count_rows(const char *text, const char *list)
{
    return json_array_size(json_object_get(json_loads(text, 0, NULL), list));
}

START_TEST(json_has_one_layout_and_every_row_unless_limited)
{
    make_runs();
    generate_gpu_run("gpu", (struct large_run){3, 1, 20});
    generate_loop_runs("loops", (struct large_run){1, 1, 20});
    const char *command = json_commands[_i].command, *list = json_commands[_i].list;
    const char *text = RUN("%s", command);
    json_t *parsed = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    ck_assert_ptr_nonnull(parsed);
    ck_assert(!strcmp(
        text, text_of("%s\n", json_dumps(parsed, JSON_INDENT(2) | JSON_REAL_PRECISION(15)))));
    expect_refusal(text_of("%s --frobnicate", command), 2, "--frobnicate is not an option");
    ck_assert_int_eq(shell("%s >/dev/full", command).status, 1);
    if (!list)
        return;
    ck_assert_uint_gt(count_rows(text, list), 1);
    ck_assert_uint_eq(count_rows(RUN("%s -n 0", command), list), count_rows(text, list));
    ck_assert_uint_eq(count_rows(RUN("%s -n 1", command), list), 1);
}
END_TEST

START_TEST(a_closed_pipe_ends_a_reader_in_silence)
{
    make_runs();
    struct outcome outcome =
        shell("mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && %s four >&4", readers[_i].command);
    ck_assert_int_eq(outcome.status, 128 + SIGPIPE);
    ck_assert_str_eq(outcome.errors, "");
}
END_TEST

/* Its blocks are sound, so the damage shows only when the second thread is decoded. */
static void make_run_with_a_bad_thread(const char *directory)
{
    struct writer out = {0};
    FILE *file = begin_job_file(directory, &out);
    size_t block = format_begin_block(&out), section = format_begin_section(&out, SECTION_REGIONS);
    put_region(&out, KIND_ROOT, "(program)", 0);
    format_end_section(&out, section);
    put_pair(&out, SECTION_METRICS, "TIME", "");
    for (uint64_t thread = 0; thread < 2; thread++) {
        section = format_begin_section(&out, SECTION_THREAD);
        PUT_NUMBERS(&out, thread, 7, 1, 0, 1, 0, 1);
        put_node(&out, 0, 99 * thread, 1, SECOND);
        format_end_section(&out, section);
    }
    section = format_begin_section(&out, SECTION_PROCESS);
    PUT_NUMBERS(&out, 1, 0, 0, 7, 1, 0, STATE_FINISHED, 0, SECOND, SECOND, 0, 0, 0, 0, 0);
    format_end_section(&out, section);
    format_end_block(&out, block, BLOCK_PROCESS);
    end_job_file(file, &out);
}

START_TEST(every_reader_tells_once_of_a_damaged_thread)
{
    make_runs();
    make_run_with_a_bad_thread("bad");
    expect_refusal(text_of("%s bad >/dev/null", readers[_i].command), 0,
                   "Thread 1 of process 7 is damaged");
}
END_TEST

START_TEST(an_unwritable_file_is_named)
{
    static const char *const writers[] = {"prof html", "prof export -f csv",
                                          "prof export -f pprof"};
    make_runs();
    expect_refusal(text_of("%s -o absent/file four", writers[_i]), 1,
                   "cannot write absent/file: No such file");
    expect_refusal(text_of("%s -o /dev/full four", writers[_i]), 1, "No space left");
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
    ck_assert_str_eq(RUN("prof scale --all two four"), RUN("prof scale two four/a four/b"));
    save_file("times.csv", "1,2\n2,1\n");
    expect_refusal("prof scale --cores 1,2 times.csv", 2, "--cores is for runs");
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
    ASSERT_CONTAINS(views, "high-water mark not measured");
    ASSERT_CONTAINS(views, "write 4 400 us 37 ");
    ASSERT_CONTAINS(views, "write 3 300 us 30 ");
    ASSERT_CONTAINS(views, "these times are estimates");
    ASSERT_CONTAINS(RUN("prof summary . | tr -s ' '"), "high-water mark not measured");
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_mistake_ends_every_reader_alike, LENGTH(readers));
    ADD_LOOP_TEST(json_has_one_layout_and_every_row_unless_limited, LENGTH(json_commands));
    ADD_LOOP_TEST(a_closed_pipe_ends_a_reader_in_silence, LENGTH(readers));
    ADD_LOOP_TEST(every_reader_tells_once_of_a_damaged_thread, LENGTH(readers) - 1);
    ADD_LOOP_TEST(an_unwritable_file_is_named, 3);
    ADD_TEST(taus_heap_and_io_events_reach_the_views);
    ADD_TEST(one_thing_has_one_name);
    ADD_TEST(a_view_with_nothing_to_show_lets_the_next_one_print);
    ADD_LOOP_TEST(directories_are_made_alike, 2);
    ADD_TEST(a_refused_export_leaves_the_earlier_one);
}
