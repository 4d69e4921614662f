/* Selection files and their patterns. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/selection.h"
#include "test/support/short_lived.h"
#include "test/support/testing.h"

static const struct routine_identity in_c = {"dot", "/src/a.c", "double *", "(int, double *)",
                                             false},
                                     at_run_time = {"dot", "/src/a.c", NULL, NULL, false},
                                     in_cxx = {"m::Grid::at", "g.h", "T &", "(int)", false},
                                     functor = {"Sum::operator()(int)", "g.h", NULL, NULL, false},
                                     cut_short = {"step(double *, ...)", "g.h", NULL, NULL, false},
                                     in_fortran = {"heat::step", "h.f90", NULL, NULL, true};

static const struct {
    const char *pattern;
    const struct routine_identity *routine;
    bool matches;
} patterns[] = {
    {"double *dot(int, double *) C", &in_c, true},
    {"double* dot( int,double* )", &in_c, true},
    {"double *dot(int, double *) C [{a.c} {1,1}-{9,1}]", &in_c, true},
    {"dot", &in_c, true},
    {"d?t", &in_c, true},
    {"#dot#", &in_c, true},
    {"# dot(#", &in_c, true},
    {"double *d#", &in_c, true},
    {"#(int, #)", &in_c, true},
    {"do", &in_c, false},
    {"d*", &in_c, false},
    {"DOT", &in_c, false},
    {"# ot(#", &in_c, false},
    {"int dot(#)", &in_c, false},
    {"double *dot(int)", &in_c, false},
    {"double *dot(int, double *) C", &at_run_time, true},
    {"int #(int)", &at_run_time, false},
    {"T &m::Grid<T>::at(int) const", &in_cxx, true},
    {"int &m::Grid<int>::at(int)", &in_cxx, true},
    {"m::Grid::at(int) const", &in_cxx, true},
    {"m::Grid::#", &in_cxx, true},
    {"m::Grid::at(long)", &in_cxx, false},
    {"void Sum::operator()(int)", &functor, true},
    {"Sum::operator()", &functor, true},
    {"Sum::operator()(long)", &functor, false},
    {"void step(double *, double *, int)", &cut_short, true},
    {"HEAT::STEP", &in_fortran, true},
    {"STEP", &in_fortran, true},
    {"TEP", &in_fortran, false},
};

START_TEST(routine_patterns_match_as_in_tau)
{
    struct routine_pattern pattern;
    ck_assert(routine_pattern_make(&pattern, patterns[_i].pattern));
    ck_assert_msg(routine_pattern_matches(&pattern, patterns[_i].routine) == patterns[_i].matches,
                  "%s against %s", patterns[_i].pattern, patterns[_i].routine->name);
    free(pattern.whole);
}
END_TEST

START_TEST(file_patterns_match_from_a_slash)
{
    ck_assert(file_pattern_matches("*.c", "/home/src/a.c"));
    ck_assert(file_pattern_matches("../src/?.c", "/home/src/a.c"));
    ck_assert(file_pattern_matches("/home/*", "/home/src/a.c"));
    ck_assert(!file_pattern_matches("src*", "/home/src/a.c"));
    ck_assert(!file_pattern_matches("rc/a.c", "/home/src/a.c"));
}
END_TEST

static const char sample[] =
    "# a comment\nBEGIN_INCLUDE_LIST\n  \"#dot#\"\n\nstep\nEND_INCLUDE_LIST\n"
    "BEGIN_FILE_EXCLUDE_LIST\n*.f90\nEND_FILE_EXCLUDE_LIST\n"
    "BEGIN_INSTRUMENT_SECTION\nloops routine = \"#\" level=2\n"
    "dynamic phase name=\"a b\" file=\"a.c\" line=3 to line=9\n"
    "entry routine=\"f\" code=\"puts(\\\"x\\\");\"\nEND_INSTRUMENT_SECTION\n";

/* With a byte-order mark, other line ends, trailing blanks and no last newline. */
START_TEST(file_reads_alike_however_it_was_saved)
{
    static const char *const ends[] = {"\n", "\r\n", "\r", " \t\n"};
    char *text = text_of("%s", _i ? "\xEF\xBB\xBF" : "");
    for (const char *at = sample; at[1]; at++)
        text = *at == '\n' ? text_of("%s%s", text, ends[_i]) : text_of("%s%c", text, *at);
    save_file("select", text);
    struct selection selection = selection_load(&(struct probe_options){.select_file = "select"});
    struct routine_choice choice = selection_for_routine(&selection, &in_c);
    ck_assert(choice.is_forced && choice.loop_depth == 2);
    ck_assert(selection_for_routine(&selection, &in_cxx).is_excluded);
    ck_assert(selection_for_routine(&selection, &in_fortran).is_excluded);
    rule_list ranges = selection_ranges(&selection, "/src/a.c");
    ck_assert_uint_eq(ranges.count, 1);
    const struct rule *range = ranges.items[0];
    ck_assert_str_eq(range->name, "a b");
    ck_assert(range->is_dynamic && range->line == 12 && range->last_line == 9);
}
END_TEST

#define COMMAND(text) "BEGIN_INSTRUMENT_SECTION\n" text "\nEND_INSTRUMENT_SECTION"

static const struct {
    const char *text, *error;
} bad_second_lines[] = {
    {"\nmain", "outside any section"},
    {"\nBEGIN_EXCLUDE_LIST\nmain\n", "has no END_EXCLUDE_LIST"},
    {"BEGIN_EXCLUDE_LIST\nEND_INCLUDE_LIST", "expected END_EXCLUDE_LIST"},
    {"BEGIN_EXCLUDE_LIST\n\"main", "no closing quote"},
    {COMMAND("loops"), "expected: loops"},
    {COMMAND("loops routine=\"f"), "no closing quote"},
    {COMMAND("loops routine=\"f\" routine=\"g\""), "routine= is given twice"},
    {COMMAND("loops routine=\"f\" level=0"), "'0' is not a whole number"},
    {COMMAND("loops rutine=\"f\""), "at 'rutine"},
    {COMMAND("static loops routine=\"f\""), "followed by timer or phase"},
    {COMMAND("timer name=\"t\" line=1 to line=2"), "expected: timer"},
    {COMMAND("timer name=\"t\" file=\"f\" line=3 to line=2"), "line 3 comes after line 2"},
};

START_TEST(bad_line_is_named)
{
    struct selection_file file;
    const char *text = bad_second_lines[_i].text;
    ck_assert(!selection_file_parse(&file, text, strlen(text)));
    ck_assert_uint_eq(file.error_line, 2);
    ASSERT_CONTAINS(file.error, bad_second_lines[_i].error);
    selection_file_free(&file);
}
END_TEST

START_TEST(damaged_files_are_read_or_refused)
{
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (uint64_t edits = next_random(&seed, 4); edits; edits--)
            text[next_random(&seed, sizeof sample - 1)] =
                "\"\\#=()<> \n*?\xFF"[next_random(&seed, 14)];
        struct selection_file file;
        if (selection_file_parse(&file, text, sizeof sample - 1 - next_random(&seed, 3)))
            selection_file_judge(&file, &functor);
        else if (!*file.error || file.error_line > 18)
            ck_abort_msg("no sound error for: %s", text);
        selection_file_free(&file);
    }
}
END_TEST

static const char *any_of(uint64_t *seed, const char *const *texts, size_t count)
{
    return texts[next_random(seed, count)];
}

#define ANY_OF(...) \
    any_of(&seed, (const char *[]){__VA_ARGS__}, LENGTH(((const char *[]){__VA_ARGS__})))
#define ANY_RESULT "", "int", "T &", "int (*)(void)", "fn<void(int)>"
#define ANY_NAME "f", "F", "m::f", "v<int>::f", "f<int>", "operator()", "m::operator<", "a f"
#define ANY_PARAMETERS "", "()", "(int)", "(void (*)(int))"

static void note_visit(const void *owner, void *was_visited)
{
    (void)owner;
    *(bool *)was_visited = true;
}

START_TEST(literals_hide_no_pattern_that_matches)
{
    uint64_t seed = 1;
    int matched = 0;
    for (int round = 0; round < 200000; round++) {
        char text[200];
        const char *result = ANY_OF(ANY_RESULT, "#"), *name = ANY_OF(ANY_NAME, "#", "#f", "?");
        snprintf(text, sizeof text, "%s %s%s", result, name, ANY_OF(ANY_PARAMETERS, "(#", "#"));
        struct routine_identity routine = {.name = ANY_OF(ANY_NAME, "f(int)"), .file = "a.c"};
        routine.result = ANY_OF(ANY_RESULT, NULL);
        routine.parameters = ANY_OF(ANY_PARAMETERS, NULL);
        routine.is_fortran = !routine.result && !routine.parameters && round % 2;
        struct routine_pattern pattern;
        ck_assert(routine_pattern_make(&pattern, text));
        struct literal literal = routine_pattern_literal(&pattern);
        char signature[LONGEST_SIGNATURE];
        bool is_tried = false;
        literals_find(&(struct literal_list){&literal, 1}, write_signature(signature, &routine),
                      note_visit, &is_tried);
        if (routine_pattern_matches(&pattern, &routine) && ++matched && !is_tried)
            ck_abort_msg("'%s' would not be tried on %s", text, routine.name);
        free(pattern.whole);
    }
    ck_assert_int_gt(matched, 1000);
}
END_TEST

START_TEST(parts_that_only_tau_knows_are_skipped)
{
    static const char text[] = "BEGIN_LOOPS_LIST\na.c:2\nEND_LOOPS_LIST\n"
                               "BEGIN_EXCLUDE_LIST\nEND_STEP\ndot\nEND_EXCLUDE_LIST\n" COMMAND(
                                   "barrier routine=\"#\"\nfile=\"a\" line=1 code=\"x\" new=1");
    struct selection_file file;
    ck_assert(selection_file_parse(&file, text, strlen(text)));
    ck_assert_uint_eq(file.rule_count, 5);
    ASSERT_CONTAINS(file.rules[0].why_ignored, "list of loops");
    ASSERT_CONTAINS(file.rules[3].why_ignored, "UPC");
    ck_assert_int_eq(selection_file_judge(&file, &in_c), VERDICT_EXCLUDED);
    ck_assert_int_eq(selection_file_judge(&file, &in_cxx), VERDICT_ALLOWED);
    selection_file_free(&file);
}
END_TEST

static char *random_text(uint64_t *seed, const char *letters, size_t length)
{
    char *text = text_of("%*s", (int)length, "");
    for (size_t i = 0; i < length; i++)
        text[i] = letters[next_random(seed, strlen(letters))];
    return text;
}

START_TEST(long_lists_match_as_their_patterns_do)
{
    uint64_t seed = 1;
    const char *routines = "", *files = "";
    for (int i = 0; i < 200; i++) {
        routines = text_of("%s\"%s\"\n", routines, random_text(&seed, "abcdABCD#?", 6));
        files = text_of("%s%s\n", files, random_text(&seed, "abcdABC/*?", 7));
    }
    const char *text = text_of("BEGIN_EXCLUDE_LIST\n%sEND_EXCLUDE_LIST\n"
                               "BEGIN_FILE_EXCLUDE_LIST\n%sEND_FILE_EXCLUDE_LIST",
                               routines, files);
    struct selection_file file;
    ck_assert(selection_file_parse(&file, text, strlen(text)));
    int excluded = 0;
    for (int round = 0; round < 2000; round++) {
        struct routine_identity routine = {.name = random_text(&seed, "abcdABCD", 6),
                                           .file = random_text(&seed, "abcdABC/", 8),
                                           .is_fortran = round % 4 == 0};
        bool matches = false;
        for (const struct rule *rule = file.rules; rule < file.rules + file.rule_count; rule++)
            matches |= rule->file ? file_pattern_matches(rule->file, routine.file)
                                  : routine_pattern_matches(&rule->routine, &routine);
        if (matches != (selection_file_judge(&file, &routine) == VERDICT_EXCLUDED))
            ck_abort_msg("%s in %s is misjudged", routine.name, routine.file);
        excluded += matches;
    }
    ck_assert(excluded > 100 && excluded < 1900);
    selection_file_free(&file);
}
END_TEST

START_TEST(too_many_ranges_are_refused)
{
    RUN("{ echo BEGIN_INSTRUMENT_SECTION; seq -f 'timer name=t file=f line=1 to line=%%g' 1001; } "
        ">s");
    struct selection_file file;
    ck_assert(!selection_file_read(&file, "s"));
    ck_assert_uint_eq(file.error_line, 1002);
    ASSERT_CONTAINS(file.error, "more than 1000");
}
END_TEST

START_TEST(call_patterns_are_globs)
{
    struct selection selection =
        selection_load(&(struct probe_options){.call_patterns = "dgemm_, fftw_*"});
    ck_assert(selection_times_call(&selection, "fftw_execute", false));
    ck_assert(selection_times_call(&selection, "blas::dgemm_", false));
    ck_assert(selection_times_call(&selection, "DGEMM", true));
    ck_assert(!selection_times_call(&selection, "dgemm", false));
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(routine_patterns_match_as_in_tau, LENGTH(patterns));
    ADD_TEST(file_patterns_match_from_a_slash);
    ADD_LOOP_TEST(file_reads_alike_however_it_was_saved, 4);
    ADD_LOOP_TEST(bad_line_is_named, LENGTH(bad_second_lines));
    ADD_TEST(damaged_files_are_read_or_refused);
    ADD_TEST(parts_that_only_tau_knows_are_skipped);
    ADD_TEST(long_lists_match_as_their_patterns_do);
    ADD_TEST(literals_hide_no_pattern_that_matches);
    ADD_TEST(too_many_ranges_are_refused);
    ADD_TEST(call_patterns_are_globs);
}
