/* The parsing of compilers' command lines. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/short_lived.h"
#include "wrappers/command/command.h"

/* Last, since Check makes `fail` a macro. */
#include "test/support/testing.h"

static struct command parse(const char *line)
{
    save_file("a.c", "");
    save_file("b.C", "");
    word_list words = {0};
    words_split(&words, text_of("%s", line));
    return command_parse(WRAPPER_C, &(word_list){0}, &words);
}

START_TEST(flag_table_is_sorted)
{
    for (size_t i = 1; i < flag_table_size; i++)
        ck_assert_str_lt(flag_table[i - 1].name, flag_table[i].name);
}
END_TEST

START_TEST(values_are_not_sources)
{
    struct command command = parse("-include a.c -MF a.c -Xlinker a.c -o a.c -xHost -c b.C none.c");
    ck_assert_uint_eq(command.source_count, 1);
    ck_assert(command_has(&command, LANGUAGE_CXX));
    ck_assert_str_eq(command.output, "a.c");
    ck_assert_str_eq(command.stop_flag, "-c");
    ck_assert_ptr_null(parse("-openmp a.c").output);
    ck_assert(parse("a.c -o").lacks_value);
}
END_TEST

START_TEST(response_files_that_name_each_other_end)
{
    save_file("one", "@two @two a.c --prof-all");
    save_file("two", "@one @one");
    size_t before = mallinfo2().uordblks;
    struct command command = parse("@one");
    ck_assert_uint_lt(mallinfo2().uordblks - before, 4 << 20); /* each read once kept 64 kB */
    ck_assert(command.options.all && command.source_count);
}
END_TEST

/* Parsing neither drops, adds nor reorders a word, and quoting can be read back. */
START_TEST(any_words_survive_parsing)
{
    static const char *const others[] = {
        "a.c", "b.C", "-", "--", "", "c", "none", "it's \"a\\b\"\n", "-Xclang"};
    parse("");
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        word_list words = {0}, again = {0}, unquoted = {0};
        for (uint64_t count = 1 + next_random(&seed, 6); count; count--)
            words_add(&words, next_random(&seed, 2)
                                  ? flag_table[next_random(&seed, flag_table_size)].name
                                  : others[next_random(&seed, LENGTH(others))]);
        struct command command = command_parse(WRAPPER_C, &(word_list){0}, &words);
        FOR_EACH (argument, command.arguments)
            words_add_argument(&again, argument);
        words_split(&unquoted, words_quoted(&again));
        bool is_same = unquoted.count == words.count;
        for (size_t i = 0; is_same && i < words.count; i++)
            is_same = !strcmp(unquoted.items[i], words.items[i]);
        if (!is_same)
            ck_abort_msg("changed: %s", words_quoted(&words));
    }
}
END_TEST

START_TEST(an_unknown_flag_keeps_its_value)
{
    RUN("touch fast && mkdir modules");
    struct command command = parse("-fp-model fast -diag-disable 10441 -mdir modules -O2 a.c -c");
    ck_assert_str_eq(words_quoted(&(word_list[]){preprocessor_words(&command, false)}[0]),
                     "-fp-model fast -diag-disable 10441 -mdir modules -O2");
    ck_assert_uint_eq(command.source_count, 1);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(flag_table_is_sorted);
    ADD_TEST(values_are_not_sources);
    ADD_TEST(response_files_that_name_each_other_end);
    ADD_TEST(any_words_survive_parsing);
    ADD_TEST(an_unknown_flag_keeps_its_value);
}
