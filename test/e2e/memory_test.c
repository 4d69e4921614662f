/* Heap tracking, against sizes that the programs fix. */
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/memory/"

static struct table run_tracked(const char *command)
{
    RUN("PROF_TRACK_LEAKS=1 %s", command);
    return table_export("events-csv");
}

static void check(const struct table *events, const char *name, const char *context, double count,
                  double bytes)
{
    char *filter = text_of("name=Heap %s*;context=%s", name, context);
    double found_count = table_sum(events, filter, "count");
    double found_bytes = table_sum(events, filter, "sum");
    ck_assert_msg(found_count == count && found_bytes == bytes, "%s: %.0f bytes in %.0f", filter,
                  found_bytes, found_count);
}

static void check_peak(const struct table *events)
{
    check(events, "high-water", "", 1, 5000000);
    check(events, "held", "main => grid", 1, 3000000);
    check(events, "held", "main => scratch", 1, 2000000);
    check(events, "held", "main => later", 0, 0);
}

START_TEST(the_malloc_family_is_counted_by_path)
{
    static const char *const flags[] = {"-O2", "-O0 -fno-pie -no-pie", "-O2 -fno-plt -Wl,-z,now"};
    RUN("prof_cc.sh %s " PROGRAMS "heap.c -ldl", flags[_i]);
    struct table events = run_tracked("./a.out");
    check(&events, "allocate", "main => churn", 300000, 30000000);
    check(&events, "free", "main => churn", 300000, 30000000);
    check(&events, "allocate", "main => family", 7, 28048);
    check(&events, "free", "main => family", 7, 28048);
    check(&events, "free", "main", 1, 3000000);
    check(&events, "leak", "main => leak", 4, 12300);
    check(&events, "leak", "", 4, 12300);
    check_peak(&events);
    char *report = RUN("pprof --memory | tr -s ' '");
    ASSERT_CONTAINS(report, "Heap high-water mark 5.00 MB");
    ASSERT_CONTAINS(report, "3.00 MB 60.0% main => grid");
    ASSERT_CONTAINS(report, "12,300 4 main => leak");
    ASSERT_CONTAINS(report, "30.0 MB 300,000 300,000 100 B 100 B main => churn");
}
END_TEST

START_TEST(a_leak_beside_the_free_space_is_found)
{
    RUN("prof_cc.sh " PROGRAMS "last.c");
    for (int extra = 0; extra < 2; extra++) {
        struct table events = run_tracked(extra ? "./a.out x" : "./a.out");
        check(&events, "leak", "", 2001 + extra, 16008 + 40 * extra);
    }
}
END_TEST

START_TEST(each_variable_adds_only_its_own)
{
    RUN("prof_cc.sh " PROGRAMS "heap.c -ldl && ./a.out");
    ck_assert_uint_eq(table_export("events-csv").row_count, 1);
    ASSERT_CONTAINS(RUN("pprof --memory"), "Peak resident size");
    RUN("PROF_TRACK_MEMORY=1 ./a.out");
    struct table events = table_export("events-csv");
    check(&events, "allocate", "main => leak", 4, 12300);
    check(&events, "leak", "*", 0, 0);
}
END_TEST

START_TEST(the_peak_survives_a_signal)
{
    RUN("prof_cc.sh " PROGRAMS "heap.c -ldl");
    struct table events = run_tracked("./a.out die || true");
    check_peak(&events);
    check(&events, "leak", "*", 0, 0);
}
END_TEST

START_TEST(a_child_and_a_plugin_have_their_own_leaks)
{
    RUN("prof_cc.sh " PROGRAMS "heap.c -ldl && " CONFIGURED_CC " -shared -fPIC " PROGRAMS
        "plugin.c -o plugin.so");
    struct table events = run_tracked("./a.out fork ./plugin.so");
    check(&events, "leak", "main => child", 1, 77);
    check(&events, "leak", "", 6, 12300 + 77 + 55555);
}
END_TEST

START_TEST(blocks_pass_between_threads)
{
    RUN("prof_cc.sh -O2 -pthread " PROGRAMS "threads.c");
    struct table events = run_tracked("./a.out");
    check(&events, "allocate", "*produce", 4000, 4000000);
    check(&events, "free", "*consume", 3996, 3996000);
    check(&events, "held", "*produce", 4, 4000000);
    check(&events, "leak", "", 4, 4000);
}
END_TEST

START_TEST(new_is_counted_once_with_any_allocator)
{
    RUN(CONFIGURED_CXX " -std=c++17 -shared -fPIC " PROGRAMS "allocator.cpp -o liballocator.so");
    RUN("prof_cxx.sh -std=c++17 -O1 " PROGRAMS "objects.cpp %s", _i ? "./liballocator.so" : "");
    struct table events = run_tracked("./a.out");
    check(&events, "allocate", "main => build()", 3, 1648);
    check(&events, "free", "main => build()", 3, 1648);
    check(&events, "leak", "", 1, 100);
}
END_TEST

static const char *const allocators[] = {"jemalloc", "mimalloc"};

START_TEST(an_allocators_own_calls_mix_with_malloc_and_free)
{
    RUN("prof_cc.sh --prof-all -D%s " PROGRAMS "own_calls.c -l%s", allocators[_i], allocators[_i]);
    struct table events = run_tracked("./a.out");
    check(&events, "allocate", "main => mix", 5, 1000 + 2000 + 3000 + 3010 + 6);
    check(&events, "free", "main => mix", 5, 1000 + 2000 + 3000 + 3010 + 6);
    check(&events, "leak", "main => *", 1, 700);
}
END_TEST

START_TEST(what_an_allocator_loses_as_it_starts_is_no_leak)
{
    RUN("prof_cc.sh " PROGRAMS "heap.c -ldl -ltcmalloc_minimal");
    struct table events = run_tracked("./a.out");
    check(&events, "leak", "", 4, 12300);
}
END_TEST

START_TEST(an_allocator_in_the_executable_is_left_alone)
{
    RUN("prof_cxx.sh -std=c++17 " PROGRAMS "objects.cpp " PROGRAMS "allocator.cpp");
    struct outcome outcome = shell("PROF_TRACK_LEAKS=1 ./a.out");
    ck_assert_str_eq(outcome.output, "done\n");
    ASSERT_CONTAINS(outcome.errors, "defines malloc itself");
    struct table events = table_export("events-csv");
    check(&events, "leak", "", 0, 0);
}
END_TEST

START_TEST(fortran_arrays_are_counted)
{
    RUN("prof_f90.sh -O1 " PROGRAMS "arrays.f90");
    struct table events = run_tracked("./a.out");
    check(&events, "allocate", "*build", 3, 48000);
    check(&events, "free", "*build", 3, 48000);
    check(&events, "leak", "*leak", 1, 400);
    check(&events, "leak", "", 1, 400);
}
END_TEST

START_TEST(a_program_that_was_not_rebuilt_is_tracked)
{
    RUN(CONFIGURED_CC " " PROGRAMS "heap.c -ldl");
    struct table events = run_tracked("prof run -- ./a.out");
    check_peak(&events);
    check(&events, "leak", "", 4, 12300);
    check(&events, "leak", "main => leak", 4, 12300);
    check(&events, "allocate", "main => churn", 300000, 30000000);
    check(&events, "free", "main => churn", 300000, 30000000);
    check(&events, "allocate", "main => family", 7, 28048);
}
END_TEST

START_TEST(a_workers_blocks_go_under_its_teams_callers)
{
    RUN(CONFIGURED_CC " -g -fopenmp " PROGRAMS "team.c");
    struct table events = run_tracked("OMP_NUM_THREADS=2 prof run -- ./a.out");
    check(&events, "allocate", "main => sweep => omp parallel*=> cell", 1000, 800000);
}
END_TEST

START_TEST(stacks_that_look_alike_are_told_apart)
{
    RUN(CONFIGURED_CC " %s -fno-optimize-sibling-calls -pthread " PROGRAMS "callers.c -ldl",
        _i ? "-O2 -fno-omit-frame-pointer" : "-O2");
    RUN("for name in one two; do " CONFIGURED_CC " -shared -fPIC -DNAME=$name " PROGRAMS
        "reloaded.c -o $name.so; done");
    struct table events = run_tracked("prof run -- ./a.out");
    check(&events, "allocate", "main => left => middle => take", 1000, 11000);
    check(&events, "allocate", "main => right => middle => take", 2000, 26000);
    check(&events, "allocate", "main => varying => middle => take", 1000, 17000);
    check(&events, "allocate", "main => branch*=> take", 1 << 16, 19 << 16);
    check(&events, "allocate", "*descend => take", 3001, 23 * 3001);
    check(&events, "allocate", "main => *on_signal => take", 1, 29);
    check(&events, "allocate", "in_thread => take", 1, 31);
    check(&events, "allocate", "main => load => one", 1, 37);
    check(&events, "allocate", "main => load => two", 1, 37);
    ck_assert_uint_lt(events.row_count, 200);
    /* A sample's own frame would not fit on that stack either. */
    run_tracked("PROF_SAMPLING_RATE=0 prof run -- ./a.out small-stack");
}
END_TEST

void add_tests(void)
{
    const char *no_c = HAVE_CLANG ? NULL : "needs libclang";
    add_test(the_malloc_family_is_counted_by_path, 3, no_c);
    ADD_TEST(a_leak_beside_the_free_space_is_found);
    add_test(each_variable_adds_only_its_own, 1, no_c);
    add_test(the_peak_survives_a_signal, 1, no_c);
    add_test(a_child_and_a_plugin_have_their_own_leaks, 1, no_c);
    add_test(blocks_pass_between_threads, 1, no_c);
    add_test(new_is_counted_once_with_any_allocator, 2, no_c);
    bool has_allocators =
        !shell("echo 'int main() {}' | " CONFIGURED_CC " -x c - -ljemalloc -lmimalloc -o /dev/null")
             .status;
    add_test(an_allocators_own_calls_mix_with_malloc_and_free, LENGTH(allocators),
             has_allocators ? no_c : "needs jemalloc and mimalloc");
    bool has_tcmalloc =
        !shell("echo 'int main() {}' | " CONFIGURED_CC " -x c - -ltcmalloc_minimal -o /dev/null")
             .status;
    add_test(what_an_allocator_loses_as_it_starts_is_no_leak, 1,
             has_tcmalloc ? no_c : "needs tcmalloc");
    add_test(an_allocator_in_the_executable_is_left_alone, 1, no_c);
    ADD_TEST_IF(*CONFIGURED_FC, fortran_arrays_are_counted, "needs a Fortran compiler");
    ADD_TEST(a_program_that_was_not_rebuilt_is_tracked);
    ADD_TEST(a_workers_blocks_go_under_its_teams_callers);
    add_test(stacks_that_look_alike_are_told_apart, 2, NULL);
}
