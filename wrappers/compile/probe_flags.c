#include "wrappers/compile/probe_flags.h"

#include <stdlib.h>
#include <string.h>

/* The last flag that begins with one of the prefixes, or "". */
static const char *last_of(const word_list *flags, const char *prefixes)
{
    const char *last = "";
    FOR_EACH (flag, *flags)
        last = after_any(*flag, prefixes) ? *flag : last;
    return last;
}

bool is_position_independent(const word_list *flags)
{
    return is_listed(last_of(flags, "-fPIC -fpic -fPIE -fpie -fno-pic -fno-PIC -KPIC"),
                     "-fPIC -fpic -KPIC");
}

static bool may_fuse(const word_list *flags)
{
#ifdef __x86_64__
    if (!*last_of(flags, "-march= -mfma -mavx512 -x -ax -tp"))
        return false;
#endif
    return strcmp(last_of(flags, "-ffp-contract="), "-ffp-contract=off") != 0;
}

/* With AVX-512, gcc may reach a thread-local variable by an instruction that the linker then
   refuses if the variable is the program's own. A table's offsets are the runtime's. */
static bool may_use_avx512(const word_list *flags)
{
#ifdef __x86_64__
    const char *processor = after(last_of(flags, "-march="), "-march=");
    if (*last_of(flags, "-mavx512 -mavx10"))
        return true;
    if (processor && !strcmp(processor, "native"))
        return __builtin_cpu_supports("avx512f");
    return processor && !is_listed(processor, "x86-64 x86-64-v2 x86-64-v3 nocona core2 nehalem "
                                              "sandybridge ivybridge haswell core-avx2 broadwell "
                                              "skylake alderlake znver1 znver2 znver3");
#else
    (void)flags;
    return false;
#endif
}

int optimisation_level(const word_list *flags)
{
    const char *level = after(last_of(flags, "-O"), "-O");
    return !level                     ? 0
           : is_listed(level, "s z")  ? 2
           : !strcmp(level, "fast")   ? 3
           : !*level || *level == 'g' ? 1
                                      : atoi(level);
}

enum count_storage count_storage_for(const word_list *flags, enum language language)
{
    bool optimises = optimisation_level(flags);
    /* A thread's copy of a table lies outside the array by which it is reached. */
    bool checks_bounds = *last_of(flags, "-fsanitize= -fcheck= -fbounds-check");
    if (is_position_independent(flags) || (optimises && may_use_avx512(flags)))
        return checks_bounds ? COUNTS_NOWHERE : COUNTS_IN_TABLE;
    /* Every header's counts are too many for a stack. */
    return language == LANGUAGE_CXX && !optimises && !checks_bounds ? COUNTS_IN_TABLE
                                                                    : COUNTS_THREAD_LOCAL;
}

void add_probe_options(word_list *options, const word_list *flags, enum language language)
{
    enum count_storage storage = count_storage_for(flags, language);
    if (storage != COUNTS_THREAD_LOCAL)
        words_add(options, storage == COUNTS_IN_TABLE ? "--count-table" : "--no-counts");
    if (*last_of(flags, "--coverage -coverage -ftest-coverage -fprofile-arcs -fcoverage-mapping"))
        words_add(options, "--no-branches");
    if (optimisation_level(flags) > 1)
        words_add(options, "--optimised");
    if (starts_with(last_of(flags, "-flto -fno-lto"), "-flto"))
        words_add(options, "--lto");
    if (optimisation_level(flags) && may_fuse(flags))
        words_add(options, "--fma");
}

void add_line_tables(word_list *words, const struct command *command)
{
    FOR_EACH (flag, command->arguments)
        if (!(flag->traits & IS_INPUT) && starts_with(flag->word, "-g") && !flag->next_word)
            return;
    /* Assembly is for reading, and clang would warn of these when it takes it back. */
    if (!*last_of(&command->compiler, "-g") && !command_flag(command, "-S"))
        words_add(words, "-g1");
}

bool strips_output(const char *word)
{
    return is_listed(word, "-s -Wl,-s -Wl,-S -Wl,--strip-all -Wl,--strip-debug");
}
