/* Finds the user's routines, and looks them up. */
#pragma once

#include "instrumentor/c/unit.h"

/* Those that libclang has parsed. */
void find_routines(struct unit *unit);

/* Once they are all there. */
void index_routines(struct unit *unit);

/* A routine's compound statement or function-try-block; null if it has none. */
CXCursor body_of(CXCursor routine);

/* The routine whose body opens at `offset`, or NULL. */
struct routine *routine_at(const struct unit *unit, size_t offset);

/* The definition of a function, or of its template, if it is the user's; else NULL. */
struct routine *routine_declared_by(const struct unit *unit, CXCursor declaration);

struct routine_matches {
    struct routine **items;
    size_t count;
};

/* The routines whose short name is the token. */
struct routine_matches routines_named(const struct unit *unit, struct span token);

/* Like next_token, but a nested routine's whole body is one token. */
struct span next_own_token(const struct unit *unit, size_t offset);

#define FOR_EACH_OWN_TOKEN(token, unit, within)                                                  \
    for (struct span token = next_own_token(unit, (within).start); (token).start < (within).end; \
         (token) = next_own_token(unit, (token).end))

/* A body, less its opening brace. */
struct span inside_of(const struct routine *routine);

/* For a visitor of a routine's code: does this child begin code that is another routine's? */
bool is_nested_routine(CXCursor cursor);

const char *file_of(const struct unit *unit, const struct routine *routine);
bool is_in_header(const struct unit *unit, const struct routine *routine);

/* On its definition or its first declaration. `names` are parted by spaces. */
bool has_attribute(const struct unit *unit, const struct routine *routine, const char *names);

/* Just past the colon that begins a constructor's initialisers; 0 if there is none. */
size_t start_of_initialisers(const struct unit *unit, const struct routine *routine);
