/* System calls made directly. They are async-signal-safe, are not cancellation points, and stay
   out of sight of I/O trackers and of a program that defines its own `write`. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Always close-on-exec. Returns -1 on failure. */
int profrt_open(const char *path, int flags);
void profrt_close(int descriptor);

/* Opens a file that processes of one node share, and waits at most five seconds for its lock. */
int profrt_open_locked(const char *path, int flags);
void profrt_unlock_and_close(int descriptor);

/* For a descriptor that is kept. Moves it, if there is room, above the numbers that a program gets,
   and returns where it is. */
int profrt_move_aside(int descriptor);

/* False, with errno set, unless everything was written. A closed pipe or a file size limit raises
   no signal. */
bool profrt_write_all(int descriptor, const void *bytes, size_t size);
bool profrt_write_at(int descriptor, uint64_t offset, const void *bytes, size_t size);

bool profrt_rename(const char *from, const char *to);
void profrt_remove_file(const char *path);
void profrt_remove_directory(const char *path); /* if it is empty */

int profrt_getpid(void);
int profrt_gettid(void);
void profrt_sleep(long nanoseconds);

/* Sleeps if the word has this value, until it is woken, perhaps for no cause. It keeps errno. */
#define FOR_EVER (-1)
void profrt_wait_while(atomic_uint *word, unsigned value, int64_t nanoseconds);
void profrt_wake(atomic_uint *word, int most_sleepers);

/* The first of the two that the C library keeps for itself; see sampling/interrupts.h. */
#define SAMPLE_SIGNAL 32

#define SIGNAL_BIT(signal) ((uint64_t)1 << ((signal)-1))

/* Blocks all but the signals of a faulting instruction, and returns the mask to restore. */
uint64_t profrt_block_signals(void);
void profrt_restore_signals(uint64_t mask);

/* The kernel's sigaltstack. */
int profrt_signal_stack(const stack_t *stack, stack_t *old);
