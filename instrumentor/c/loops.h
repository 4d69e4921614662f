/* Times loops and counts their trips. The counter is a local variable, so the loop's body gains one
   addition and no call, and what is inside it still vectorises. */
#pragma once

#include "instrumentor/c/statements.h"

void probe_loops(struct unit *unit, const struct routine *routine,
                 const statement_list *statements);

/* What the pragmas before a loop make of it. */
struct binding {
    const struct source_line *first;     /* of those that must touch the loop, or NULL */
    const struct source_line *reduction; /* the one that must be told about the counter, or NULL */
    unsigned nest;                       /* how many loops, one in another, they bind */
    bool is_countable, is_simd;
    bool is_parallel; /* one of them is OpenMP's or OpenACC's */
};

struct binding read_pragmas(const struct unit *unit, size_t loop_start);

/* The body of the innermost loop of a nest; empty if the nest is not that deep. */
struct span body_of_nest(const statement_list *statements, size_t loop, unsigned nest);

/* Puts it in a block with its pragmas. Takes over `opening`, which starts that block. */
void wrap_loop(struct unit *unit, struct span span, struct binding binding, char *opening);
