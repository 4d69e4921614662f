/* Runs commands as a user would, for tests and benchmarks. What these return is never freed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

struct outcome {
    int status; /* 128 and the signal, if one ended it */
    char *command, *output, *errors;
    double wall, cpu;   /* seconds, with those of its children */
    double peak_memory; /* bytes, of the largest process */
};

/* Through /bin/sh, with no input. */
struct outcome shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool have_command(const char *name);
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
void save_file(const char *path, const char *text);

/* A seeded stream of numbers below `limit`, the same on every machine. */
uint64_t next_random(uint64_t *state, uint64_t limit);

/* Sets the environment, and makes the temporary directory that holds all the others. */
void prepare_sandbox(void);
void enter_new_directory(void);
void remove_sandbox(void);
