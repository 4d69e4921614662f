/* A thread's Python frames, as addresses in PYTHON_MODULE. Async-signal-safe. */
#pragma once

#include "runtime/python/functions.h"
#include "runtime/sampling/unwind.h"

enum {
    CACHED_LINES = 1024,
    LONGEST_LINE_TABLE = 256 << 10, /* later instructions get the last line that is read */
    KNOWN_THREADS = 256,
};

#define NO_ANCHOR UINTPTR_MAX

struct python_frame {
    uint64_t address;
    /* A place on the C stack within the call of the interpreter that runs it, or NO_ANCHOR. */
    uintptr_t anchor;
};

/* Starts zeroed, and is used by one thread at a time. */
struct python_stack {
    size_t count;
    bool is_complete;
    struct python_frame frames[MOST_FRAMES]; /* innermost first */

    struct memory *memory;
    struct string_buffers strings;
    uintptr_t thread_states[KNOWN_THREADS]; /* by thread id; each is checked before it is used */
    struct cached_line {
        uint64_t key, line;
    } lines[CACHED_LINES];
    uint8_t line_table[LONGEST_LINE_TABLE];
};

void frames_start(void);

/* `thread` is 0 for the caller. A thread that the interpreter does not know has no frames. */
void frames_read(struct python_stack *stack, struct memory *memory, pid_t thread);

/* A hash of the addresses of the caller's code and instructions. */
uint64_t frames_key(struct memory *memory, uint64_t seed);

/* The caller's innermost function that is not hidden, or NULL. It must hold the interpreter's lock.
 */
struct function *frames_running_function(void);
