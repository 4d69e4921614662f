/* Names and lines, wherever a build has put its debugging information. */
#include <stdlib.h>

#include "test/support/testing.h"

#define COPY_SOURCES                                             \
    "cp '" SOURCE_DIR "/test/programs/sampling/inlined.c' . && " \
    "echo 'int first(int n) { return n + 1; }' >first.c && "
#define TWO_UNITS " -O2 first.c inlined.c -o app"
#define SPLIT(flags) flags " -gsplit-dwarf -O2 -c first.c inlined.c && gcc first.o inlined.o -o app"
#define PACKED(packer) " && " packer " first.dwo inlined.dwo -o app.dwp && rm *.dwo"
#define LLVM_DWP "\"$(dirname \"$(readlink -f \"$(command -v clang)\")\")\"/llvm-dwp"
#define NO_TABLES " -fno-asynchronous-unwind-tables -fno-unwind-tables"
#define ZSTD " -Wl,--compress-debug-sections=zstd"
#define APART \
    " && objcopy --only-keep-debug app app.debug && objcopy -g --add-gnu-debuglink=app.debug app"

static const struct {
    const char *command;
    bool names_inlined_routines;
} builds[] = {
    {SPLIT("gcc -g"), true},
    {SPLIT("gcc -g") " && rm *.dwo", false},
    {SPLIT("gcc -gdwarf-4") PACKED("dwp"), true},
    {SPLIT("gcc -gdwarf-4 -fno-reorder-functions") PACKED("dwp"), true},
    {"gcc -g" NO_TABLES TWO_UNITS, true},
    {"clang -g" NO_TABLES TWO_UNITS, true},
    {"gcc -g -gz" NO_TABLES TWO_UNITS, true},
    {"gcc -g" NO_TABLES TWO_UNITS ZSTD APART, true},
    {"gcc -g -gz" TWO_UNITS, true},
    {"gcc -g" TWO_UNITS ZSTD, true},
    {"gcc -g" TWO_UNITS ZSTD APART, true},
    {SPLIT("clang -gdwarf-5") PACKED(LLVM_DWP), true},
};

START_TEST(samples_have_their_lines)
{
    RUN(COPY_SOURCES "%s && prof run -q -- ./app", builds[_i].command);
    ASSERT_CONTAINS(RUN("pprof --lines | grep 'the hot line'"), "%");
    ASSERT_LACKS(RUN("pprof --lines"), "-g");
    ASSERT_CONTAINS(RUN("prof export --format folded"), builds[_i].names_inlined_routines
                                                            ? "main;middle;outer;inner "
                                                            : "main;middle;outer ");
}

START_TEST(missing_lines_have_their_true_cause)
{
    RUN(COPY_SOURCES "gcc" TWO_UNITS " && prof run -q -- ./app");
    ASSERT_CONTAINS(RUN("pprof --lines"), "compile it with -g");
    RUN("gcc -g" TWO_UNITS APART " && rm app.debug && prof run -q -- ./app");
    ASSERT_CONTAINS(RUN("pprof --lines"), "in a separate file, which was not found");
    RUN("prof_cc.sh -g -static inlined.c -o app && ! ./app crash");
    ASSERT_LACKS(RUN("pprof | grep -v compiler"), "-g");
}

START_TEST(a_crash_keeps_its_lines_and_quotes_no_edited_source)
{
    RUN(COPY_SOURCES "prof_cc.sh -g inlined.c -o app && ! ./app crash");
    ASSERT_CONTAINS(RUN("pprof"), "/* the crash */");
    RUN("sleep 0.02 && sed -i '6i /* new */' inlined.c && prof_cc.sh -g inlined.c -o app");
    const char *report = RUN("pprof");
    ASSERT_CONTAINS(report, "inlined.c:6\n        (the file has changed");
    ASSERT_LACKS(report, "/* new */");
}

START_TEST(a_damaged_package_costs_only_the_inlined_routines)
{
    RUN(COPY_SOURCES SPLIT("gcc -gdwarf-4") PACKED("dwp") " && prof run -q -- ./app");
    long size = strtol(RUN("cp app.dwp whole && wc -c <whole"), NULL, 10);
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++)
        ASSERT_CONTAINS(
            RUN("cp whole app.dwp && rm -f prof-runs/*/code-names && printf '\\377\\377' |"
                " dd of=app.dwp bs=1 conv=notrunc status=none seek=%ld && pprof --lines",
                (long)next_random(&seed, (uint64_t)size)),
            "the hot line");
}

static const char *unless_it_works(const char *command, const char *reason)
{
    return shell("%s", command).status ? reason : NULL;
}

void add_tests(void)
{
    const char *no_lines = HAVE_ELFUTILS && HAVE_CLANG ? NULL : "needs elfutils and libclang";
    const char *no_tools =
        HAVE_ZSTD ? unless_it_works("command -v dwp && test -x " LLVM_DWP " && "
                                    "echo 'int main() {}' | gcc -x c - -o /dev/null" ZSTD,
                                    "needs dwp, llvm-dwp, and a linker with zstd")
                  : "needs zstd";
    add_test(samples_have_their_lines, LENGTH(builds), no_lines ?: no_tools);
    add_test(missing_lines_have_their_true_cause, 1, no_lines);
    add_test(a_crash_keeps_its_lines_and_quotes_no_edited_source, 1, no_lines);
    add_test(a_damaged_package_costs_only_the_inlined_routines, 1, no_lines ?: no_tools);
}
