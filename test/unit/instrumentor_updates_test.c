/* Which statements make up a reduction. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/updates.h"
#include "test/support/mutation.h"
#include "test/support/testing.h"

static const struct {
    const char *target, *value;
    enum operation operation;
} assignments[] = {
    {"s", "s+a[i]*b[i]", OPERATION_SUM},   {"s", "a(i)-b(i)+s", OPERATION_SUM},
    {"s", "(s+x)-y", OPERATION_SUM},       {"s", "s+1e-3", OPERATION_SUM},
    {"p->s", "p->s+p->t", OPERATION_SUM},  {"h(k(i))", "h(k(i))+1", OPERATION_SUM},
    {"s", "s*(1+x)", OPERATION_PRODUCT},   {"m", "max(m,abs(x),y)", OPERATION_MAX},
    {"m", "std::min(x,m)", OPERATION_MIN}, {"m", "((m)>(x)?(m):(x))", OPERATION_MAX},
    {"m", "m>x?x:m", OPERATION_MIN},       {"ok", "ok.and.a(i)>0", OPERATION_AND},
    {"w", "ieor(w,k)", OPERATION_BIT_XOR}, {"s", "x-s", OPERATION_NONE},
    {"s", "-s+x", OPERATION_NONE},         {"s", "2*s+x", OPERATION_NONE},
    {"s", "s+s", OPERATION_NONE},          {"s", "s*x/y", OPERATION_NONE},
    {"s", "s**2*x", OPERATION_NONE},       {"s", "s+x>0", OPERATION_NONE},
    {"s", "(s+x)%7", OPERATION_NONE},      {"a[i]", "a[i]+a[i-1]", OPERATION_NONE},
    {"m", "max(m,x)+1", OPERATION_NONE},   {"m", "max(min(m,x),y)", OPERATION_NONE},
    {"m", "m>x?m:y", OPERATION_NONE},      {"ok", "ok.and.a.or.b", OPERATION_NONE},
};

START_TEST(assignments_are_classed)
{
    for (size_t i = 0; i < LENGTH(assignments); i++)
        ck_assert_msg(update_by_assignment(assignments[i].target, assignments[i].value) ==
                          assignments[i].operation,
                      "%s = %s", assignments[i].target, assignments[i].value);
    ck_assert_int_eq(update_by_choice("(a(i).gt.m)", "m", "a(i)"), OPERATION_MAX);
    ck_assert_int_eq(update_by_choice("(m>=a[i])", "m", "a[i]"), OPERATION_MIN);
    ck_assert_int_eq(update_by_choice("(a[i]>m)", "m", "b[i]"), OPERATION_NONE);
    ck_assert_int_eq(update_by_choice("(a[i]>m&&m>0)", "m", "a[i]"), OPERATION_NONE);
}
END_TEST

/* A random expression of s and x, with its values for three values of s. */
struct expression {
    const char *text;
    int level;
    double values[3];
};

static struct expression make_expression(uint64_t *random, int depth)
{
    static const double starts[3] = {0, 3, 7};
    uint64_t choice = next_random(random, depth ? 5 : 2);
    if (choice < 2)
        return choice ? (struct expression){"x", 2, {5, 5, 5}}
                      : (struct expression){"s", 2, {starts[0], starts[1], starts[2]}};
    struct expression a = make_expression(random, depth - 1),
                      b = make_expression(random, depth - 1);
    char sign = "+-*"[choice - 2];
    struct expression made = {.level = sign == '*'};
    made.text = text_of("%s%c%s", a.level < made.level ? text_of("(%s)", a.text) : a.text, sign,
                        b.level <= made.level ? text_of("(%s)", b.text) : b.text);
    for (int i = 0; i < 3; i++)
        made.values[i] = sign == '+'   ? a.values[i] + b.values[i]
                         : sign == '-' ? a.values[i] - b.values[i]
                                       : a.values[i] * b.values[i];
    return made;
}

START_TEST(what_is_called_a_sum_or_a_product_is_one)
{
    uint64_t random = 1;
    unsigned updates = 0;
    for (int i = 0; i < 3000; i++) {
        struct expression e = make_expression(&random, 3);
        enum operation operation = update_by_assignment("s", e.text);
        updates += operation != OPERATION_NONE;
        if (operation == OPERATION_SUM)
            ck_assert_msg(e.values[1] - 3 == e.values[0] && e.values[2] - 7 == e.values[0], "%s",
                          e.text);
        else if (operation)
            ck_assert_msg(operation == OPERATION_PRODUCT && 7 * e.values[1] == 3 * e.values[2],
                          "%s", e.text);
    }
    ck_assert_uint_gt(updates, 100);
}
END_TEST

START_TEST(a_damaged_text_is_an_update_only_if_it_has_the_target)
{
    static const char *const words[] = {"(", ")", "?", ":", ",", "max(", ".gt.", "[", "->", NULL};
    uint64_t random = 2;
    for (size_t i = 0, size; i < 3000; i++) {
        char *text = mutate_text(assignments[i % LENGTH(assignments)].value, words, &random, &size);
        ck_assert(!(update_by_assignment("m", text) || update_by_choice(text, "m", "x")) ||
                  strchr(text, 'm'));
        free(text);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TEST(assignments_are_classed);
    ADD_TEST(what_is_called_a_sum_or_a_product_is_one);
    ADD_TEST(a_damaged_text_is_an_update_only_if_it_has_the_target);
}
