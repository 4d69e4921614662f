/* Taking C++ and Java names apart, and labels for namesakes. */
#include "analysis/model/labels.h"
#include "analysis/support/text.h"
#include "analysis/symbols/cxx_names.h"
#include "runtime/jit/java_names.h"
#include "test/support/testing.h"

static const char *const templates[][2] = {
    {"Solver<2>::step(std::vector<int>)", "Solver::step(std::vector<int>)"},
    {"a::B<C<1>, 2>::f<true>(T) const", "a::B::f(T) const"},
    {"Vec<3>::operator< <2>(int)", "Vec::operator<(int)"},
    {"Vec<3>::operator()<2>(int)", "Vec::operator()(int)"},
    {"Vec<3>::operator->()", "Vec::operator->()"},
    {"(anonymous namespace)::f<1>()", "(anonymous namespace)::f()"},
};

static const char *const lambdas[][2] = {
    {"f<int>(a::B)::{lambda(int)#2}::operator()(int) const", "f::lambda#2"},
    {"(anonymous namespace)::A::operator()()::{lambda()#1}::operator()()", "A::lambda#1"},
    {"main::{lambda()#1}::operator()() const::{lambda(auto:1)#3}::operator()<int>(int)",
     "main::lambda#3"},
    {"A::~A()::$_0::operator()(int) const", "A::~A::lambda#1"},
    {"run<main::{lambda()#1}>(main::{lambda()#1})", NULL},
};

START_TEST(cxx_names_come_apart)
{
    for (size_t i = 0; i < LENGTH(templates); i++) {
        char *name = without_template_arguments(templates[i][0]);
        ck_assert_str_eq(name, templates[i][1]);
        free(name);
    }
    for (size_t i = 0; i < LENGTH(lambdas); i++) {
        char *name = short_lambda_name(lambdas[i][0]);
        ck_assert_pstr_eq(name, lambdas[i][1]);
        ck_assert(!name || lambda_part(name));
        free(name);
    }
}
END_TEST

START_TEST(java_names_read_as_in_the_source)
{
    char text[LONGEST_JAVA_NAME];
    ck_assert_str_eq(java_method_name(text, "a/b/Grid", "refine", "([[IJLjava/util/Map$Entry;)V"),
                     "a.b.Grid.refine(int[][], long, Map$Entry)");
    ck_assert_str_eq(java_method_name(text, "List", "<init>", "()V"), "List.<init>()");
    ck_assert_str_eq(java_method_name(text, "La/M$$Lambda.0x07;", "run", "()V"),
                     "a.M$$Lambda.run()");
    ck_assert_str_eq(java_method_name(text, "a/M$$Lambda+0x07", "run", "()V"), "a.M$$Lambda.run()");
    ck_assert_str_eq(java_file_name(text, "La/b/Grid$Cell;", "Grid.java"), "a/b/Grid.java");
    ck_assert_str_eq(java_file_name(text, "a/b/Grid", ""), "");
}
END_TEST

START_TEST(any_text_is_survived)
{
    static const char *const pieces[] = {"<",   ">", "(", ")",        "::",       "{lambda(",
                                         "#1}", "L", ";", "operator", "lambda@1", "[",
                                         "/",   "-", "a", " ",        ":",        "operator()"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[256] = "", name[LONGEST_JAVA_NAME], *end = text;
        for (uint64_t count = next_random(&seed, 12); count--;)
            end = stpcpy(end, pieces[next_random(&seed, LENGTH(pieces))]);
        char *exact = copy_text(text), *plain = without_template_arguments(exact);
        if (strlen(plain) > strlen(exact))
            ck_abort_msg("%s became %s", exact, plain);
        is_call_operator(exact);
        java_method_name(name, exact, exact, exact);
        free(short_lambda_name(exact));
        free(plain);
        free(exact);
    }
}
END_TEST

START_TEST(no_two_labels_are_shown_alike)
{
    static const char *const files[] = {"", "/a/x.c", "/b/x.c", "/a/y.c", "/c/a/x.c"};
    static const enum region_kind kinds[] = {KIND_ROUTINE, KIND_TIMER, KIND_SAMPLE};
    const char *names[] = {"f", "g", text_of("%060d1%060d", 0, 0), text_of("%060d2%060d", 0, 0)};
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        struct region regions[12];
        for (size_t i = 0; i < LENGTH(regions); i++)
            regions[i] = (struct region){.kind = kinds[next_random(&seed, LENGTH(kinds))],
                                         .name = names[next_random(&seed, LENGTH(names))],
                                         .file = files[next_random(&seed, LENGTH(files))],
                                         .line = (uint32_t)next_random(&seed, 3)};
        text_list texts = {0}, shown = {0};
        label_regions(regions, LENGTH(regions), &texts);
        for (size_t i = 0; i < LENGTH(regions); i++) {
            APPEND(shown, short_name(regions[i].name));
            for (size_t other = 0; other < i; other++)
                if (!strcmp(shown.items[other], shown.items[i]))
                    ck_abort_msg("two rows are %s", shown.items[i]);
        }
        text_list_free(&texts);
        text_list_free(&shown);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TEST(cxx_names_come_apart);
    ADD_TEST(java_names_read_as_in_the_source);
    ADD_TEST(any_text_is_survived);
    ADD_TEST(no_two_labels_are_shown_alike);
}
