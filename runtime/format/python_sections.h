/* How a process's record names Python code; see doc/format/python.md. */
#pragma once

#include <stdint.h>

#define SECTION_PYTHON_FUNCTIONS "python-functions"

/* The module of Python frames. An address in it is a function's key with a line in its low bits. */
#define PYTHON_MODULE "[python]"
#define PYTHON_LINE_MASK ((uint64_t)0xFFFFF)

/* The addresses that are in no function. */
enum {
    PYTHON_INTERPRETER, /* its own work while no function runs, as when it starts */
    PYTHON_COLLECTOR    /* of garbage in cycles */
};
