#include "analysis/readers/timing_table.h"

#include <string.h>

#include "test/support/mutation.h"
#include "test/support/testing.h"

/* Each is 1200.5 seconds on 512 cores, and 600 on 1024. */
static const char *const same_tables[] = {
    "512,1200.5\n1024,600",
    "\357\273\277Cores,Seconds\r\n512,1200.5\r\n\r\n1024,600\r\n,\r\n",
    "cores\ttime\r512\t1200,5\r1024\t600\r",
    "sep=;\nKerne;Sekunden\n512;1.200,5\n1.024;600\n",
    "\"Run of 3 May, 2021\",\nCores,\"Wall\ntime\"\n512,\"1,200.5\"\n\"1,024\",600\nTotal,1800.5\n",
    "Scaling on 4 nodes in 2021\n\n  cores   Time (s)\n  512   1200.5\n 1024    600\n",
    "| Cores | Time |\n|---|---|\n| 512 | 1200.5 s |\n| 1024 | 10 min |\n",
    "seconds,ranks\n1200.5,512\n600,1024\n",
    "1200.5 512\n600 1024\n",
    ",nodes,cores,time (ms),speedup\n1,4,512,1200500,1\n2,8,1024,6e5,2\n",
    "cores,time\n,ms\n512,1200500\n1024,600000\n",
    "cores;time\n512;1\302\240200,5\n1 024;600\n",
    "#cores time\n512 0:20:00.5\n# 700 1\n1024 10:00\n",
    "Cores,512,1024\nSeconds,1200.5,600\n",
    "512.000,1200.500\n1024.000,600.000\n",
};

static void assert_usual(const timing_list *timings)
{
    ck_assert_uint_eq(timings->count, 2);
    ck_assert(timings->items[0].cores == 512 && timings->items[1].cores == 1024);
    ASSERT_NEAR(timings->items[0].seconds, 1200.5, 1e-12);
    ASSERT_NEAR(timings->items[1].seconds, 600, 1e-12);
}

START_TEST(saved_forms_read_alike)
{
    timing_list timings = {0};
    const char *problem = parse_timing_table(same_tables[_i], strlen(same_tables[_i]), 0, &timings);
    ck_assert_msg(!problem, "%s", problem);
    assert_usual(&timings);
}
END_TEST

START_TEST(unicode_text_reads_alike)
{
    char wide[100] = "\xFF\xFE";
    size_t size = 2;
    for (const char *at = same_tables[2]; *at; at++, size += 2)
        wide[size] = *at;
    timing_list timings = {0};
    ck_assert_ptr_null(parse_timing_table(wide, size, 0, &timings));
    assert_usual(&timings);
}
END_TEST

static const char *const refused[][2] = {
    {"cores,time\n1,\n2,5\n4,3\n", "line 2: '' is not a time"},
    {"1,n/a\n2,5\n4,3\n", "line 1: 'n/a' is not a time"},
    {"1,9\n2,-5\n4,3\n", "line 2: '-5' is not a time"},
    {"1,9\n2O,5\n4,3\n", "line 2: '2O' is not a number of cores"},
    {"cores,time\n1,9\n2.5,5\n", "line 3: '2.5' is not a number of cores"},
    {"1;4.071\n2;2.193\n", "--decimal"},
    {"1\t4.071\n2\t659\n", "--decimal"},
    {"1,\"4,071\"\n2,\"2,193\"\n", "--decimal"},
    {"cores,time\n128,4071,89\n256,2193,52\n", "more numbers than the table has columns"},
    {"1,2,9\n2,4,5\n", "put a heading"},
    {"cores,speedup\n1,1\n2,1.9\n", "does not hold times"},
    {"cores,old time,new time\n1,9,8\n2,5,4\n", "two columns of times"},
    {"cores,time\n", "no line"},
};

START_TEST(doubt_gets_a_message)
{
    const char *problem =
        parse_timing_table(refused[_i][0], strlen(refused[_i][0]), 0, &(timing_list){0});
    ck_assert_ptr_nonnull(problem);
    ASSERT_CONTAINS(problem, refused[_i][1]);
}
END_TEST

START_TEST(a_given_decimal_mark_settles_doubt)
{
    timing_list timings = {0};
    const char *text = "1;4.071\n2;2.193\n";
    ck_assert_ptr_null(parse_timing_table(text, strlen(text), ',', &timings));
    ck_assert_double_eq(timings.items[0].seconds, 4071);
}
END_TEST

START_TEST(damaged_tables_are_survived)
{
    static const char *const words[] = {"\"",  ",", ";",    "\n",   ".", ":",
                                        "e99", "#", "time", "\xC2", NULL};
    uint64_t random = 1;
    size_t size;
    for (size_t round = 0; round < 10000; round++) {
        char *text = mutate_text(same_tables[round % LENGTH(same_tables)], words, &random, &size);
        timing_list timings = {0};
        char *problem = parse_timing_table(text, size, 0, &timings);
        if (!problem &&
            (!timings.count || !(timings.items->cores >= 1 && timings.items->seconds > 0)))
            ck_abort_msg("nonsense was accepted from: %s", text);
        free(problem);
        free(timings.items);
        free(text);
    }
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(saved_forms_read_alike, LENGTH(same_tables));
    ADD_TEST(unicode_text_reads_alike);
    ADD_LOOP_TEST(doubt_gets_a_message, LENGTH(refused));
    ADD_TEST(a_given_decimal_mark_settles_doubt);
    ADD_TEST(damaged_tables_are_survived);
}
