/* PROF_RANKS. */
#include "runtime/core/process.h"
#include "runtime/ranks/ranks.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"
#include "test/support/testing.h"

/* In place of the runtime, which would start. */
struct prof_settings profrt_settings;
struct prof_process profrt_process;
static int warnings;

void profrt_warn_once_per_job(const char *format, ...)
{
    (void)format;
    warnings++;
}

static const struct {
    const char *list, *chosen; /* a digit for each of the ranks 0 to 9 */
} lists[] = {
    {"", "1111111111"},
    {"all", "1111111111"},
    {"0,8-15", "1000000011"},
    {" 1, 3 - 4 ,", "0101100000"},
    {"2 5", "0010010000"},
    {"7-", "0000000111"},
    {"1-8:3", "0100100100"},
    {"0-:4", "1000100010"},
    {"2147483647", "0000000000"},
    /* What cannot be read chooses all. */
    {"4-2", "1111111111"},
    {"x", "1111111111"},
    {"-1", "1111111111"},
    {"0-4:0", "1111111111"},
    {"99999999999999999999", "1111111111"},
};

enum {
    FIRST_BAD_LIST = 9
};

START_TEST(lists_choose_ranks)
{
    char chosen[11] = "";
    profrt_settings.ranks = lists[_i].list;
    for (profrt_process.rank = 0; profrt_process.rank < 10; profrt_process.rank++)
        chosen[profrt_process.rank] = profrt_rank_has_detail() ? '1' : '0';
    ck_assert_str_eq(chosen, lists[_i].chosen);
    ck_assert_int_eq(warnings, _i >= FIRST_BAD_LIST);
    profrt_process.rank = -1;
    ck_assert(profrt_rank_has_detail());
}

void add_tests(void)
{
    ADD_LOOP_TEST(lists_choose_ranks, LENGTH(lists));
}
