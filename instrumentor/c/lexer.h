/* Splits code that has no comments or directives into words, literals and single punctuators. */
#pragma once

#include "instrumentor/c/unit.h"

/* The token at or after `offset`; empty at the end. */
struct span next_token(const struct unit *unit, size_t offset);

#define FOR_EACH_TOKEN(token, unit, within)                                                  \
    for (struct span token = next_token(unit, (within).start); (token).start < (within).end; \
         (token) = next_token(unit, (token).end))

/* Is the token one of these words, parted by spaces? */
bool token_is(const struct unit *unit, struct span token, const char *words);
bool token_is_name(const struct unit *unit, struct span token);

/* Just past the bracket that closes the one at `offset`, or the end of the code. */
size_t skip_brackets(const struct unit *unit, size_t offset);

/* Does the span hold one of these words, as a token? */
bool span_has_token(const struct unit *unit, struct span span, const char *words);

/* The offset just past the last token before `offset`; 0 if there is none. */
size_t end_of_previous_token(const struct unit *unit, size_t offset);

/* Does the code before `offset` end in `symbol`? */
bool follows(const struct unit *unit, size_t offset, const char *symbol);

char *span_text(const struct unit *unit, struct span span);

/* libclang's extents leave out attributes that come first; this takes them in. */
size_t start_of_declaration(const struct unit *unit, size_t offset);
