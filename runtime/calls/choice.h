/* Which functions the patterns of PROF_CALLS and the lists of a selection file ask for. */
#pragma once

#include "runtime/calls/library.h"
#include "runtime/record/call_patterns.h"

/* False if nothing is asked for. */
bool choice_start(void);

/* Unwinders, sanitizers, prof itself and what it measures with. */
bool is_off_limits(const char *path);

/* Nor is a sanitizer patched, which clang links into the program. */
bool is_of_sanitizer(const struct symbol *symbol);

/* Sets is_chosen in the library's symbols, and marks the patterns that have matched. Returns
   whether any did. */
bool choose_symbols(struct library *library);

/* Does the pattern's part before the colon, if it has one, name the library? */
bool pattern_reaches(const struct call_pattern *pattern, const struct dl_phdr_info *library);

/* The longest run of an identifier that every matching symbol holds, in some letter case. */
struct word {
    const char *text;
    size_t length;
};

struct word word_of_pattern(const char *pattern);
