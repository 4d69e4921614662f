/* The --prof-* options, as the wrappers take them and hand them on to an instrumentor. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define PROBE_OPTION_PREFIX "--prof-"

struct probe_options {
    bool all, loops, dependences, keep, verbose, off, compiler_probes, help;
    const char *select_file;
    const char *call_patterns, *instance_patterns;
};

/* Applies one option, or exits with what is wrong with it. */
void probe_options_apply(struct probe_options *options, const char *word);

void probe_options_print_help(FILE *out);
