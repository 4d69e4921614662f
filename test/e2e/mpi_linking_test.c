/* The ways in which a program comes to call MPI, and programs that do not. */
#include <stdlib.h>

#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PRELOAD "LD_PRELOAD=" BUILD_DIR "/lib/libprof-mpi.so"
#define MPI_FLAG(letter) "$(" CONFIGURED_MPICC " -show | tr ' ' '\\n' | grep ^-" letter ")"

static void save_sources(void)
{
    save_file("work.c", "#include <mpi.h>\n"
                        "void work(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); "
                        "MPI_Finalize(); }\n");
    save_file("main.c", "void work(void);\nint main(void) { work(); return 0; }\n");
}

static void check_measured(const char *launcher, const char *command)
{
    struct outcome job = shell("%s -n 2 %s", launcher, command);
    expect_success(job, __FILE__, __LINE__);
    ck_assert_str_eq(job.errors, "");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Barrier", "calls"), 2);
}

static const struct {
    const char *needs, *command;
} builds[] = {
    {"true", "PROF_CC=" CONFIGURED_MPICC " prof_cc.sh main.c work.c -o app"},
    {"true", "prof_cxx.sh -O2 -flto main.c work.c -o app"},
    {"clang", "PROF_CC=clang prof_cc.sh -Werror -c work.c && "
              "PROF_CC=clang prof_cc.sh -Werror main.c work.o -o app"},
    {"ld.gold", "prof_cc.sh -fuse-ld=gold main.c work.c -o app"},
    {"true", "prof_cc.sh " MPI_FLAG("I") " main.c work.c " MPI_FLAG("[lL]") " -o app"},
    {"true", "prof_cc.sh -Wl,--no-as-needed " MPI_FLAG("[lL]") " main.c work.c -o app"},
    {"true",
     "prof_cc.sh -shared -fPIC work.c -o libwork.so && prof_cc.sh main.c ./libwork.so -o app"},
    {"true", CONFIGURED_MPICC " -shared -fPIC work.c -o libwork.so && "
                              "prof_cc.sh main.c ./libwork.so -o app"},
    {"mpicc.mpich", "prof_cc.sh -static-mpi main.c work.c -o app"},
};

START_TEST(each_way_of_linking_measures)
{
    save_sources();
    struct outcome build = shell("%s", builds[_i].command);
    expect_success(build, __FILE__, __LINE__);
    ck_assert_str_eq(build.errors, "");
    check_measured(test_mpi(CONFIGURED_MPI).launcher, "./app");
}

START_TEST(gold_links_each_fortran_binding)
{
    static const char *const modules[] = {"mpi", "mpi_f08"};
    save_file("main.f90", text_of("use %s\ncall mpi_init(i)\ncall mpi_barrier(mpi_comm_world, i)\n"
                                  "call mpi_finalize(i)\nend\n",
                                  modules[_i]));
    RUN("prof_f90.sh -fuse-ld=gold main.f90 -o app");
    check_measured(test_mpi(CONFIGURED_MPI).launcher, "./app");
}

START_TEST(a_program_may_call_only_mpi_init)
{
    save_file("only.c", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n");
    RUN("prof_cc.sh only.c -o app && ./app");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Init", "calls"), 1);
}

START_TEST(a_serial_program_gets_no_mpi)
{
    save_file("serial.c", "int main(void) { return 0; }\n");
    RUN("prof_cc.sh -Wl,--no-as-needed serial.c -o c && prof_cxx.sh serial.c -o cxx && ./c && "
        "./cxx");
    ASSERT_LACKS(RUN("readelf -d c cxx | grep NEEDED"), "mpi");
    RUN("prof_cc.sh -static serial.c -o static && ./static");
}

START_TEST(a_programs_own_stubs_stay_in_use)
{
    RUN("mkdir stubs");
    save_file("stubs/mpi.h", "int MPI_Init(void *, void *);\n#define STUBS 42\n");
    save_file("stubs.c", "int MPI_Init(void *a, void *b) { return a == b ? 42 : 0; }\n");
    save_file("main.c", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0) != STUBS; }\n");
    RUN("prof_cc.sh -isystem stubs main.c stubs.c -o app && ./app");
    ASSERT_LACKS(RUN("readelf -d app | grep NEEDED"), "mpi");
    RUN(CONFIGURED_CC " -shared -fPIC stubs.c -o libstubs.so && " CONFIGURED_CC
                      " -Istubs main.c ./libstubs.so -o app && " PRELOAD " ./app");
}

#define BUILD_KERNEL "make -s FC=%s FLAGS=%s 2>&1; grep -ac 'optimised!' kernel.o; rm kernel.o"
#define MISMATCH "call pass(1)\ncall pass(2.0)\nend\n"

/* Whether the file, with these lines at its top, is compiled as mpif90 or as gfortran would. */
static const struct {
    const char *lines, *flags;
    bool is_for_mpi;
} files[] = {
    {"use mpi\n", "", true},
    {"include 'mpif.h'\n", "", true},
    {"call MPI_Finalize(i)\n", "", true},
    {"", "", false},
    {"! use mpi, one day\n", "", false},
    {"#ifdef PARALLEL\nuse mpi\n#endif\n", "", false},
    {"#ifdef PARALLEL\nuse mpi\n#endif\n", "-DPARALLEL", true},
    {"#define RANKS 2\n#if RANKS > 1\nuse mpi\n#endif\n", "", true},
};

START_TEST(only_a_files_own_text_decides_on_mpif90s_flags)
{
    save_file("main.f90", "program main\nuse mpi\nend\n");
    save_file("Makefile", "FC = mpif90\nall: ; -$(FC) $(FLAGS) -c kernel.F90\n");
    const char *bodies[] = {MISMATCH, "#ifdef __OPTIMIZE__\nprint *, 'optimised!'\n#endif\nend\n"};
    for (size_t i = 0; i < LENGTH(bodies); i++) {
        save_file("kernel.F90", text_of("subroutine kernel\n%s%s", files[_i].lines, bodies[i]));
        const char *plain = files[_i].is_for_mpi ? CONFIGURED_MPIFC : CONFIGURED_FC;
        ck_assert_str_eq(shell(BUILD_KERNEL, "prof_f90.sh", files[_i].flags).output,
                         shell(BUILD_KERNEL, plain, files[_i].flags).output);
    }
}

/* gfortran compiles C too, and would warn of Fortran's flags. */
START_TEST(mpif90s_flags_are_not_for_c)
{
    save_file("ranks.c", "#include <mpi.h>\nint ranks;\n");
    ck_assert_str_eq(RUN("prof_f90.sh -c ranks.c 2>&1"), "");
}

static void check_preloading(struct test_mpi mpi)
{
    save_sources();
    RUN("%s main.c work.c -o app", mpi.cc);
    check_measured(text_of(PRELOAD " %s", mpi.launcher), "./app");
    ck_assert_str_eq(RUN("find prof-runs -type f ! -name 'binary-*' | wc -l"), "1\n");

    /* As an interpreter loads it. */
    save_file("host.c", "#include <dlfcn.h>\n"
                        "int main(void) { ((void (*)(void))dlsym(dlopen(\"./libwork.so\", "
                        "RTLD_NOW | RTLD_LOCAL), \"work\"))(); return 0; }\n");
    RUN("rm -r prof-runs; %s -shared -fPIC work.c -o libwork.so && " CONFIGURED_CC
        " host.c -ldl -o host",
        mpi.cc);
    check_measured(mpi.launcher, "env " PRELOAD " ./host");
}

START_TEST(preloading_measures_a_plain_program)
{
    check_preloading(test_mpi(CONFIGURED_MPI));
}

START_TEST(preloading_measures_under_open_mpi)
{
    check_preloading(test_mpi(OPEN_MPI));
}

/* As Python's ctypes does, under a soname that prof cannot know. */
START_TEST(routines_from_dlsym_are_measured)
{
    struct test_mpi mpi = test_mpi(_i);
    save_file("handles.c", "#include <mpi.h>\nlong world(void) { return (long)MPI_COMM_WORLD; }\n"
                           "int (*keep)(int *) = MPI_Initialized;\n");
    save_file("host.c", "#include <dlfcn.h>\n#define F(name) ((long (*)())dlsym(mpi, #name))\n"
                        "int main(void) { void *mpi = dlopen(\"./site.so\", RTLD_NOW);\n"
                        "F(MPI_Init)(0L, 0L); F(MPI_Barrier)(F(world)()); F(MPI_Finalize)();\n"
                        "return F(MPI_Absent) || !dlerror() || !dlsym(RTLD_NEXT, \"puts\"); }\n");
    RUN("%s -shared -fPIC handles.c -o site.so && " CONFIGURED_CC
        " -std=gnu11 -D_GNU_SOURCE host.c -ldl -o host",
        mpi.cc);
    check_measured(mpi.launcher, "env " PRELOAD " ./host");
}

START_TEST(weak_references_find_what_mpi_has)
{
    struct test_mpi mpi = test_mpi(_i);
    save_file("weak.c", "#include <stdio.h>\nint MPI_Init(void *, void *), MPI_Finalize(void);\n"
                        "__attribute__((weak)) int MPI_Abi_get_info(), MPI_Send_c(), MPI_Send();\n"
                        "int main(void) { MPI_Init(0, 0); printf(\"%d %d %d\", !MPI_Abi_get_info, "
                        "!MPI_Send_c, !MPI_Send); return MPI_Finalize(); }\n");
    const char *plain = RUN("%s -fPIC weak.c -o app && %s -n 1 ./app", mpi.cc, mpi.launcher);
    ck_assert_str_eq(RUN("prof run -q %s -n 1 ./app", mpi.launcher), plain);
}

START_TEST(every_routine_of_the_header_is_defined)
{
    ck_assert_str_eq(
        RUN("nm -D " BUILD_DIR "/lib/libprof-mpi.so | grep -o 'MPI_.*' >defined; "
            "echo '#include <mpi.h>' | %s -E -x c - | grep -o '\\<PMPI_[A-Za-z0-9_]*' | cut -c2- | "
            "grep -v '2\\|Aint_\\|_fromint\\|_toint' | grep -vxFf defined; :",
            test_mpi(_i).cc),
        "");
}

START_TEST(coarray_programs_are_measured)
{
    save_file("main.f90", "sync all\nend\n");
    RUN("PROF_FC=caf prof_f90.sh -L$(mpicc.openmpi --showme:libdirs) main.f90 -o app");
    RUN("%s -n 2 ./app", test_mpi(OPEN_MPI).launcher);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Finalize", "calls"), 2);
}

START_TEST(other_mpi_tools_still_see_calls)
{
    save_sources();
    save_file("tool.c",
              "#include <mpi.h>\n#include <stdio.h>\n"
              "int MPI_Barrier(MPI_Comm c) { puts(\"seen\"); return PMPI_Barrier(c); }\n");
    RUN(CONFIGURED_MPICC " -shared -fPIC tool.c -o libtool.so && " CONFIGURED_MPICC
                         " main.c work.c -o app");
    ck_assert_str_eq(RUN(PRELOAD ":$PWD/libtool.so ./app"), "seen\n");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Barrier", "calls"), 1);
}

void add_tests(void)
{
    const char *no_mpi = test_mpi(CONFIGURED_MPI).absence, *no_tool = NULL;
    for (size_t i = 0; i < LENGTH(builds); i++)
        no_tool = have_command(builds[i].needs) ? no_tool : text_of("no %s", builds[i].needs);
    add_test(each_way_of_linking_measures, LENGTH(builds), no_mpi ? no_mpi : no_tool);
    add_test(a_program_may_call_only_mpi_init, 1, no_mpi);
    add_test(a_serial_program_gets_no_mpi, 1, NULL);
    add_test(a_programs_own_stubs_stay_in_use, 1, no_mpi);
    const char *no_fortran = *CONFIGURED_MPIFC ? NULL : "MPI has no Fortran compiler";
    add_test(gold_links_each_fortran_binding, 2,
             have_command("ld.gold") ? no_fortran : "no ld.gold");
    add_test(mpif90s_flags_are_not_for_c, 1, no_fortran);
    add_test(only_a_files_own_text_decides_on_mpif90s_flags, LENGTH(files), no_fortran);
    add_test(preloading_measures_a_plain_program, 1, no_mpi);
    add_test(preloading_measures_under_open_mpi, 1, test_mpi(OPEN_MPI).absence);
    int mpis = test_mpi(OPEN_MPI).absence ? 1 : 2;
    add_test(routines_from_dlsym_are_measured, mpis, no_mpi);
    add_test(weak_references_find_what_mpi_has, mpis, no_mpi);
    add_test(every_routine_of_the_header_is_defined, mpis, no_mpi);
    ADD_TEST_IF(have_command("caf.openmpi"), coarray_programs_are_measured, "no OpenCoarrays");
    add_test(other_mpi_tools_still_see_calls, 1, no_mpi);
}
