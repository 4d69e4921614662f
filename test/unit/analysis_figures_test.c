/* Formulas, event statistics, and figures as text. */
#include <math.h>

#include "analysis/analyses/formula.h"
#include "analysis/exporters/csv_fields.h"
#include "analysis/model/path_text.h"
#include "analysis/model/profile.h"
#include "analysis/support/text.h"
#include "test/support/testing.h"

/* NaN for a formula that is refused. */
static double value_of(const char *text)
{
    struct run *run = run_new("");
    run_add_metric(run, "TIME", true);
    run_add_metric(run, "perf::PAGE", false);
    run_add_metric(run, "perf::PAGE-FAULTS:u=1", false);
    struct formula formula;
    char *problem = formula_parse(&formula, run, text);
    double value = problem ? NAN : formula_value(&formula, (double[]){2, 3, 60}, 5);
    free(problem);
    run_free(run);
    return value;
}

START_TEST(formulas_follow_precedence_and_native_names)
{
    ck_assert_double_eq(value_of("perf::PAGE-FAULTS:u=1/time"), 30);
    ck_assert_double_eq(value_of("rate = 1 + perf::PAGE-TIME * (calls - 1) "), -4);
    ck_assert_double_eq(value_of("1e3/calls/2"), 100);
    ck_assert_double_nan(value_of("TIME/(calls-5)"));
    ck_assert_double_nan(value_of("TIMES"));
    ck_assert_double_nan(value_of("(TIME"));
    ck_assert_double_nan(value_of("TIME calls"));
}
END_TEST

START_TEST(long_and_deep_formulas_are_refused)
{
    static char text[100001];
    memset(text, '(', sizeof text - 1);
    ck_assert_double_nan(value_of(text));
    for (size_t i = 0; i < sizeof text - 2; i++)
        text[i] = "1+"[i % 2];
    text[sizeof text - 2] = '\0';
    ck_assert_double_nan(value_of(text));
}
END_TEST

START_TEST(events_merge_without_losing_the_deviation)
{
    struct event total = {0};
    for (int i = 1; i <= 4; i++)
        event_add(&total,
                  &(struct event){.count = 1, .min = 1e9 + i, .max = 1e9 + i, .sum = 1e9 + i});
    ck_assert_double_eq(event_mean(&total), 1e9 + 2.5);
    ck_assert_double_eq_tol(event_deviation(&total), sqrt(1.25), 1e-9);
    ck_assert(total.min == 1e9 + 1 && total.max == 1e9 + 4);
}
END_TEST

static void assert_figure(struct figure figure, const char *expected)
{
    ck_assert_str_eq(figure.text, expected);
}

START_TEST(figures_read_naturally)
{
    assert_figure(with_commas(1234567), "1,234,567");
    assert_figure(with_commas(-123456), "-123,456");
    assert_figure(as_duration(0.0009996), "1.00 ms");
    assert_figure(as_duration(12.34), "12.3 s");
    assert_figure(as_bytes(512), "512 B");
    assert_figure(as_bytes(4.5e6), "4.50 MB");
}
END_TEST

START_TEST(a_brief_path_keeps_every_step)
{
    static const char *const paths[][2] = {
        {"main => A::run(int) const => Loop: A::run(int), line 9 => alloc(long)",
         "main => A::run => line 9 => alloc(long)"},
        {"B::operator()(void (*)(int)) => f(int)::lambda@3 => (kernel) => x",
         "B::operator() => f(int)::lambda@3 => (kernel) => x"},
        {"Loop: a, line 2 => step (cold) => ) =>  => b",
         "Loop: a, line 2 => step (cold) => ) =>  => b"},
        {"", ""}};
    for (size_t i = 0; i < LENGTH(paths); i++) {
        char *brief = brief_path(paths[i][0]);
        ck_assert_str_eq(brief, paths[i][1]);
        free(brief);
    }
}
END_TEST

START_TEST(text_stays_text)
{
    char written[256] = "";
    FILE *out = fmemopen(written, sizeof written, "w");
    csv_text(out, "=SUM(A1)");
    csv_text(out, "operator-");
    csv_text(out, "f(\"a\", b)");
    csv_amount(out, 1.9999999999);
    csv_amount(out, 0.000001);
    print_name(out, "\033[2J");
    fclose(out);
    ck_assert_str_eq(written, "'=SUM(A1),operator-,\"f(\"\"a\"\", b)\",2,0.000001,\\x1b[2J");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(formulas_follow_precedence_and_native_names);
    ADD_TEST(long_and_deep_formulas_are_refused);
    ADD_TEST(events_merge_without_losing_the_deviation);
    ADD_TEST(figures_read_naturally);
    ADD_TEST(a_brief_path_keeps_every_step);
    ADD_TEST(text_stays_text);
}
