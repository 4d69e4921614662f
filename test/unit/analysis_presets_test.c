/* The parser of prof.conf. */
#include <string.h>

#include "analysis/runs/presets.h"
#include "test/support/testing.h"

static const char *const same_files[] = {
    "[heap]\ntrack-memory = yes\nlabel = a b\nafter = echo 'x' # y\n",
    "\xEF\xBB\xBF[heap]\r\ntrack-memory=1\r\n\r\nlabel=a b\r\nafter=echo 'x' # y",
    "# mine\r[ HEAP ] ; c\r\tPROF_TRACK_MEMORY: TRUE # c\rLabel = \"a b\" # c\rAFTER = echo 'x' # "
    "y\r",
    "[other]\n[heap]\n--track_memory\xC2\xA0= on \nlabel = 'a b'\nafter = echo 'x' # y\n\n",
};

START_TEST(file_reads_however_it_was_saved)
{
    preset_list presets = {0};
    char *text = copy_text(same_files[_i]);
    ck_assert_pstr_eq(presets_parse(&presets, text, strlen(text)), NULL);
    const struct preset *preset = find_preset(&presets, "heap");
    ck_assert_uint_eq(preset->assignments.count, 2);
    ck_assert_str_eq(preset->assignments.items[0].setting->variable, "PROF_TRACK_MEMORY");
    ck_assert_str_eq(preset->assignments.items[0].value, "1");
    ck_assert_str_eq(preset->assignments.items[1].value, "a b");
    ck_assert_str_eq(preset->after, "echo 'x' # y");
    free(text);
}
END_TEST

static const char *const mistakes[][2] = {
    {"trace = 1\n", "1: a setting must come under"},
    {"[a]\r\n\r\ntarce = 1\r\n", "3: 'tarce' is not a setting"},
    {"[a]\ntrace = maybe\n", "2: 'trace' takes yes or no, not 'maybe'"},
    {"[a]\nsnapshot = 1,5\n", "2: 'snapshot' takes a plain number"},
    {"[a]\ntrace = 1\nPROF_TRACE = 0\n", "3: [a] sets 'PROF_TRACE' twice"},
    {"[a]\n[A]\n", "2: there is already"},
    {"[a\n", "1: a preset's heading"},
    {"[a]\ntrace\n", "2: expected"},
};

START_TEST(mistake_is_named_with_its_line)
{
    preset_list presets = {0};
    char *text = copy_text(mistakes[_i][0]), *problem = presets_parse(&presets, text, strlen(text));
    ASSERT_CONTAINS(problem, mistakes[_i][1]);
    free(problem);
    free(text);
}
END_TEST

START_TEST(any_bytes_parse_or_name_a_line)
{
    static const char alphabet[] = "[]=:#;'\" \t\r\n\xC2\xA0x";
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char *text = copy_text(same_files[next_random(&seed, LENGTH(same_files))]);
        size_t size = strlen(text);
        for (int change = 0; change < 3; change++)
            text[next_random(&seed, size)] = alphabet[next_random(&seed, sizeof alphabet)];
        preset_list presets = {0};
        char *problem = presets_parse(&presets, text, size);
        ck_assert(!problem || strtol(problem, NULL, 10) > 0);
        free(problem);
        free(text);
    }
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(file_reads_however_it_was_saved, LENGTH(same_files));
    ADD_LOOP_TEST(mistake_is_named_with_its_line, LENGTH(mistakes));
    ADD_TEST(any_bytes_parse_or_name_a_line);
}
