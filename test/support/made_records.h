/* The pieces of a profile, for making up runs that would be too large to measure. */
#pragma once

#include <stdio.h>

#include "runtime/format/kinds.h"
#include "runtime/format/writer.h"
#include "test/support/shell.h"

#define SECOND 1000000000ULL

#define PUT_NUMBERS(out, ...) \
    put_numbers(out, (uint64_t[]){__VA_ARGS__}, LENGTH(((uint64_t[]){__VA_ARGS__})))

void put_numbers(struct writer *out, const uint64_t *numbers, size_t count);

/* With a line, it is in model.c. */
void put_region(struct writer *out, enum region_kind kind, const char *name, unsigned line);

/* A section that holds two texts. */
void put_pair(struct writer *out, const char *tag, const char *name, const char *value);

/* `distance` is how many nodes back its parent is. Returns the time. */
uint64_t put_node(struct writer *out, uint64_t distance, uint64_t region, uint64_t calls,
                  uint64_t time);

/* `count` times the same value. */
void put_event(struct writer *out, uint64_t region, uint64_t node, uint64_t count, double value);

/* The first makes the directory, and the last returns the file's size. They exit on failure. */
FILE *begin_job_file(const char *directory, struct writer *out);
void flush_job_file(FILE *file, struct writer *out);
double end_job_file(FILE *file, struct writer *out);
