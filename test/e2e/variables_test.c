/* Memory by variable, against sizes that the programs fix. */
#include <stdlib.h>

#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/memory/"
#define REPORT "pprof --memory | tr -s ' '"

/* Huge pages would make more of an array resident than was touched. */
static bool has_small_pages(void)
{
    return shell("grep -q '\\[always\\]' /sys/kernel/mm/transparent_hugepage/enabled").status;
}

static void check_explained(const char *report)
{
    const char *label = "Explained by the rows ", *figure = strstr(report, label);
    ck_assert_msg(figure && strtod(figure + strlen(label), NULL) > 90, "%s", report);
}

START_TEST(fortran_arrays_are_named)
{
    RUN("cp " PROGRAMS "variables.f90 . && %s -O2 -g variables.f90",
        _i ? "prof_f90.sh" : CONFIGURED_FC);
    RUN("prof run --track-memory -- ./a.out && rm a.out variables.f90");
    const char *report = RUN(REPORT);
    check_explained(report);
    ASSERT_CONTAINS(report, "24.0 MB heap 1 first variables.f90:");
    ASSERT_CONTAINS(report, "32.0 MB heap 1 second variables.f90:");
    ASSERT_CONTAINS(report, "12.0 MB heap 2 meshes%nodes variables.f90:");
    ASSERT_CONTAINS(report, "2.00 MB heap 1 through_helper variables.f90:");
    ASSERT_CONTAINS(report, "20.0 MB module fields::pressure variables.f90:3");
    ASSERT_CONTAINS(report, "8.00 MB common /state/ u variables.f90:");
    ASSERT_CONTAINS(report, "12.0 MB common /state/ v variables.f90:");
    ASSERT_LACKS(report, "early");
    ASSERT_CONTAINS(report, "320 MB 40,000 8.00 kB variables.f90:58");
    ASSERT_CONTAINS(report, "OVER TIME");
    ASSERT_CONTAINS(RUN("prof summary"), "second (variables.f90:");
    if (has_small_pages()) {
        ASSERT_CONTAINS(RUN(REPORT " | grep '64.0 MB heap 1 sparse' | cut -c1-7"), "16.0 MB");
        ASSERT_CONTAINS(RUN(REPORT " | grep '40.0 MB module fields::unused'"), " 0.0% ");
    }
}
END_TEST

START_TEST(cxx_arrays_are_named)
{
    RUN("cp " PROGRAMS "variables.cpp . && " CONFIGURED_CXX " %s -g variables.cpp",
        _i ? "-O2" : "-O0");
    RUN("prof run --track-memory -- ./a.out");
    const char *report = RUN(REPORT);
    check_explained(report);
    ASSERT_CONTAINS(report, "24.0 MB heap 1 mesh.cells variables.cpp:31");
    ASSERT_CONTAINS(report, "4.00 MB heap 1 mesh.owners variables.cpp:32");
    ASSERT_CONTAINS(report, "5.00 MB heap 1 left variables.cpp:33");
    ASSERT_CONTAINS(report, "6.00 MB heap 1 right variables.cpp:33");
    ASSERT_CONTAINS(report, "7.00 MB heap 1 halo variables.cpp:34");
    ASSERT_CONTAINS(report, "90.0 MB heap 1 spare variables.cpp:35");
    ASSERT_CONTAINS(report, "9.00 MB heap 1 aligned variables.cpp:37");
    ASSERT_CONTAINS(report, "16.0 MB static table variables.cpp:6");
}
END_TEST

START_TEST(members_have_their_owners_and_mappings_their_names)
{
    RUN("cp " PROGRAMS "owners.cpp . && " CONFIGURED_CXX " %s -g owners.cpp", _i ? "-O2" : "-O0");
    RUN("prof run --track-memory -- ./a.out");
    const char *report = RUN(REPORT);
    check_explained(report);
    ASSERT_CONTAINS(report, "3.00 MB heap 1 mesh.metric.data owners.cpp:11");
    ASSERT_CONTAINS(report, "4.00 MB heap 1 left.data owners.cpp:11");
    ASSERT_CONTAINS(report, "5.00 MB heap 1 right.data owners.cpp:11");
    ASSERT_CONTAINS(report, "2.00 MB heap 1 mesh.y owners.cpp:21");
    ASSERT_CONTAINS(report, "6.00 MB heap 1 index->rows owners.cpp:35");
    ASSERT_CONTAINS(report, "30.0 MB mmap 1 pool owners.cpp:54");
    ASSERT_CONTAINS(report, "20.0 MB mmap 3 work owners.cpp:57");
    ASSERT_CONTAINS(report, "800 kB heap 1 second.rows owners.cpp:68");
    ASSERT_LACKS(report, "early");
    ASSERT_CONTAINS(report, "Heap high-water mark 22.");
}
END_TEST

START_TEST(components_have_their_owners)
{
    save_file("a.f90",
              "module m\ntype t\nreal, allocatable :: u(:), v(:)\nend type\ncontains\n"
              "subroutine make(this, n)\ntype(t) this\n"
              "allocate(this%u(n), this%v(3 * n))\nend subroutine\nend module\n"
              "use m\ntype(t) old, new\ncall make(old, 250000)\ncall make(new, 500000)\nend\n");
    RUN(CONFIGURED_FC " -g a.f90 && prof run --track-memory -- ./a.out");
    const char *report = RUN(REPORT);
    ASSERT_CONTAINS(report, "3.00 MB heap 1 old%v a.f90:8");
    ASSERT_CONTAINS(report, "2.00 MB heap 1 new%u a.f90:8");
}
END_TEST

START_TEST(without_lines_symbols_still_name_static_data)
{
    RUN(CONFIGURED_FC " -O1 " PROGRAMS "variables.f90 && prof run --track-memory -- ./a.out");
    const char *report = RUN(REPORT);
    check_explained(report);
    ASSERT_CONTAINS(report, "20.0 MB module fields::pressure a.out");
    ASSERT_CONTAINS(report, "20.0 MB common /state/ a.out");
    ASSERT_CONTAINS(report, "-g");
}
END_TEST

START_TEST(the_summary_finds_temporaries)
{
    RUN("cp " PROGRAMS "sections.f90 . && " CONFIGURED_FC " %s -g sections.f90",
        _i ? "-O0" : "-O2");
    RUN("prof run %s -- ./a.out", _i ? "" : "--track-memory");
    const char *summary = RUN("prof summary");
    ASSERT_CONTAINS(summary, "Array temporaries in ");
    ASSERT_CONTAINS(summary, "sections.f90:13 makes");
}
END_TEST

void add_tests(void)
{
    const char *no_fortran = *CONFIGURED_FC ? NULL : "needs a Fortran compiler";
    add_test(fortran_arrays_are_named, 2, no_fortran);
    add_test(cxx_arrays_are_named, 2, NULL);
    add_test(members_have_their_owners_and_mappings_their_names, 2, NULL);
    add_test(components_have_their_owners, 1, no_fortran);
    add_test(without_lines_symbols_still_name_static_data, 1, no_fortran);
    add_test(the_summary_finds_temporaries, 2, no_fortran);
}
