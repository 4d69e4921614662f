#include "wrappers/compile/inlining.h"

#include <string.h>

#include "wrappers/compile/probe_flags.h"

static const struct limit {
    const char *name;
    int usual, at_o3;
} limits[] = {
    {"early-inlining-insns", 6, 14},
    {"max-inline-insns-auto", 15, 30},
    {"max-inline-insns-single", 70, 200},
    {"max-inline-insns-size", 0, 0},
};

/* As -fdump-ipa-fnsummary shows it: a load, an add and a store, and the way to a thread's table. */
static int size_of_count(const word_list *flags, enum language language)
{
    if (count_storage_for(flags, language) == COUNTS_THREAD_LOCAL)
        return 3;
    return language == LANGUAGE_FORTRAN ? 7 : 8;
}

static bool is_set(const word_list *flags, const char *name)
{
    FOR_EACH (flag, *flags)
        if (strstr(*flag, name) || starts_with(*flag, "-finline-limit"))
            return true;
    return false;
}

void raise_inlining_limits(word_list *words, const word_list *flags, enum language language)
{
    int level = optimisation_level(flags);
    if (!level || count_storage_for(flags, language) == COUNTS_NOWHERE)
        return;
    for (const struct limit *limit = limits; limit < limits + COUNT_OF(limits); limit++)
        if (!is_set(flags, limit->name))
            words_add(words, format_text("--param=%s=%d", limit->name,
                                         (level > 2 ? limit->at_o3 : limit->usual) +
                                             size_of_count(flags, language)));
}
