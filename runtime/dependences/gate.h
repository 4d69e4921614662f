/* What a program with hooks reads and calls of the runtime. */
#pragma once

#include <stdatomic.h>

/* How many threads are in a watched trip. Hooks are called only while it is not 0. */
extern atomic_int __prof_watchers __attribute__((visibility("default")));

/* For a function that only a program with hooks calls. */
#define HOOK(result, name, ...)                                      \
    __attribute__((visibility("default"))) result name(__VA_ARGS__); \
    result name(__VA_ARGS__)
