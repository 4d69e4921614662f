/* Builds that use prof without its wrappers, from a copy of the tree in another place. */
#include <unistd.h>

#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/api/"

static void move_tree(void)
{
    RUN("mkdir moved && cd " BUILD_DIR " && cp -a bin include lib libexec share \"$OLDPWD/moved\"");
    RUN("cp " PROGRAMS "tau_macros.c " PROGRAMS "module.f90 .");
}

static void check_measured(const char *command, const char *filter, double calls)
{
    RUN("%s", command);
    struct table profile = table_export("csv");
    ck_assert_double_eq(table_sum(&profile, filter, "calls"), calls);
    RUN("rm -r prof-runs");
}

static void check_unmeasured(const char *command)
{
    RUN("%s", command);
    ck_assert_int_ne(access("prof-runs", F_OK), 0);
}

START_TEST(the_stub_makefile_serves_each_use)
{
    move_tree();
    save_file(
        "Makefile",
        "include moved/share/prof/Makefile.prof\n"
        "manual: ; $(TAU_CC) $(TAU_INCLUDE) $(TAU_DEFS) tau_macros.c $(TAU_LIBS) -o $@\n"
        "archive: ; $(TAU_CC) $(PROF_INCLUDE) $(TAU_DEFS) tau_macros.c $(PROF_STATIC_LIBS) -o $@\n"
        "probed.o: ; $(TAU_COMPILER) -optQuiet $(TAU_CC) -c tau_macros.c -o $@\n"
        "probed: probed.o ; $(PROF_COMPILER) $(TAU_CC) $< -o $@\n"
        "null: probed.o ; $(TAU_CC) $< $(TAU_DISABLE) -o $@\n");
    check_measured("MAKEFLAGS= make && ./manual", "kind=timer;name=kernel*", 4);
    ASSERT_CONTAINS(RUN("ldd manual"), "/moved/lib/libprof.so");
    check_measured("MAKEFLAGS= make archive && ./archive", "kind=timer;name=kernel*", 4);
    check_measured("MAKEFLAGS= make probed && ./probed", "kind=routine;name=kernel", 4);
    check_unmeasured("MAKEFLAGS= make null && ./null");
}
END_TEST

START_TEST(every_kind_of_probe_links_with_the_null_library)
{
    save_file("onward.c", "static int zero(int n) { return n; }\n"
                          "int (*volatile next)(int) = zero;\n"
                          "int onward(int n) { while (n > 0) n--; return next(n); }\n"
                          "int main(int count, char **words) { return onward(count); }\n");
    RUN("prof_cc.sh --prof-all --prof-loops -O2 -c onward.c");
    check_unmeasured(CONFIGURED_CC " onward.o " BUILD_DIR "/lib/libprof-null.a && ./a.out");
    if (*CONFIGURED_FC) {
        RUN("prof_f90.sh --prof-loops -O2 -c " SOURCE_DIR "/test/programs/fortran/loops.f90");
        check_unmeasured(CONFIGURED_FC " loops.o " BUILD_DIR "/lib/libprof-null.a && ./a.out");
    }
}
END_TEST

START_TEST(the_stub_makefile_measures_mpi)
{
    save_file("ring.c", "#include <mpi.h>\nint main(void) { MPI_Init(0, 0);\n"
                        "MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }\n");
    save_file("Makefile",
              "include " BUILD_DIR "/share/prof/Makefile.prof\n"
              "ring: ; $(TAU_CC) $(TAU_MPI_INCLUDE) ring.c $(TAU_MPI_LIBS) $(TAU_LIBS)\n");
    check_measured("MAKEFLAGS= make && ./a.out", "name=MPI_Barrier", 1);
}
END_TEST

#define WITH_PACKAGE(name) \
    " $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs " name ") && ./a.out"

START_TEST(pkg_config_finds_both_libraries)
{
    move_tree();
    check_measured(CONFIGURED_CC " tau_macros.c" WITH_PACKAGE("prof"), "name=kernel*", 4);
    check_unmeasured(CONFIGURED_CC " tau_macros.c" WITH_PACKAGE("prof-null"));
    if (*CONFIGURED_FC) {
        check_measured(CONFIGURED_FC " module.f90" WITH_PACKAGE("prof"), "name=padded", 3);
        check_unmeasured(CONFIGURED_FC " module.f90" WITH_PACKAGE("prof-null"));
    }
}
END_TEST

START_TEST(cmake_finds_each_target)
{
    move_tree();
    save_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(app C)\n"
                                "find_package(prof 0.1 REQUIRED)\n"
                                "foreach(kind prof null disabled)\n"
                                "  add_executable(${kind}_app tau_macros.c)\n"
                                "  target_link_libraries(${kind}_app prof::${kind})\n"
                                "endforeach()\n");
    RUN("export MAKEFLAGS=; cmake -S . -B out -DCMAKE_PREFIX_PATH=$PWD/moved && cmake --build out");
    check_measured("out/prof_app", "name=kernel*", 4);
    check_unmeasured("out/null_app && out/disabled_app");
}
END_TEST

START_TEST(the_api_compiles_away)
{
    static const char *const builds[] = {
        CONFIGURED_CC " -std=c89 -pthread " PROGRAMS "events.c",
        CONFIGURED_CXX " " PROGRAMS "guards.cpp",
        CONFIGURED_CXX " -x c++ " PROGRAMS "tau_macros.c",
    };
    check_unmeasured(text_of("%s -DPROF_DISABLE -pedantic -Wall -Wextra -Werror -I" BUILD_DIR
                             "/include && ./a.out",
                             builds[_i]));
}
END_TEST

void add_tests(void)
{
    ADD_TEST(the_stub_makefile_serves_each_use);
    ADD_TEST(every_kind_of_probe_links_with_the_null_library);
    ADD_TEST_IF(HAVE_MPI, the_stub_makefile_measures_mpi, "needs MPI");
    ADD_TEST_IF(have_command("pkg-config"), pkg_config_finds_both_libraries, "needs pkg-config");
    ADD_TEST_IF(have_command("cmake"), cmake_finds_each_target, "needs CMake");
    ADD_LOOP_TEST(the_api_compiles_away, 3);
}
