/* The pieces of text from which every kind of probe is made. None of it adds a line. */
#pragma once

#include <stdint.h>

#include "instrumentor/c/unit.h"
#include "instrumentor/descriptor.h"

struct site {
    uint64_t key;
    char *arguments; /* of an entry: the key and the descriptor, as C */
    unsigned number; /* for naming its variables, so that none shadows another */
};

/* The site for the code in `span`. `compiler` may be NULL. */
struct site make_site(struct unit *unit, char kind, const char *name, struct span span,
                      const char *compiler);

/* The same from a descriptor, which it takes over. */
struct site site_of_descriptor(struct unit *unit, char *descriptor);

char *routine_descriptor(const struct unit *unit, const struct routine *routine,
                         const char *compiler);

/* A call of `entry` for the site, as it may be written within the routine. */
char *entry_text(const struct unit *unit, const struct routine *routine, const char *entry,
                 const struct site *site);

/* The same for any expression that gives a frame, which it takes over. */
char *entry_at_run_time(const struct unit *unit, const struct routine *routine, char *entry);

/* Declares __prof_frameN, which `cleanup` leaves. Takes over `entry`. */
char *frame_text(const struct site *site, const char *cleanup, char *entry);

/* A constexpr routine, or a lambda, which is one by default from C++17 on. */
bool may_run_while_compiling(const struct unit *unit, const struct routine *routine);

/* Takes over `text`, and returns it fit for the inside of a C or assembler string. */
char *escape_for_c(char *text);
