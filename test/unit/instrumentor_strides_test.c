/* The classing of subscripts, in a loop over i. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/strides.h"
#include "test/support/testing.h"

static enum access_pattern class_of(const char *text)
{
    char i[] = "i", one[] = "1", k[] = "k", step[] = "k+2", m[] = "m", loaded[] = "list[i]";
    struct loop_action actions[] = {{.kind = ACTION_STEP, .name = i, .text = one},
                                    {.kind = ACTION_ASSIGN, .name = k, .text = step},
                                    {.kind = ACTION_ASSIGN, .name = m, .text = loaded},
                                    {.kind = ACTION_ACCESS, .text = (char *)text}};
    enum access_pattern *patterns = class_accesses(&(struct loop_text){.actions = {actions, 4, 4}});
    enum access_pattern pattern = patterns[3];
    free(patterns);
    return pattern;
}

START_TEST(subscripts_are_classed)
{
    static const struct {
        const char *text;
        enum access_pattern pattern;
    } cases[] = {{"a[i,j]", ACCESS_UNIT},         {"a[j,i]", ACCESS_CONSTANT},
                 {"a[i,i]", ACCESS_CONSTANT},     {"a[n-i]", ACCESS_UNIT},
                 {"a[2*i-i]", ACCESS_UNIT},       {"a[i-i]", ACCESS_INVARIANT},
                 {"a[k]", ACCESS_CONSTANT},       {"a[k-i]", ACCESS_UNIT},
                 {"a[m]", ACCESS_INDIRECT},       {"a[i+b[j]]", ACCESS_UNIT},
                 {"a[b[i]+1]", ACCESS_INDIRECT},  {"a[f(i)]", ACCESS_UNKNOWN},
                 {"a[i%4]", ACCESS_UNKNOWN},      {"a[i/2]", ACCESS_UNKNOWN},
                 {"a[i<<1]", ACCESS_CONSTANT},    {"a[:,i]", ACCESS_UNIT},
                 {"a[i,:]", ACCESS_CONSTANT},     {"a[1:n:2,i]", ACCESS_CONSTANT},
                 {"s.a[i]", ACCESS_UNIT},         {"s[i].a", ACCESS_CONSTANT},
                 {"s[i]->a", ACCESS_INDIRECT},    {"s->a[i]", ACCESS_UNIT},
                 {"a[min(i,n)]", ACCESS_UNKNOWN}, {"a[i+min(j,n)]", ACCESS_UNIT},
                 {"a[i?1:2]", ACCESS_UNKNOWN},    {"(a+i)[0]", ACCESS_UNIT},
                 {"a[i]->[j]", ACCESS_INDIRECT},  {"a[j]->[i]", ACCESS_UNIT},
                 {"a[i][j]", ACCESS_CONSTANT}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        ck_assert_msg(class_of(cases[i].text) == cases[i].pattern, "%s", cases[i].text);
}
END_TEST

START_TEST(any_text_is_classed)
{
    static const char alphabet[] = "aikm[]()+-*/%<>.,:&199";
    uint64_t state = 3;
    for (int trial = 0; trial < 100000; trial++) {
        char text[32] = "a[";
        for (size_t i = 2, length = next_random(&state, sizeof text); i < length; i++)
            text[i] = alphabet[next_random(&state, sizeof alphabet - 1)];
        if (class_of(text) >= ACCESS_PATTERNS)
            ck_abort_msg("%s", text);
    }
    static char deep[100000] = "a[";
    memset(deep + 2, '(', sizeof deep - 3);
    ck_assert_int_eq(class_of(deep), ACCESS_UNKNOWN);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(subscripts_are_classed);
    ADD_TEST(any_text_is_classed);
}
