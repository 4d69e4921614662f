/* How much longer a build takes through the wrappers. The sources are the toolkit's own for C, and
   the tests' for C++, where a small file with large system headers is the worst case. */
#include "test/support/bench.h"

static void compare(const char *what, const char *compiler, const char *wrapper, const char *flags,
                    const char *files)
{
    const char *loop =
        text_of("for file in '" SOURCE_DIR "'/%s; do $compile -D_GNU_SOURCE -I'" SOURCE_DIR
                "' -I'" BUILD_DIR "/generated' %s -c \"$file\" -o x.o || exit; done",
                files, flags);
    struct outcome plain = best_of(2, text_of("compile='%s'; %s", compiler, loop));
    struct outcome probed = best_of(2, text_of("compile=%s; %s", wrapper, loop));
    report_figure(text_of("build of %s, wall time", what), probed.wall / plain.wall, "x", 1.6);
    report_figure(text_of("build of %s, CPU time", what), probed.cpu / plain.cpu, "x", 1.6);
}

void run_benchmarks(void)
{
    if (!HAVE_CLANG)
        return;
    compare("C", CONFIGURED_CC, "prof_cc.sh", "-O2 -g -Wall", "instrumentor/fortran/[n-w]*.c");
    if (*CONFIGURED_CXX)
        compare("C++", CONFIGURED_CXX, "prof_cxx.sh", "-O2 -g -Wall",
                "test/programs/cxx/old.cpp '" SOURCE_DIR "'/test/programs/cxx/accessors.cpp");
}
