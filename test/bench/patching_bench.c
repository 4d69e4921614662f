/* What prof run --calls costs, beside uftrace's own patching if that is installed. */
#include <stdio.h>

#include "test/support/bench.h"

#define SOURCE " -O2 -pthread " SOURCE_DIR "/test/programs/runtime/calls.c"
#define PATCHED "prof run -q --calls '*' "

enum {
    FUNCTIONS = 10000
};

static void time_call(const char *what, const char *command, double target)
{
    report_in_units(what, least_printed(5, command), target);
}

/* Each has a loop, calls and some forty instructions, and no two start alike. */
static void build_many_functions(void)
{
    FILE *out = fopen("many.s", "w");
    fputs(".text\n.globl main\nmain: xor %eax, %eax\nret\n", out);
    for (int i = 0; i < FUNCTIONS; i++)
        fprintf(out,
                ".p2align 4\n.type f%d, @function\nf%d: push %%rbx\nmov $%d, %%ebx\n1:\n.rept 9\n"
                "mov 8(%%rdi), %%rsi\nadd %%rbx, %%rsi\naddsd (%%rsi), %%xmm0\ncall main\n.endr\n"
                "dec %%ebx\njnz 1b\npop %%rbx\nret\n.size f%d, . - f%d\n",
                i, i, i, i, i);
    fputs(".section .note.GNU-stack, \"\", @progbits\n", out);
    fclose(out);
    must_run(CONFIGURED_CC " many.s -o many");
}

static void time_sized_call(void)
{
    save_file(
        "sized.c",
        "#include <stdio.h>\n#include <time.h>\n"
        "__attribute__((noipa)) void dgemm_(char *a, char *b, int *m, int *n, int *k) {}\n"
        "int main(void) { int n = 3; for (int i = 0; i < 50000000; i++) dgemm_(0, 0, &n, &n, &n);\n"
        "printf(\"%g\", 20. * clock() / CLOCKS_PER_SEC); }\n");
    must_run(CONFIGURED_CC " -O2 sized.c -o sized");
    time_call("a hot call of dgemm, with its size", PATCHED "./sized", 0.4);
}

static double milliseconds_added(const char *patterns)
{
    const char *start = "LD_PRELOAD=" BUILD_DIR "/lib/libprof.so";
    return 1e3 * (best_of(9, text_of("%s PROF_CALLS='%s' ./many", start, patterns)).wall -
                  best_of(9, text_of("%s ./many", start)).wall);
}

void run_benchmarks(void)
{
    must_run(CONFIGURED_CC " -o plain" SOURCE);
    time_call("a timed call of a patched function", PATCHED "--no-throttle ./plain one 5000000",
              1.8);
    time_call("the same, five callees in turn", PATCHED "--no-throttle ./plain five 5000000", 1.8);
    time_call("a hot call of a patched function", PATCHED "./plain one 50000000", 0.4);
    time_call("the same, two threads", PATCHED "./plain threads 50000000", 0.4);
    time_sized_call();
    /* It passes over functions as short as these, unless the compiler has left it room. */
    if (have_command("uftrace") &&
        !shell(CONFIGURED_CC " -fpatchable-function-entry=5 -o roomy" SOURCE).status)
        time_call("uftrace -P: a timed call",
                  "uftrace record --no-libcall -P . ./roomy one 1000000", 0);
#if defined(__x86_64__)
    build_many_functions();
    report_figure("added to start by patching one function", milliseconds_added("f1"), "ms", 0);
    report_figure("added to start by patching 10,000 functions", milliseconds_added("*"), "ms",
                  100);
#endif
}
