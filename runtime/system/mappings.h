/* The kernel's list of the process's mappings. Unlike the loader's, it needs no lock, and has
   generated code too. Async-signal-safe. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct prof_mapping {
    uintptr_t start, end, offset, inode;
    bool is_code, is_writable, is_shared;
    const char *path; /* may be ""; it lasts until the next mapping is read */
};

/* Too large for a small signal stack. */
struct prof_mapping_reader {
    int descriptor;
    char *line, *end;
    char text[2 * PATH_MAX];
};

/* False if the list cannot be read, and then there is nothing to close. */
bool profrt_mappings_open(struct prof_mapping_reader *reader);

/* In the order of their addresses. False after the last. */
bool profrt_mappings_next(struct prof_mapping_reader *reader, struct prof_mapping *mapping);
void profrt_mappings_close(const struct prof_mapping_reader *reader);
