/* The work that C and C++ code does; see instrumentor/work.h. It goes by tokens and names, which
   are there even in a template or where libclang has failed. */
#pragma once

#include "instrumentor/c/statements.h"

/* Also sets its `is_recursive`, and what it has of long loops. */
enum work routine_work(const struct unit *unit, struct routine *routine);

enum work expression_work(const struct unit *unit, struct routine *routine, struct span span);

/* Is the statement a loop that a compiler may vectorise: one with no loop and no certain work in
   it? Sets `body` to the index of its body. */
bool is_light_loop(const struct unit *unit, struct routine *routine,
                   const statement_list *statements, size_t index, size_t *body);

/* Does a call begin with this token? */
bool is_called_name(const struct unit *unit, struct span token);

/* One that may make the thread wait for others. */
bool has_openmp_construct(const struct unit *unit, struct span body);
