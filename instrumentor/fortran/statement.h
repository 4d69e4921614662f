/* A statement: what the scanner made of it, where it stands, and what is to change. */
#pragma once

#include "instrumentor/fortran/source.h"

/* In a statement's text, a whole character or Hollerith constant. */
#define LITERAL '\''

enum statement_kind {
    STATEMENT_DECLARATION, /* or anything else that is not executed */
    STATEMENT_DIRECTIVE,
    STATEMENT_ENTRY,
    STATEMENT_ACTION,
    STATEMENT_OPENING, /* of a construct */
    STATEMENT_DIVIDING,
    STATEMENT_CLOSING,
};

/* Where a character of the text came from. */
struct place {
    unsigned spelling, line;
};

struct substitution {
    const char *from, *to; /* in the statement's text */
    const char *text;
};

/* Whole statements to add, each ended by a newline; or NULL. */
typedef char *code;

/* In the order in which they are written. The label moves up to stand before `before`. A logical
   IF becomes a block IF when there is code around its action. */
struct changes {
    code ahead, before, before_action, after_action, after;
    LIST_OF(struct substitution) substitutions;
    bool drops_label, is_removed;
};

struct statement {
    struct statement *previous, *next;
    unsigned first_line, last_line; /* indexes into the lines */
    unsigned label;                 /* or 0 */
    /* In lower case, with no blanks, label or comments. A directive's is like "!omp:paralleldo". */
    char *text;
    char *spelling;       /* as it was written, with its lines joined */
    struct place *places; /* for each character of the text, and for its end */

    /* Filled in by find_scopes. */
    enum statement_kind kind;
    size_t index;
    struct scope *scope;
    const char *body;          /* the text after a construct name */
    const char *action;        /* the text after a logical IF's condition; else the body */
    struct statement *outer;   /* what opens the construct that it is in, or that it closes */
    struct statement *closing; /* of an opening statement */
    bool is_loop;
    bool is_target;  /* a branch or an ASSIGN names its label; see find_labels */
    bool is_implied; /* the END DO that a loop lacks when it ends on a labelled statement */
    bool is_shared;  /* several threads may run it with one set of local variables */
    bool is_sealed;  /* no call may be put beside it */

    struct region *region; /* the innermost timed region that holds it */
    code call_closing;     /* of its timed CALL, which an alternate return leaves */
    struct changes changes;
};

void append_code(code *lines, const char *format, ...) __attribute__((format(printf, 2, 3)));
void prepend_code(code *lines, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Replaces a part of the text, and any substitutions within that part. */
void substitute(struct statement *statement, const char *from, const char *to, const char *text);

/* The substitution that starts at a place in the text, or NULL. */
const struct substitution *substitution_at(const struct statement *statement, const char *at);

/* A part of the text as it was written, with its substitutions. */
char *spell(const struct statement *statement, const char *from, const char *to);

/* Was there a blank before this character of the text? */
bool follows_blank(const struct statement *statement, const char *at);

static inline bool is_executable(const struct statement *statement)
{
    return statement->kind >= STATEMENT_ACTION;
}
