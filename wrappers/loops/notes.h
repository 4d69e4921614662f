/* The loops that the instrumentors have described, joined with what the compiler said of them. */
#pragma once

#include "wrappers/loops/remarks.h"

struct noted_loop {
    const char *note, *accesses, *file;
    const char *off; /* why its compile could vectorise nothing; or NULL */
    unsigned line, last_line, depth;
    struct remark remark; /* its file is NULL if there was none */
};
typedef LIST_OF(struct noted_loop) noted_loops;

/* Adds the loops in the text of a notes file, which may be NULL, and keeps the text. */
void read_notes(noted_loops *loops, char *text, const char *off);

/* Adds the loops that await link-time optimisation in an object or an archive. */
void read_pending_notes(noted_loops *loops, const char *path);

void apply_remarks(noted_loops *loops, const remark_list *remarks);

/* As the content of a section. */
bool write_records(const char *path, const noted_loops *loops, bool is_pending);
