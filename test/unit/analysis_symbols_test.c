/* Demangling, and the saved names. */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/symbols/demangle.h"
#include "analysis/symbols/symbols.h"
#include "test/support/testing.h"

static const struct {
    const char *symbol;
    bool is_fortran;
    const char *name;
} names[] = {
    {"solve", false, "solve"},
    {"solve.constprop.0.isra.0", false, "solve"},
    {"solve._omp_fn.3", false, "solve"},
    {"memcpy@@GLIBC_2.14", false, "memcpy"},
    {".omp_outlined.", false, ".omp_outlined."},
    {"free_", false, "free_"},
    {"dgemm_", true, "dgemm"},
    {"march_._omp_fn.0", true, "march"},
    {"__heat_MOD_step", false, "heat::step"},
    {"__heat_MOD_step.cold", false, "heat::step"},
    {"__shapes.impl_MOD_area", false, "shapes::area"},
    {"heat_mp_step_", true, "heat::step"},
    {"_QMheatPstep", false, "heat::step"},
    {"_QPmarch", false, "march"},
    {"_ZN4mesh4Grid6refineEi", false, "mesh::Grid::refine(int)"},
    {"_ZNK4mesh4Grid4sizeEv.cold", false, "mesh::Grid::size() const"},
    {"_Z3sumIdET_PKS0_i", false, "sum<double>(double const*, int)"},
    {"_Z4makeIiESt4pairIT_S1_Ev", false, "make<int>()"},
    {"_ZN12_GLOBAL__N_14workIiEEvv", false, "(anonymous namespace)::work<int>()"},
    {"_Z4nameB5cxx11v", false, "name()"},
    {"_Z4saveRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", false,
     "save(std::string const&)"},
    {"_Z3addRSt6vectorIS_IiSaIiEESaIS1_EE", false, "add(std::vector<std::vector<int>>&)"},
    {"_Z4joinSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE", false,
     "join(std::vector<std::string>)"},
    {"_Z4fillPiRKSaIiE", false, "fill(int*, std::allocator<int> const&)"},
    {"_Znwm", false, "operator new(unsigned long)"},
    {"_ZNK1AcvbEv", false, "A::operator bool() const"},
    {"_ZltIiEb1BIT_ES2_", false, "operator< <int>(B<int>, B<int>)"},
    {"_ZZ4mainENKUliE_clEi", false, "main::lambda#1"},
    {"_Znot_a_name", false, "_Znot_a_name"},
};

START_TEST(name_reads_as_in_the_source)
{
    char *name = demangle(names[_i].symbol, names[_i].is_fortran);
    ck_assert_str_eq(name, names[_i].name);
    free(name);
}
END_TEST

START_TEST(a_long_symbol_is_demangled)
{
    const char *symbol = "_ZN", *expected = "";
    for (int i = 1000; i < 1600; i++) {
        symbol = text_of("%s5n%d", symbol, i);
        expected = text_of("%sn%d::", expected, i);
    }
    char *name = demangle(text_of("%s5solveESs.cold", symbol), false);
    ck_assert(!strcmp(name, text_of("%ssolve(std::string)", expected)));
    free(name);
}
END_TEST

START_TEST(any_symbol_gives_a_name)
{
    static const char alphabet[] = "_ZNQMPODmp.@14abIE";
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char symbol[128];
        size_t length = (size_t)snprintf(symbol, sizeof symbol, "%s",
                                         names[next_random(&seed, LENGTH(names))].symbol);
        symbol[next_random(&seed, length)] = alphabet[next_random(&seed, sizeof alphabet)];
        char *name = demangle(symbol, round % 2);
        if (strlen(name) > 1000)
            ck_abort_msg("%s became %s", symbol, name);
        free(name);
    }
}
END_TEST

START_TEST(unreadable_binary_is_reported_once)
{
    save_file("script", "#!/bin/sh\n");
    save_file("code-names", "prof code names 1");
    struct run *run = run_new(".");
    for (uint64_t offset = 16; offset < 19; offset++)
        ck_assert(!find_code(run, (struct code_module){"script", "ab"}, offset).is_named);
    ck_assert_str_eq(find_code(run, (struct code_module){"script", "ab"}, 16).frames->routine,
                     "script+0x10");
    ck_assert_uint_eq(run->damage.count, 1);
    run_free(run);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(name_reads_as_in_the_source, LENGTH(names));
    ADD_TEST(a_long_symbol_is_demangled);
    ADD_TEST(any_symbol_gives_a_name);
    ADD_TEST(unreadable_binary_is_reported_once);
}
