/* Decoding threads is most of the cost of reading a large run, so analyses share their passes. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"

struct visitor {
    void (*visit)(void *state, const struct thread *thread, const struct profile *profile);
    void *state;
};

typedef LIST_OF(struct visitor) visitor_list;

/* Decodes each thread once, in order, and shows it to every visitor. */
void visit_threads(struct run *run, const thread_list *threads, const struct visitor *visitors,
                   size_t count);
