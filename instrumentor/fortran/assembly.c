#include "instrumentor/fortran/assembly.h"

#include <stddef.h>
#include <stdlib.h>

#include "runtime/probe/probe.h"
#include "runtime/probe/site.h"

void write_unprobed(FILE *preface, const char *descriptor)
{
    fputs(".pushsection " SITE_UNPROBED_SECTION ",\"MS\",%progbits,1\n.byte ", preface);
    for (const char *at = descriptor; *at; at++)
        fprintf(preface, "%u,", (unsigned char)*at);
    fputs("0\n.popsection\n", preface);
}

#ifdef __x86_64__
/* A macro named `call` sees every call. The compiler has set up the arguments, and expects these
   registers to change. */
static const char macros[] = ".macro prof0enter_in_place target\n"
                             "  movq __prof_current@gottpoff(%rip), %r8\n"
                             "  movq (%rsi), %r9\n"
                             "  movq %fs:(%r8), %r10\n"
                             "  movq .Lprof_mask(%r10), %rax\n"
                             "  movq .Lprof_children(%r10), %r11\n"
                             "  andq %r9, %rax\n"
                             "  movq (%r11,%rax,8), %rax\n"
                             "  cmpq %r9, .Lprof_counted_key(%rax)\n"
                             "  je .Lprof_counted\\@\n"
                             "  callq \\target\n"
                             "  jmp .Lprof_done\\@\n"
                             ".Lprof_counted\\@:\n"
                             "  incq .Lprof_calls(%rax)\n"
                             "  movq %rax, %fs:(%r8)\n"
                             "  movq %r10, (%rdi)\n"
                             ".Lprof_done\\@:\n"
                             ".endm\n"

                             ".macro prof0exit_in_place target\n"
                             "  movq (%rdi), %rax\n"
                             "  testb $1, %al\n"
                             "  jz .Lprof_counted\\@\n"
                             "  callq \\target\n"
                             "  jmp .Lprof_done\\@\n"
                             ".Lprof_counted\\@:\n"
                             "  movq __prof_current@gottpoff(%rip), %r8\n"
                             "  movq %rax, %fs:(%r8)\n"
                             ".Lprof_done\\@:\n"
                             ".endm\n"

                             ".macro call target:vararg\n";

static void write_case(FILE *preface, const char *probe, char *target)
{
    fprintf(preface, ".ifeqs \"\\target\", \"%s\"\n%s_in_place %s\n.exitm\n.endif\n", target, probe,
            target);
    free(target);
}

/* Each case costs the assembler time at every call, so only those that can occur are written. */
static void write_cases(FILE *preface, const char *probe, const struct arguments *arguments)
{
    const char *ending = arguments->omits_underscores ? "" : "_";
    if (arguments->calls_through_got) {
        write_case(preface, probe, format_text("*%s%s@GOTPCREL(%%rip)", probe, ending));
    } else {
        write_case(preface, probe, format_text("%s%s@PLT", probe, ending));
        write_case(preface, probe, format_text("%s%s", probe, ending));
    }
}

void write_inline_probes(FILE *preface, const struct arguments *arguments)
{
    fprintf(preface,
            ".set .Lprof_counted_key, %zu\n.set .Lprof_calls, %zu\n"
            ".set .Lprof_mask, %zu\n.set .Lprof_children, %zu\n%s",
            offsetof(struct __prof_node, __counted_key), offsetof(struct __prof_node, __calls),
            offsetof(struct __prof_node, __mask), offsetof(struct __prof_node, __children), macros);
    write_cases(preface, "prof0enter", arguments);
    write_cases(preface, "prof0exit", arguments);
    fputs("callq \\target\n.endm\n", preface);
}
#else
void write_inline_probes(FILE *preface, const struct arguments *arguments)
{
    (void)preface;
    (void)arguments;
}
#endif
