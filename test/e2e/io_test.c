/* I/O tracking, against sizes that the programs fix. */
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/io/"

static struct table run_tracked(const char *command)
{
    RUN("PROF_TRACK_IO=1 %s >out.txt", command);
    return table_export("events-csv");
}

static void check(const struct table *events, const char *verb, const char *file,
                  const char *context, double bytes)
{
    char *filter = text_of("name=Bytes %s <file=*%s>;context=%s", verb, file, context);
    double found = table_sum(events, filter, "sum");
    ck_assert_msg(found == bytes, "%s: %.0f bytes", filter, found);
}

static void check_files(const struct table *events)
{
    check(events, "written", "/raw.bin", "", 11000);
    check(events, "read", "/raw.bin", "", 10800);
    check(events, "written", "/copy.bin", "", 550);
    check(events, "written", "/text.txt", "", 110001);
    check(events, "read", "/text.txt", "", 110001);
    check(events, "written", "/unclosed.txt", "", 12);
    check(events, "written", "/out.txt", "", 5);
    check(events, "written", "", "", 121568);
    check(events, "read", "", "", 120801);
}

START_TEST(each_byte_is_counted_once)
{
    RUN("prof_cc.sh %s " PROGRAMS "files.c",
        _i ? "-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -Wl,-z,now" : "-O0");
    struct table events = run_tracked("./a.out"), profile = table_export("csv");
    check_files(&events);
    check(&events, "written", "/raw.bin", "main => posix => writev", 300);
    check(&events, "written", "/text.txt", "main => streams => *", 110001);
    ck_assert_double_eq(table_sum(&events, "name=Read time*raw.bin>;context=", "count"), 5);
    ck_assert_double_eq(table_sum(&profile, "kind=io;name=pwrite", "calls"), 1);
    ASSERT_NEAR(table_sum(&events, "name=Write time*;context=*pwrite", "sum"),
                table_sum(&profile, "kind=io;name=pwrite", "inclusive"), 0.1);
    char *report = RUN("pprof --io");
    ASSERT_CONTAINS(report, "121,568");
    ASSERT_CONTAINS(report, "main => posix => writev  raw.bin");
    ASSERT_CONTAINS(report, "(failed opens)");
}
END_TEST

START_TEST(nothing_is_tracked_by_default)
{
    RUN("prof_cc.sh " PROGRAMS "files.c && ./a.out");
    ASSERT_CONTAINS(RUN("pprof --io"), "PROF_TRACK_IO=1");
}
END_TEST

START_TEST(a_program_that_was_not_rebuilt_is_tracked)
{
    RUN(CONFIGURED_CC " " PROGRAMS "files.c");
    struct table events = run_tracked("PROF_TRACK_LEAKS=1 prof run -- ./a.out 2>err.txt");
    check_files(&events);
    check(&events, "written", "/raw.bin", "main => posix => writev", 300);
    check(&events, "written", "/text.txt", "main => streams => *", 110001);
    struct table profile = table_export("csv");
    ck_assert_double_eq(table_sum(&profile, "kind=io;name=pwrite", "calls"), 1);
    ASSERT_CONTAINS(RUN("prof export --format folded"), "main;posix;pwrite ");
}
END_TEST

START_TEST(fortran_units_are_counted)
{
    RUN("prof_f90.sh " PROGRAMS "units.f90");
    struct table events = run_tracked("./a.out");
    check(&events, "written", "/field.bin", "*save_field => write",
          table_sum(&events, "name=Bytes written*field.bin>;context=", "sum"));
    /* A record has a length before and after it, and the first may be written twice. */
    ASSERT_NEAR(table_sum(&events, "name=Bytes written*field.bin>;context=", "sum"), 100010, 3e-5);
    check(&events, "read", "/field.bin", "", 100008);
    check(&events, "written", "/unclosed.txt", "", 13);
}
END_TEST

START_TEST(cxx_streams_are_counted)
{
    RUN("prof_cxx.sh " PROGRAMS "streams.cpp");
    struct table events = run_tracked("./a.out");
    check(&events, "written", "/text.txt", "", 30001);
    check(&events, "read", "/text.txt", "", 30001);
    check(&events, "written", "/out.txt", "", 6);
}
END_TEST

START_TEST(asynchronous_io_marks_the_report)
{
    save_file("a.c",
              "#include <aio.h>\nint main(void) {\n"
              "static struct aiocb call = {.aio_fildes = 1, .aio_buf = \"x\", .aio_nbytes = 1};\n"
              "return aio_write(&call) || aio_suspend(&(const struct aiocb *){&call}, 1, 0); }\n");
    ck_assert_str_eq(RUN(CONFIGURED_CC " a.c -lrt && prof run -q --track-io -- ./a.out"), "x");
    ASSERT_CONTAINS(RUN("pprof --io 2>&1"), "they leave out asynchronous I/O");
}
END_TEST

void add_tests(void)
{
    add_test(each_byte_is_counted_once, 2, HAVE_CLANG ? NULL : "needs libclang");
    ADD_TEST(nothing_is_tracked_by_default);
    ADD_TEST(a_program_that_was_not_rebuilt_is_tracked);
    ADD_TEST_IF(*CONFIGURED_FC, fortran_units_are_counted, "needs a Fortran compiler");
    ADD_TEST(asynchronous_io_marks_the_report);
    ADD_TEST(cxx_streams_are_counted);
}
