/* What the build recorded of each timed loop and the loops within it, read from the binaries. */
#pragma once

#include "analysis/model/run.h"
#include "runtime/format/loop_notes.h"

struct access {
    const char *text;
    enum access_pattern pattern;
};

struct source_loop {
    const char *file;
    uint32_t line, last_line, depth; /* a timed loop has depth 0, and those within it follow */
    enum compiler_verdict verdict;
    unsigned bits, lanes;            /* gcc reports the first, and LLVM the second; else 0 */
    const char *reason;              /* "" if there is none */
    double sampled_share;            /* of the timed loop's samples; NAN if it has too few */
    LIST_OF(struct access) accesses; /* its own, each once; not those of the loops within it */
};

struct loop_notes {
    LIST_OF(struct source_loop) loops;
    struct index nest_by_place;
    const char *problem; /* why the program could not be read, or NULL */
};

/* The texts belong to the run. */
struct loop_notes loop_notes_of(struct run *run);

/* Adds the notes in a section, whose text it cuts up and keeps. */
void loop_notes_add(struct loop_notes *notes, char *text);

/* A timed loop's nest, outermost first, and its length; NULL if the build recorded none. */
const struct source_loop *loop_notes_find(const struct loop_notes *notes, const struct region *loop,
                                          size_t *count);
void loop_notes_free(struct loop_notes *notes);

const char *access_pattern_name(enum access_pattern pattern);
