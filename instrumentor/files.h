/* Files and paths, for the build tools. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The whole file ("-" is stdin), terminated; NULL, with errno set, if it cannot be read.
   `size` may be NULL. */
char *read_file(const char *path, size_t *size);

bool is_regular_file(const char *path);

/* For a path that may name anything: reading a pipe would block, or take what is the compiler's. */
char *read_regular_file(const char *path, size_t *size);

/* With its final slash; empty if the path has none. */
char *directory_part(const char *path);

/* Does its base name match a pattern of the shell's? */
bool is_named(const char *path, const char *pattern);

void remove_tree(const char *path);

/* Exits if what went to stdout has not all been written. */
void finish_output(void);
