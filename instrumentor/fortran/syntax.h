/* Small pieces of grammar, on a statement's text. Fortran reserves no words, so a keyword counts
   only in a statement that is not an assignment. */
#pragma once

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

struct word {
    const char *start;
    size_t length;
};

/* The name at `at`; its length is 0 if there is none. */
struct word name_at(const char *at);
const char *skip_name(const char *at);
const char *skip_digits(const char *at);

/* Past the ( ) or [ ] that opens at `at`; `at` itself if none does. */
const char *skip_group(const char *at);

/* The first of `symbols` outside any group; else the end of the text or of the enclosing group. */
const char *find_outside_groups(const char *at, const char *symbols);

/* Past a type, with its kind or length; NULL if there is none. */
const char *skip_type(const char *at);

/* The next name before `end` that is not part of a number or of an operator such as .and.;
   its length is 0 if there is none. */
struct word next_name(const char *at, const char *end);

/* The = of an assignment, a pointer assignment or a statement function; else NULL. */
const char *assignment_sign(const char *text);

/* Is this the ( of an implied DO, as in [(f(i), i = 1, n)]? It must not follow a name. */
bool opens_implied_loop(const char *at);

/* after_any, for a statement that is not an assignment. */
const char *after_keyword(const char *text, const char *keywords);

bool word_is_one_of(struct word word, const char *words);
char *word_copy(struct word word);

static inline const char *word_end(struct word word)
{
    return word.start + word.length;
}
