/* The counter source on processors whose code the translator does not know. */
#include "runtime/record/metrics.h"

static const char *choose(const char *name)
{
    (void)name;
    return "counting needs an x86-64 processor";
}

const struct prof_counter_source profrt_counter_source = {.choose = choose};
