/* Fortran cannot lay out counts as the runtime wants them, but the GNU assembler reads several
   inputs as one. So that goes into a preface, which it reads before gfortran's output. All the
   sources of one command add to one preface. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "instrumentor/count_table.h"

struct preface {
    FILE *out; /* NULL if there can be none */
    enum count_storage storage;
    unsigned counts; /* so far, with those of earlier sources */
};

/* `path` may be NULL. */
struct preface open_preface(const char *path, enum count_storage storage);

/* A new count, as a variable of the module prof0probes. NULL if there can be none. */
char *add_count(struct preface *preface, int64_t tag);

void list_descriptor(struct preface *preface, const char *section, const char *descriptor);
