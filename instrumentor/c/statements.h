/* The statements of a body, found by tokens, because libclang drops those that it takes for errors.
   They are listed in source order, each before those within it. */
#pragma once

#include "instrumentor/c/unit.h"

enum statement_kind {
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_LOOP, /* for and while */
    STATEMENT_DO,
    STATEMENT_SWITCH,
    STATEMENT_LABEL, /* the label alone; what it labels is the next statement */
    STATEMENT_CASE,  /* likewise */
    STATEMENT_TRY,
    STATEMENT_OTHER
};

struct statement {
    enum statement_kind kind;
    struct span span;
    size_t parent; /* an index; the first statement is its own parent */
    size_t after;  /* the index that follows those of its parts */
};

typedef LIST_OF(struct statement) statement_list;

/* The statement at `offset`, which may be a routine's body, and all within it. */
statement_list parse_statement(const struct unit *unit, size_t offset);

/* Can control reach the statements first to `after` - 1 other than at their start, or leave them
   by a computed or an asm goto? A probe around them would then be skipped. */
bool has_side_doors(const struct unit *unit, const statement_list *statements, size_t first,
                    size_t after);

/* Is the do statement the do ... while (0) by which a macro makes one statement? */
bool runs_once(const struct unit *unit, struct span statement);

/* A for, a while, or a do that may repeat. */
bool is_loop(const struct unit *unit, const struct statement *statement);

/* Is the statement `jump`, which is within the loop, one that leaves it? */
bool leaves_loop(const struct unit *unit, const statement_list *statements, size_t loop,
                 size_t jump);
