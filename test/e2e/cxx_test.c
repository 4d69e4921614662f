/* C++: what gets a probe, under which name, and what must still compile. */
#include <stdlib.h>
#include <string.h>

#include "test/support/marks.h"
#include "test/support/testing.h"

static const char *const compilers[] = {"g++", "clang++"};

static void check_count(const struct table *table, int line, char *text)
{
    char *colon = strrchr(text, ':');
    *colon = '\0';
    long calls = calls_named(table, text);
    ck_assert_msg(calls == atol(colon + 1), "line %d: %s has %ld calls", line, text, calls);
}

static void check_counts(const char *compiler, const char *flags, const char *options,
                         const char *program)
{
    struct table table = build_both_ways(compiler, flags, options, program);
    check_marks(program, "// calls ", check_count, &table);
}

START_TEST(cxx20_has_exact_counts_and_short_names)
{
    check_counts(compilers[_i], "-std=c++20 -O1 -Wall -Wshadow -Werror", "--prof-all --prof-loops",
                 "cxx/modern.cpp");
}
END_TEST

START_TEST(initialisers_belong_to_their_constructor)
{
    check_counts(compilers[_i % 2],
                 _i < 2 ? "-std=c++11 -O2 -pedantic-errors -Wall" : "-std=c++98 -pedantic-errors",
                 "--prof-all", "cxx/old.cpp");
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=Base::Base*", "child_calls"), 2);
}
END_TEST

static void check_only_heavy_are_timed(const struct table *table)
{
    for (size_t row = 1; row < table->row_count; row++) {
        const char *name = table_cell(table, row, "name");
        ck_assert_msg(strcmp(table_cell(table, row, "kind"), "routine") != 0 ||
                          strstr(name, "heavy") || !strcmp(name, "main") ||
                          !strcmp(table_cell(table, row, "estimated"), "1"),
                      "%s is started and stopped", name);
    }
}

START_TEST(accessors_are_trivial)
{
    struct table table = build_both_ways(compilers[_i], "-O1", "", "cxx/accessors.cpp");
    ck_assert_uint_eq(table_count(&table, "name=*heavy*"), 6);
    check_only_heavy_are_timed(&table);
}
END_TEST

START_TEST(expression_templates_and_small_vectors_are_trivial)
{
    struct table table =
        build_both_ways(compilers[_i], "-O1 -Wall -Wextra", "--prof-loops", "cxx/generic.cpp");
    check_only_heavy_are_timed(&table);
    ck_assert_uint_eq(table_count(&table, "kind=routine;name=heavy*"), 6);
    ck_assert_int_eq(table_sum(&table, "name=heavy_when_large*)", "calls"), 2);
    ck_assert_int_eq(table_sum(&table, "name=heavy_recursion*", "calls"), 5);
    ck_assert_int_eq(table_sum(&table, "kind=loop", "calls"), 3);

    RUN("rm -r prof-runs");
    table = build_both_ways(compilers[_i], "-O1", "--prof-all", "cxx/generic.cpp");
    ck_assert_int_eq(table_sum(&table, "name=heavy_when_large*)", "calls"), 2);
}
END_TEST

START_TEST(nameless_namespace_is_left_out_of_parameters)
{
    save_file("a.cpp", "namespace { struct Cell {}; }\nstatic int f(Cell *) { return 0; }\n"
                       "int main() { return f(nullptr); }\n");
    RUN("prof_cxx.sh --prof-all a.cpp -o app && ./app");
    struct table table = table_export("csv");
    ck_assert_int_eq(calls_named(&table, "f(Cell *)"), 1);
}
END_TEST

START_TEST(device_code_has_no_probes)
{
    struct table table =
        build_both_ways("g++", "-O1 -fopenmp", "--prof-all --prof-loops", "cxx/offload.cpp");
    ck_assert_uint_eq(table_count(&table, "kind=routine;thread=0"), 2);
    ck_assert_int_eq(calls_named(&table, "host_helper(int)"), 1);
    ck_assert_uint_eq(table_count(&table, "kind=loop;thread=0"), 1);
}
END_TEST

START_TEST(nvcc_builds_with_host_code_probed)
{
    check_counts("nvcc", "-O2", "--prof-all", "cxx/kernel.cu");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "kind=routine"),
                      table_count(&table, "kind=routine;file=*/kernel.cu"));
    ck_assert_str_eq(RUN("grep -ac 'rkernel(\\|r__wrapper__' app; true"), "0\n");
}
END_TEST

/* A warning about the probes' own text would be hidden, and would double the build time. */
START_TEST(clean_file_is_compiled_once)
{
    save_file("a.cpp",
              "struct A { int n; explicit A(int); };\nint f(int);\nA::A(int x) : n(f(x)) {}\n"
              "constexpr int g(int n) { while (n > 9) { n--; } return n; }\n"
              "int f(int n) { if (n > 1)\n return f(n - 1);\nreturn [&] { return g(n); }(); }\n");
    ck_assert_str_eq(
        RUN("PROF_CXX=%s prof_cxx.sh --prof-verbose --prof-all --prof-calls=f -O2 -Wall "
            "-Wextra -Wpedantic -Wshadow -c a.cpp 2>&1 | grep -c '^prof: [a-z]*++ '",
            compilers[_i]),
        "2\n");
}
END_TEST

/* Or only some of its calls would be counted. */
START_TEST(header_routine_is_judged_alike_in_every_file)
{
    save_file("both.h", "int small(int);\ninline int outer(int x) { return small(x); }\n");
    save_file("a.cpp", "#include \"both.h\"\nint small(int x) { return x; }\nint other();\n"
                       "int main() { return outer(0) + other(); }\n");
    save_file("b.cpp", "#include \"both.h\"\nint other() { return outer(0); }\n");
    RUN("prof_cxx.sh -O2 a.cpp b.cpp -o app && ./app");
    struct table table = table_export("csv");
    ck_assert_int_eq(calls_named(&table, "outer(int)"), 2);
}
END_TEST

START_TEST(auto_parameters_and_unknown_constraints_are_probed)
{
    save_file("a.cpp", "consteval int one() { return 1; }\n"
                       "int same(auto x) { while (x > 1) x--; return x; }\n"
                       "int main() { return same(3) - one(); }\n");
    RUN("prof_cxx.sh -std=c++20 a.cpp -o app && ./app");
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=same*", "calls"), 1);
    save_file("b.ii",
              "Unknown<1> f(auto x) requires New<x> && requires(int y) { y; } { for (;;); }");
    ASSERT_CONTAINS(RUN("'" BUILD_DIR "/libexec/prof/instrument-c' --c++ -std=c++20 <b.ii"),
                    "{ y; } {unsigned long __prof_frame0");
}
END_TEST

/* As the headers of a compiler newer than libclang have it. */
START_TEST(what_libclang_lacks_hides_no_routine)
{
    save_file("new.ii", "# 1 \"new.cpp\"\n# 1 \"/usr/include/new\" 1 3\n"
                        "template <class T> struct bare { using type = __remove_reference(T); };\n"
                        "struct Range { Unknown begin(), end(); };\nextern Unknown::Range range;\n"
                        "# 1 \"new.cpp\" 2\n"
                        "bare<int &>::type twice(int x) { return 2 * x; }\n"
                        "void walk() { for (auto x : range) { } }\n");
    const char *copy =
        RUN("'" BUILD_DIR "/libexec/prof/instrument-c' --c++ --prof-verbose <new.ii 2>&1");
    ASSERT_LACKS(copy, "new.cpp:1: read by tokens");
    ASSERT_CONTAINS(copy, "void walk() {unsigned long __prof_frame0");
}
END_TEST

static void check_modules(const char *compiler, const char *interface_flags, const char *flags)
{
    RUN("cp '" SOURCE_DIR "'/test/programs/cxx/modules/* . && export PROF_CXX=%s && "
        "compile() { prof_cxx.sh -std=c++20 -Wall %s \"$@\" 2>>said; } && "
        "compile -O2 -c %s shapes-parts.cppm && compile -O2 -c %s shapes.cppm && "
        "compile -O2 -c body.cpp && compile -c main.cpp && prof_cxx.sh *.o -o app && ./app",
        compiler, flags, interface_flags, interface_flags);
    ck_assert_str_eq(RUN("cat said"), "");
    struct table table = table_export("csv");
    check_marks("cxx/modules/main.cpp", "// calls ", check_count, &table);
}

START_TEST(modules_are_probed_under_gcc)
{
    check_modules("g++", "-x c++", "-fmodules-ts");
}
END_TEST

START_TEST(modules_are_probed_under_clang)
{
    check_modules("clang++-19", "-fmodule-output", "-fprebuilt-module-path=.");
}
END_TEST

START_TEST(a_programs_own_new_and_delete_are_still_called)
{
    save_file(
        "a.cpp",
        "#include <new>\nint left = 1;\nvoid *last;\n"
        "void *operator new[](std::size_t n) { return last = operator new(n); }\n"
        "void operator delete[](void *p) noexcept { left -= p == last; operator delete(p); }\n"
        "struct A { A() { throw 1; } ~A() {} };\n"
        "int main() { try { new A[4]; } catch (...) {} return left; }\n");
    RUN("g++ -O2 a.cpp -o plain && PROF_CXX=g++ prof_cxx.sh -O2 a.cpp");
    ck_assert_int_eq(shell("./a.out").status, shell("./plain").status);
}
END_TEST

void add_tests(void)
{
    const char *no_gcc = HAVE_CLANG && have_command("g++") ? NULL : "needs g++ and libclang";
    int count = have_command("clang++") ? 2 : 1;
    add_test(cxx20_has_exact_counts_and_short_names, count, no_gcc);
    add_test(initialisers_belong_to_their_constructor, count == 2 ? 3 : 1, no_gcc);
    add_test(accessors_are_trivial, count, no_gcc);
    add_test(expression_templates_and_small_vectors_are_trivial, count, no_gcc);
    add_test(nameless_namespace_is_left_out_of_parameters, 1, no_gcc);
    add_test(clean_file_is_compiled_once, count, no_gcc);
    add_test(device_code_has_no_probes, 1, no_gcc);
    add_test(header_routine_is_judged_alike_in_every_file, 1, no_gcc);
    add_test(auto_parameters_and_unknown_constraints_are_probed, 1, no_gcc);
    add_test(what_libclang_lacks_hides_no_routine, 1, no_gcc);
    add_test(modules_are_probed_under_gcc, 1, no_gcc);
    ADD_TEST_IF(!no_gcc && have_command("clang++-19"), modules_are_probed_under_clang,
                "needs clang++-19");
    ADD_TEST_IF(!no_gcc && have_command("nvcc"), nvcc_builds_with_host_code_probed, "needs nvcc");
    ADD_TEST_IF(have_command("g++"), a_programs_own_new_and_delete_are_still_called, "needs g++");
}
