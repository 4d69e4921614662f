/* The Fortran wrapper: hard sources, strict flags, the finer probes, and what builds leave behind.
 */
#include <stdlib.h>
#include <string.h>

#include "test/support/flang.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/fortran/"
#define EVERYTHING "--prof-all --prof-loops '--prof-calls=*' "

/* The same build, in `plain` and through the wrapper here, must say and make the same, but for
   naming the sites that cannot be timed. */
static void build_both(const char *compiler, const char *options, const char *arguments)
{
    RUN("mkdir -p plain && cp " PROGRAMS
        "* . && find . -maxdepth 1 -type f -exec cp -t plain {} +");
    struct outcome plain = shell("cd plain && %s %s -o app", compiler, arguments);
    struct outcome probed = shell("PROF_FC=%s prof_f90.sh %s %s -o app 2>said; status=$?; "
                                  "sed '/^prof: .* is not timed: /d' said >&2; exit $status",
                                  compiler, options, arguments);
    ck_assert_str_eq(probed.errors, plain.errors);
    ck_assert_int_eq(probed.status, 0);
    RUN("cd plain && for f in $(find . -name '*mod' -o -name '*.d'); do cmp $f ../$f || exit; "
        "done");
}

static struct table build_and_run(const char *compiler, const char *options, const char *arguments)
{
    build_both(compiler, options, arguments);
    ck_assert_str_eq(RUN("./app"), RUN("plain/app"));
    return table_export("csv");
}

static struct table profile_of(const char *options, const char *arguments)
{
    return build_and_run("gfortran", options, arguments);
}

/* `expected` is "FILTER:COUNT FILTER:COUNT ...", with ? for a blank in a filter. */
static void assert_sums(const struct table *table, const char *column, const char *expected)
{
    char *rest = text_of("%s", expected);
    for (char *filter; (filter = strsep(&rest, " "));) {
        char *count = strrchr(filter, ':');
        *count++ = '\0';
        double found = table_sum(table, filter, column);
        ck_assert_msg(found == atoi(count), "%s has %s %g, not %s", filter, column, found, count);
    }
}

START_TEST(old_habits_keep_their_meaning)
{
    struct table table = profile_of(_i ? EVERYTHING : "", _i == 2 ? "-fno-automatic habits.f"
                                                                  : "-O2 -std=legacy habits.f");
    assert_sums(&table, "calls",
                "kind=routine;name=find:2 kind=routine;name=first:1 kind=routine;name=other:2 "
                "kind=routine;name=keeps:1 kind=routine;name=kept:1 kind=routine;name=switch:1");
    assert_sums(&table, "child_calls", "name=habits:9");
}
END_TEST

static const char *const strict_flags[] = {
    "-std=f95 -pedantic -Wall -Wextra -Wimplicit-interface -Wimplicit-procedure -Werror",
    "-std=f2018 -Wall -Wextra -Werror -fdefault-integer-8 -fdefault-real-8 -fcheck=all -J .",
    "-std=f2003 -fno-underscoring -ffree-line-length-80 -pipe -J.",
    "-fsecond-underscore -fimplicit-none -fbackslash -flto -x f95",
};

START_TEST(strict_flags_and_module_files_are_kept)
{
    struct table table = profile_of(EVERYTHING, text_of("-O2 %s strict.f90", strict_flags[_i]));
    assert_sums(&table, "calls", "name=strict::norm:1 name=strict::halve:4 name=strict::total:5");
}
END_TEST

START_TEST(small_routines_are_only_counted)
{
    struct table table = profile_of("", _i ? "-O2 -pipe sizes.f90" : "-O2 -g sizes.f90");
    ck_assert_uint_eq(table_count(&table, "name=*small_*;estimated=0"), 0);
    assert_sums(&table, "calls", "name=*small_square:1 name=*small_jump:1");
    ck_assert_uint_eq(table_count(&table, "name=sizes::large_*;estimated=0"), 6);
    ck_assert_str_eq(RUN("readelf -p .prof_counted app | grep -c rsizes::small_square"), "1\n");
}
END_TEST

START_TEST(hot_calls_are_counted_exactly)
{
    static const char *const flags[] = {"-O2",
                                        "-O2 -fno-pie -no-pie",
                                        "-O2 -static",
                                        "-O0",
                                        "-O2 -fno-automatic",
                                        "-O2 -fPIC -fno-plt",
                                        "-O2 -fno-underscoring"};
    save_file("empty.f90", "subroutine empty\nend\n");
    RUN("prof_f90.sh --prof-all %s empty.f90 " PROGRAMS "call_costs.f90 -o app && ./app 50000",
        flags[_i]);
    struct table table = table_export("csv");
    assert_sums(&table, "calls", "name=empty:1000000");
    assert_sums(&table, "child_calls", "name=call_costs:1000000");
}
END_TEST

START_TEST(a_program_and_its_libraries_share_one_profile)
{
    save_file("empty.f90", "subroutine empty\nend\n");
    RUN("prof_f90.sh --prof-all -fPIC -c empty.f90 && %s -shared empty.o -o libempty.so",
        _i ? "gfortran" : "prof_f90.sh");
    RUN("prof_f90.sh " PROGRAMS "call_costs.f90 -L. -lempty -Wl,-rpath,. -o app && ./app 50000");
    ASSERT_LACKS(RUN("readelf -W --dyn-syms app libempty.so | grep -Ev 'UND|HIDDEN'"), "prof");
    struct table table = table_export("csv");
    assert_sums(&table, "child_calls", "name=call_costs:1000000");
}
END_TEST

START_TEST(device_code_gets_no_probes)
{
    RUN("prof_f90.sh " EVERYTHING "-fopenmp -foffload=disable " PROGRAMS
        "devices.f90 -o app && ./app");
    struct table table = table_export("csv");
    assert_sums(&table, "calls",
                "name=*device_*:0 kind=routine;name=kernels::launch:1 name=Loop*launch*:1");
}
END_TEST

START_TEST(an_unseen_module_leaves_statement_functions_in_doubt)
{
    save_file("grids.f90", "module grids\nreal :: grid(3) = 0\nend\n");
    struct table table = profile_of("", "grids.f90 ambiguous.f90");
    assert_sums(&table, "calls", "name=fill:3 name=fill::inner:1");
    assert_sums(&table, "child_calls", "name=ambiguous:3 name=fill:1");
}
END_TEST

START_TEST(module_files_tell_arrays_from_functions)
{
    RUN("mkdir -p plain/mods mods && gfortran -c -J mods " PROGRAMS "tables.f90 && "
        "cp mods/* plain/mods");
    struct table table =
        profile_of(_i ? "'--prof-calls=*'" : "", "-I mods table_users.f90 tables.o");
    assert_sums(&table, "calls",
                "kind=routine;name=*small_*;estimated=0:0 kind=routine;name=*large_*:5");
    assert_sums(&table, "calls",
                _i ? "kind=call;name=lookup*:2 kind=call;name=table*:0" : "kind=call:0");
}
END_TEST

START_TEST(a_use_statement_gives_only_the_names_that_it_asks_for)
{
    RUN("cat " PROGRAMS "tables.f90 " PROGRAMS "table_users.f90 >both.f90");
    struct table table = profile_of("", "both.f90");
    assert_sums(&table, "calls", "name=*small_*;estimated=0:0 name=*large_*:5");
}
END_TEST

START_TEST(probes_do_not_show_in_module_files)
{
    save_file("names.f90", "module names\ninteger :: a, b, c, d, e, f, g, h, i, j\nend\n"
                           "module again\nuse names\nend\n");
    RUN("gfortran -c names.f90");
    save_file("s.f90", _i ? "module m\nimplicit none\ncontains\nsubroutine s\ninteger :: i\n"
                            "!$omp parallel\ndo i = 1, 2\ncall outside\nend do\n"
                            "!$omp end parallel\nend subroutine\nend\n"
                          : "subroutine s\nend\nmodule m\nuse names\nuse again\nend\n");
    build_both("gfortran", EVERYTHING, "-fopenmp -c s.f90");
}
END_TEST

static const char *const warned_builds[] = {
    "-Wextra -c a.f90",
    "-Wextra -cpp -MMD -c a.f90",
    "-Wextra -cpp -MMD -c a.f90 b.f90",
    "-Wextra -std=f2003 -c a.f90 b.f90",
    "-std=f95 a.f90 b.f90 -o app",
    "-Wextra -std=f95 -J. a.f90 b.f90 -o app",
    "-Wall -cpp -I absent -c a.f90",
    "-c c.F90",
    "-Wall -c d.f90",
};

START_TEST(warnings_and_side_files_cost_no_second_compile)
{
    save_file("a.f90", "module a\ncontains\nsubroutine s(x)\nif (x == 0) return\nprint *, x\n"
                       "end subroutine\nend module\n");
    save_file("b.f90", "use a\ncall s(1.)\nend\n");
    save_file("c.F90", "#warning said once\nprint *, 1\nend\n");
    save_file("d.f90", "subroutine s(n)\ndo 9 i = 1, n\nprint *, i\n9 if (i > 2) return\nend\n");
    save_file("fc", "#!/bin/sh\necho \"$*\" >>runs\nexec gfortran \"$@\"\n");
    RUN("chmod +x fc && mkdir plain && cp *90 plain");
    struct outcome plain = shell("cd plain && gfortran %s", warned_builds[_i]);
    struct outcome probed = shell("PROF_FC=./fc prof_f90.sh %s", warned_builds[_i]);
    ck_assert_int_eq(probed.status, 0);
    ck_assert_str_eq(probed.errors, plain.errors);
    RUN("cd plain && for f in *; do case $f in *.o|app) nm ../$f | grep -q prof0;; "
        "*) cmp $f ../$f;; esac || exit; done");
    ck_assert_str_eq(RUN("grep -vcE -e '-fsyntax-only|-###| -E ' runs"), "1\n");
    /* The front end reads the original, and also the copy if a warning quotes a rewritten line. */
    ck_assert_str_eq(RUN("grep -e -fsyntax-only runs | grep -vc -e -fpreprocessed"), "1\n");
    ck_assert_int_le(strtol(RUN("grep -c -e -fsyntax-only runs"), NULL, 10), 2);
}
END_TEST

static void check_loops(const char *compiler)
{
    struct table table = build_and_run(compiler, "--prof-loops", "-O2 loops.f90");
    assert_sums(&table, "calls",
                "name=Loop:?ways::counted,?line?13:2 name=Loop*line?14:0 name=Loop*by_goto*:2 "
                "name=Loop*at_once*:1 name=ways::after:6");
    assert_sums(&table, "child_calls", "kind=loop:0");
    struct table events = table_export("events-csv");
    assert_sums(&events, "sum",
                "context=;name=*counted*:7 context=;name=*by_exit*:4 context=;name=*by_goto*:5 "
                "context=;name=*by_return*:3 context=;name=*by_end_of_file*:2");
}

START_TEST(loops_count_their_trips_however_they_end)
{
    check_loops("gfortran");
}
END_TEST

START_TEST(timed_loops_still_vectorise)
{
    save_file("axpy.f90", "subroutine axpy(n, x, y)\nreal :: x(n), y(n)\n"
                          "do i = 1, n\ny(i) = y(i) + 2 * x(i)\nend do\nend\n");
    RUN("prof_f90.sh --prof-loops --prof-keep -O3 -c axpy.f90");
    ASSERT_CONTAINS(
        RUN("gfortran -O3 -fopt-info-vec -I" BUILD_DIR "/include -c axpy.prof.f90 2>&1"),
        "loop vectorized");
}
END_TEST

START_TEST(openmp_loops_and_calls_are_exact)
{
    save_file("chosen", "BEGIN_INSTRUMENT_SECTION\nloops routine=\"#\" level=2\n"
                        "END_INSTRUMENT_SECTION\n");
    struct table table = profile_of("--prof-all --prof-select=chosen --prof-calls=outside",
                                    "-O2 -fopenmp threads.f90");
    assert_sums(&table, "calls",
                "name=Loop*combined*:1 name=Loop*shared*:6 kind=call;name=outside*:20 "
                "kind=routine;name=outside:20");
    struct table events = table_export("events-csv");
    assert_sums(&events, "sum", "context=;name=*combined*:20 context=;name=*shared*:30");
}
END_TEST

static void check_calls(const char *compiler)
{
    RUN("mkdir plain && %s -c " PROGRAMS "library.f", compiler);
    struct table table = build_and_run(compiler, "'--prof-calls=LIB*'", "-O2 calls.f library.o");
    assert_sums(&table, "calls",
                "name=libgo*;line=9:3 name=libgo*;line=14:2 name=libdot*;line=10:1 "
                "name=libok*;line=11:2 name=libn*;line=12:2 name=libn*;line=16:1 "
                "name=libdot*;line=18:1 name=libarr*:0");
    assert_sums(&table, "child_calls", "kind=call:0");
}

START_TEST(call_sites_are_timed_and_evaluated_once)
{
    check_calls("gfortran");
}
END_TEST

START_TEST(a_call_by_a_generic_name_is_timed_or_named)
{
    save_file("generic.f90", "module m\n"
                             "interface only\n module procedure sole\n end interface\n"
                             "interface either\n module procedure whole, part\n end interface\n"
                             "contains\n"
                             "subroutine sole\n end subroutine\n"
                             "integer function whole(i)\n whole = i\n end function\n"
                             "real function part(x)\n part = x\n end function\n"
                             "end module\n"
                             "use m\n call only\n call sole\n print *, either(1.5)\n end\n");
    struct outcome build = shell("prof_f90.sh --prof-calls=sole,part generic.f90 && ./a.out");
    ASSERT_CONTAINS(build.errors, "generic.f90:21: this call of part is not timed");
    struct table table = table_export("csv");
    assert_sums(&table, "calls", "kind=call;name=sole*:2 kind=call:2");
}
END_TEST

START_TEST(a_selection_file_chooses_routines_and_lines)
{
    save_file("chosen", "BEGIN_EXCLUDE_LIST\nWAYS::BY_#\nEND_EXCLUDE_LIST\n"
                        "BEGIN_INSTRUMENT_SECTION\n"
                        "static timer name=\"body\" file=\"loops.f90\" line=14 to line=16\n"
                        "static phase name=\"start\" file=\"loops.f90\" line=71 to line=72\n"
                        "dynamic timer routine=\"counted\"\n"
                        "END_INSTRUMENT_SECTION\n");
    struct table table = profile_of("--prof-select=chosen", "loops.f90");
    assert_sums(&table, "calls",
                "name=*by_*:0 kind=timer;name=body:7 kind=phase;name=start:1 name=*counted*:2");
    ck_assert_uint_eq(table_count(&table, "name=*counted*"), 2);

    save_file("chosen", "BEGIN_INSTRUMENT_SECTION\n"
                        "static timer name=\"half\" file=\"loops.f90\" line=13 to line=15\n"
                        "END_INSTRUMENT_SECTION\n");
    ASSERT_CONTAINS(RUN("prof_f90.sh --prof-select=chosen -c loops.f90 2>&1"),
                    "chosen:2: timer \"half\" is left out: it holds only a part of a construct");
}
END_TEST

START_TEST(wrappers_of_manual_timers_get_no_probe)
{
    RUN("prof_f90.sh --prof-all " PROGRAMS "timers.f90 -o app && ./app");
    struct table table = table_export("csv");
    assert_sums(&table, "calls", "name=clocks::t*:0 name=*begin_solving:0 name=clocks::balanced:3");
    assert_sums(&table, "child_calls", "name=solving:2 name=toggled:1");
}
END_TEST

START_TEST(messages_and_lines_are_those_of_the_plain_build)
{
    save_file("part.inc", "subroutine part(a, i)\ninteger :: a(2), unused\n"
                          "if (i > 5 .or. &\n  a(i) > 0) return\nend\n");
    save_file("lines.F90", "#define N 3\ninclude 'part.inc'\ninteger :: a(2)\na = 0\n"
                           "call part(a, N - command_argument_count())\nread (*, *) a\nend\n");
    build_both("gfortran", "--prof-all", "-Wall -fcheck=bounds -fno-backtrace -g lines.F90");
    ASSERT_CONTAINS(shell("./app").errors, "of file part.inc");
    ck_assert_str_eq(shell("./app").errors, shell("plain/app").errors);
    ck_assert_str_eq(shell("./app 1").errors, shell("plain/app 1").errors);
    ASSERT_CONTAINS(RUN("readelf --debug-dump=info app | grep -m1 DW_AT_name"), ": lines.F90");
}
END_TEST

START_TEST(dependency_files_are_those_of_the_plain_build)
{
    RUN("mkdir -p plain/mods mods");
    build_both("gfortran", "", "-cpp -MMD -MP -J mods -c strict.f90");
    ASSERT_CONTAINS(RUN("cat app.d; nm app"), "prof0start");
}
END_TEST

START_TEST(a_rejected_copy_falls_back)
{
    save_file("clash.F90",
              "#define N 7\nreal :: prof0frame = N\nprint '(f3.1)', prof0frame\nend\n");
    ASSERT_CONTAINS(RUN("prof_f90.sh -MD -c clash.F90 2>&1"),
                    "prof: clash.F90: the compiler rejected the probes");
    ASSERT_CONTAINS(RUN("cat clash.d"), "clash.o: clash.F90");
    ck_assert_str_eq(RUN("prof_f90.sh clash.o -o app && ./app"), "7.0\n");
}
END_TEST

static const char *const bad_sources[] = {
    "subroutine s\ndo i = 1, 3\nend\n",
    "subroutine s(i)\nif (i == 1)%130sreturn\nprint *, i\nend\n",
    "include 'absent.inc'\nend\n",
    "include 'bad.f90'\n",
};

START_TEST(errors_are_those_of_the_plain_build)
{
    RUN("printf \"%s\" '' >bad.f90", bad_sources[_i]);
    struct outcome plain = shell("gfortran -ffree-line-length-132 -c bad.f90");
    struct outcome probed = shell("prof_f90.sh -ffree-line-length-132 -c bad.f90");
    ck_assert_int_ne(plain.status, 0);
    ck_assert_int_eq(probed.status, plain.status);
    ck_assert_str_eq(probed.errors, plain.errors);
}
END_TEST

START_TEST(flags_that_a_script_adds_are_honoured)
{
    RUN("mkdir hidden && echo 'if (i == 1) return' >hidden/leave.inc");
    save_file("fc", "#!/bin/sh\nexec gfortran -fopenmp -pipe -ffree-form -I hidden \"$@\"\n");
    save_file("s.f", "\xEF\xBB\xBFsubroutine s(i)\r\n!$ integer :: i\r\ninclude 'leave.inc'\r\n"
                     "!$ if (i == 2) return\r\nprint *, i\r\nend\r\nsubroutine tiny\r\nend\r\n"
                     "call s(1); call s(2); call s(3); end");
    RUN("chmod +x fc && PROF_FC=./fc prof_f77.sh s.f -o app && ./app");
    struct table table = table_export("csv");
    assert_sums(&table, "child_calls", "name=main:3 name=s:0");
}
END_TEST

START_TEST(flang_gives_the_same_profiles)
{
    if (_i == 0) {
        check_loops(find_flang());
    } else if (_i == 1) {
        check_calls(find_flang());
    } else {
        struct table table = build_and_run(find_flang(), EVERYTHING, "-O2 -cpp strict.f90");
        assert_sums(&table, "calls", "name=strict::halve:4 name=strict::total:5");
    }
}
END_TEST

START_TEST(flang_does_not_copy_a_site_to_the_stack)
{
    save_file("s.f90", "subroutine s\nend\n");
    RUN("PROF_FC=%s prof_f90.sh --prof-all -O0 -S s.f90", find_flang());
    ASSERT_CONTAINS(RUN("cat s.s"), "prof0enter");
    ck_assert_int_eq(shell("grep -E 'memmove|memcpy|movups' s.s").status, 1);
}
END_TEST

/* The same passes give overlapping strings their temporaries, and inline MATMUL. */
START_TEST(module_procedures_keep_the_front_ends_passes)
{
    save_file("a.f90",
              "module m\ncontains\nsubroutine s(a, n)\nreal a(3, 3), x\ndo i = 1, n\n"
              "a = matmul(a, a)\ncall outside(a)\ncall outside(x)\nend do\nend subroutine\nend\n");
    const char *command =
        "-O1 -fallow-argument-mismatch -c a.f90 2>&1 && nm a.o | sed -n '/matmul/p'";
    const char *plain = RUN("gfortran %s", command);
    ASSERT_CONTAINS(plain, "Rank mismatch");
    ck_assert_str_eq(RUN("prof_f90.sh %s", command), plain);
}
END_TEST

/* gfortran crashes on a BLOCK in some procedures that finalise. */
START_TEST(a_compiler_that_rejects_blocks_gets_probes_without_them)
{
    save_file("a.f90", "module m\ncontains\nsubroutine s(n)\ndo i = 1, n\nprint *, i\nend do\n"
                       "end subroutine\nend\nuse m\ncall s(2)\nend\n");
    save_file("fussy", "#!/bin/sh\nfor word; do case $word in /*.f90) grep -q '^ *block' $word && "
                       "exit 1;; esac; done\n"
                       "exec gfortran \"$@\"\n");
    ck_assert_str_eq(RUN("chmod +x fussy && PROF_FC=./fussy prof_f90.sh --prof-loops a.f90 -o app "
                         "2>&1 && ./app >out && ls *.mod"),
                     "m.mod\n");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=*m::s*"), 2);
}
END_TEST

START_TEST(the_compilers_own_headers_are_found)
{
    save_file("a.F", "      program p\n#include \"omp_lib.h\"\n      end\n");
    ck_assert_str_eq(RUN("prof_f77.sh -fopenmp a.F 2>&1"), "");
}
END_TEST

START_TEST(a_function_with_a_short_loop_is_only_counted)
{
    save_file(
        "a.f90",
        "module m\ninteger, parameter :: dim = 3\ncontains\n"
        "real function dot(a, b)\nreal a(dim), b(dim)\ndot = 0\ndo i = 1, dim\ndot = dot + a(i) * "
        "b(i)\nend do\nend\n"
        "real function long(a)\nreal a(17)\nlong = 0\ndo i = 1, 17\nlong = long + a(i)\nend "
        "do\nend\n"
        "subroutine fill(a)\nreal a(17)\ndo i = 1, 3\na(i) = i\nend do\nend\nend\n"
        "use m\nreal :: x(17) = 0\ncall fill(x)\nprint *, dot(x, x) + long(x)\nend\n");
    RUN("prof_f90.sh --prof-loops -O1 a.f90 -o app && ./app");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=*m::dot*"), 1);
    assert_sums(&table, "calls", "name=m::dot;estimated=1:1");
    ck_assert_uint_eq(table_count(&table, "name=*m::long*"), 2);
    ck_assert_uint_eq(table_count(&table, "name=*m::fill*"), 2);
}
END_TEST

void add_tests(void)
{
    const char *skip = have_command("gfortran") ? NULL : "needs gfortran";
    add_test(old_habits_keep_their_meaning, 3, skip);
    add_test(strict_flags_and_module_files_are_kept, LENGTH(strict_flags), skip);
    add_test(small_routines_are_only_counted, 2, skip);
    add_test(module_procedures_keep_the_front_ends_passes, 1, skip);
    add_test(a_compiler_that_rejects_blocks_gets_probes_without_them, 1, skip);
    add_test(the_compilers_own_headers_are_found, 1, skip);
    add_test(a_function_with_a_short_loop_is_only_counted, 1, skip);
    add_test(hot_calls_are_counted_exactly, 7, skip);
    add_test(module_files_tell_arrays_from_functions, 2, skip);
    add_test(probes_do_not_show_in_module_files, 2, skip);
    add_test(a_use_statement_gives_only_the_names_that_it_asks_for, 1, skip);
    add_test(warnings_and_side_files_cost_no_second_compile, LENGTH(warned_builds), skip);
    add_test(a_program_and_its_libraries_share_one_profile, 2, skip);
    add_test(device_code_gets_no_probes, 1, skip);
    add_test(an_unseen_module_leaves_statement_functions_in_doubt, 1, skip);
    add_test(loops_count_their_trips_however_they_end, 1, skip);
    add_test(timed_loops_still_vectorise, 1, skip);
    add_test(openmp_loops_and_calls_are_exact, 1, skip);
    add_test(a_call_by_a_generic_name_is_timed_or_named, 1, skip);
    add_test(call_sites_are_timed_and_evaluated_once, 1, skip);
    add_test(a_selection_file_chooses_routines_and_lines, 1, skip);
    add_test(wrappers_of_manual_timers_get_no_probe, 1, skip);
    add_test(messages_and_lines_are_those_of_the_plain_build, 1, skip);
    add_test(dependency_files_are_those_of_the_plain_build, 1, skip);
    add_test(a_rejected_copy_falls_back, 1, skip);
    add_test(errors_are_those_of_the_plain_build, LENGTH(bad_sources), skip);
    add_test(flags_that_a_script_adds_are_honoured, 1, skip);
    add_test(flang_gives_the_same_profiles, 3, find_flang() ? NULL : "needs flang");
    add_test(flang_does_not_copy_a_site_to_the_stack, 1, find_flang() ? NULL : "needs flang");
}
