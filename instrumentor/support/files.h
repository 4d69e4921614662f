/* Files and paths. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* The whole file ("-" is stdin), terminated; NULL, with errno set, if it cannot be read.
   `size` may be NULL. */
char *read_file(const char *path, size_t *size);

bool is_regular_file(const char *path);

/* With its final slash; empty if the path has none. */
char *directory_part(const char *path);

/* Does its base name match a pattern of the shell's? */
bool is_named(const char *path, const char *pattern);

void remove_tree(const char *path);

/* Like read_file, but anything other than a regular file is refused: reading a pipe could hang, or
   take what was meant for another program. */
char *read_regular_file(const char *path, size_t *size);

/* Maps a file for the rest of the program; NULL, with errno set, if it cannot. */
void *map_whole_file(const char *path, size_t *size);

/* The path of something in the tree that this program runs from, such as "lib/prof". */
char *installed_path(const char *relative);

/* Stdout for NULL or "-". Both exit with a message on failure. */
FILE *output_open(const char *path);
void output_close(FILE *out, const char *path);

/* Puts the bytes under the path all at once. For what can be made again: on failure the old file
   stays, and nothing is said. */
bool replace_file(const char *path, const void *bytes, size_t size);

/* TMPDIR if it is a full path, else /tmp. */
const char *temporary_directory(void);

/* In seconds since 1970. */
double modified_time(const struct stat *status);
