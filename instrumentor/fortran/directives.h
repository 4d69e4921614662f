/* What OpenMP, OpenACC and compiler directives mean for where a probe may stand. */
#pragma once

#include "instrumentor/fortran/scopes.h"

/* These take a directive's text. */
bool is_declarative_directive(const char *text);
bool is_executable_directive(const char *text);

/* Does a directive govern the loop that follows it? */
bool is_loop_directive(const char *text);

/* Widen a run of statements to take in the directives that are bound to its ends. */
struct statement *with_leading_directives(struct statement *first);
struct statement *with_trailing_directive(struct statement *last);

/* Marks the statements of a routine beside which no call may stand: in device code, and in ATOMIC,
   WORKSHARE, SIMD, WHERE, FORALL and DO CONCURRENT constructs. */
void seal_statements(struct scope *routine);

/* Marks those that are inside a PARALLEL or TASK construct. */
void mark_shared_statements(struct scope *routine);
