/* Insertions into a text, gathered in any order and applied in one pass. */
#pragma once

#include <stdio.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

struct edit {
    size_t offset, order;
    char *text;
    enum {
        EDIT_CLOSES,
        EDIT_PLAIN,
        EDIT_OPENS
    } role;
    size_t partner; /* the offset of a wrap's other end */
};

typedef LIST_OF(struct edit) edit_list;

/* Takes over `text`. Edits at one offset apply in the order in which they were made. */
void edit_insert(edit_list *edits, size_t offset, char *text);

/* Puts text on both sides of a span that is not empty, and takes over both texts. Wraps that meet
   at an offset nest; of two around the same span, the earlier is the outer. */
void edit_wrap(edit_list *edits, size_t start, size_t end, char *opening, char *closing);

/* Writes the edited text, and empties the list. */
void edits_apply(edit_list *edits, const char *text, size_t size, FILE *out);
