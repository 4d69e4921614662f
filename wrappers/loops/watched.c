#include "wrappers/loops/watched.h"

#include <string.h>

#include "instrumentor/support/files.h"
#include "wrappers/compile/probe_flags.h"
#include "wrappers/compile/steps.h"
#include "wrappers/loops/family.h"
#include "wrappers/loops/hooks.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

/* The runtime finds a routine's frame and its caller by the frame pointer. Every call must be one
   that the assembly shows by name, and no access may be left out as a harmless race. */
#define ALL_COMPILERS                                                                    \
    "-S -fsanitize=thread -fno-lto -fno-omit-frame-pointer -fno-optimize-sibling-calls " \
    "-fplt -fcf-protection=none -masm=att -gno-split-dwarf"
#define C_FAMILY                                                                        \
    "-fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -fno-builtin-memcmp " \
    "-fno-builtin-strcpy -fno-builtin-strncpy -fno-builtin-strcat -fno-builtin-strcmp " \
    "-fno-builtin-strlen"
/* A called procedure must make its own accesses, so that they have its own lines. */
#define FORTRAN "-fno-inline"
/* With its analysis of pointers, gcc hooks a local's accesses only in the routines that it calls.
 */
#define GNU "--param=tsan-instrument-func-entry-exit=0 -fno-ipa-ra -fstack-reuse=none -fno-tree-pta"
/* LLVM's sanitizer leaves out the elements of local arrays, so it is kept for copies and atomics.
 */
#define CLANG                                                                         \
    "-fno-sanitize-thread-func-entry-exit -mllvm -tsan-instrument-memory-accesses=0 " \
    "-fsanitize-coverage=func,trace-loads,trace-stores -fno-vectorize "               \
    "-fno-slp-vectorize -fno-addrsig"

const char *watching_flags(const struct command *command)
{
    return command_flag_starting(command, "-fopenmp") || command_flag(command, "-fopenacc")
               ? "--watched --openmp"
               : "--watched";
}

static const char *run_quietly(const word_list *words, const char *step)
{
    int status;
    const char *text = child_output(words, &status), *error = strcasestr(text, "error") ?: text;
    return status ? format_text("%s failed (%.*s)", step, (int)strcspn(error, "\n"), error) : NULL;
}

static void add_words(word_list *words, const char *text)
{
    word_list more = words_of(text);
    words_add_all(words, &more);
}

static word_list compiling_words(const struct command *command, const struct copies *copies,
                                 enum family family, const char *assembly)
{
    word_list all = probed_words(command, copies, SILENT_COMPILE), words = {0};
    for (const char **word = all.items; word < all.items + all.count; word++) {
        if (!strcmp(*word, "-o"))
            word++;
        else if (!command->output || !starts_with(*word, "-o") ||
                 strcmp(*word + 2, command->output) != 0)
            words_add(&words, *word);
    }
    add_words(&words, ALL_COMPILERS);
    add_words(&words, command_has(command, LANGUAGE_FORTRAN) ? FORTRAN : C_FAMILY);
    if (command_flag_starting(command, "-std=f"))
        words_add(&words, "-std=f2018"); /* for the marks' arguments of any type and rank */
    add_words(&words, family == FAMILY_LLVM ? CLANG : GNU);
    /* Without optimisation, the marks' own variables and a container's iterators are in memory. */
    const struct argument *level = command_flag_starting(command, "-O");
    if (!level || is_listed(level->word, "-O0 -Og"))
        words_add(&words, "-O1");
    if (command_flag(command, "-g0"))
        words_add(&words, "-g1");
    WORDS_ADD(&words, "-o", assembly);
    return words;
}

static const char *assemble(const struct command *command, const char *assembly, const char *object)
{
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    FOR_EACH (flag, command->arguments)
        if (after_any(flag->word, "-Wa, -Xassembler -B"))
            words_add_argument(&words, flag);
    WORDS_ADD(&words, "-w", "-c", "-x", "assembler", assembly, "-o", object);
    return run_quietly(&words, "assembling the hooks");
}

const char *compile_watched(const struct command *command, const struct copies *copies)
{
#ifndef __x86_64__
    return "that needs an x86-64 processor";
#endif
    const char *original = scratch_path("sanitized.s"), *hooked = scratch_path("hooked.s");
    enum family family = family_of(command);
    word_list words = compiling_words(command, copies, family, original);
    const char *failure = run_quietly(&words, "the compile with -fsanitize=thread");
    size_t size;
    char *text = failure ? NULL : read_file(original, &size);
    if (!text)
        return failure ?: "the compiler wrote no assembly";
    /* clang's comments on debug information may hold zero bytes. */
    for (char *at = text; (at = memchr(at, '\0', size - (size_t)(at - text)));)
        *at = ' ';
    if (family == FAMILY_LLVM && strstr(text, "\tfstpt\t"))
        return "clang gives no hooks to a long double";
    bool stops_at_assembly = !strcmp(command->stop_flag, "-S");
    const char *output = command->output;
    FOR_EACH (source, command->arguments)
        if (!output && argument_is_source(source))
            output = base_name_with_suffix(source->word, stops_at_assembly ? ".s" : ".o");
    FILE *out = output_open(stops_at_assembly ? output : hooked);
    fputs(copies->preface ? read_file(copies->preface, NULL) ?: "" : "", out);
    failure = write_hooks(out, text,
                          (struct hook_options){is_position_independent(&words),
                                                command_has(command, LANGUAGE_FORTRAN)});
    output_close(out, stops_at_assembly ? output : hooked);
    if (!failure && !stops_at_assembly)
        failure = assemble(command, hooked, output);
    fputs(failure ? "" : copies->notes, stderr);
    return failure;
}
