#pragma once

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* `prof run` loads this library into every process, and only some of them sample. */
extern bool is_sampling;
