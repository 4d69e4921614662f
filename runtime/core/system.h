/* System calls made directly. They are async-signal-safe, are not cancellation points, and stay
   out of sight of I/O trackers and of a program that defines its own `write`. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Always close-on-exec. Returns -1 on failure. */
int profrt_open(const char *path, int flags);
void profrt_close(int descriptor);

/* False, with errno set, unless everything was written. A closed pipe or a file size limit raises
   no signal. */
bool profrt_write_all(int descriptor, const void *bytes, size_t size);

/* Reads the start of a file, adds a terminator, and returns the length; 0 if it cannot be read. */
size_t profrt_read_file(const char *path, char *text, size_t capacity);

int profrt_getpid(void);
void profrt_sleep(long nanoseconds);

/* Sleeps if the word has this value, until it is woken, perhaps for no cause. It keeps errno. */
#define FOR_EVER (-1)
void profrt_wait_while(atomic_uint *word, unsigned value, int64_t nanoseconds);
void profrt_wake(atomic_uint *word, int most_sleepers);

/* Blocks all but the signals of a faulting instruction, and returns the mask to restore. */
uint64_t profrt_block_signals(void);
void profrt_restore_signals(uint64_t mask);
