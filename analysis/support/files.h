#pragma once

#include <stddef.h>
#include <stdio.h>
#include <sys/stat.h>

/* The whole file, with a terminator after it; NULL, with errno set, if it cannot be read. Anything
   but a regular file is refused, so that a pipe cannot hang a reader. */
char *read_whole_file(const char *path, size_t *size);

/* Maps a file for the rest of the program; NULL, with errno set, if it cannot. */
void *map_whole_file(const char *path, size_t *size);

/* The path of something in the tree that this program runs from, such as "lib/prof". */
char *installed_path(const char *relative);

/* Stdout for NULL or "-". Both exit with a message on failure. */
FILE *output_open(const char *path);
void output_close(FILE *out, const char *path);

/* Puts the bytes under the path all at once. For what can be made again: on failure the old file
   stays, and nothing is said. */
void replace_file(const char *path, const void *bytes, size_t size);

/* TMPDIR if it is a full path, else /tmp. */
const char *temporary_directory(void);

/* In seconds since 1970. */
double modified_time(const struct stat *status);
