/* The runtime's rare paths run with signals blocked, because a handler may hold probes too. */
#pragma once

#include <stdbool.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Above 0 while the runtime itself is at work on this thread. Trackers then ignore what they see.
 */
extern __thread unsigned profrt_busy;

/* Bracket work on the thread's own tables: signals wait, and errno and the floating-point state are
 * kept. They nest. */
void profrt_begin_work(void);
void profrt_end_work(void);
bool profrt_is_working(void);

/* For a thread of the runtime's own, which starts with its signals blocked. */
void profrt_begin_endless_work(void);

/* The same for the process's tables, excluding other threads too. They nest. Hold it briefly,
   and never across a call into another library. */
void profrt_lock(void);
void profrt_unlock(void);

/* Waits a moment for any other thread to give it up. False if it has not. */
bool profrt_lock_comes_free(void);

/* Bracket reads of figures that other threads are still adding to. Each is one word, and a stale
   one does no harm, so ThreadSanitizer is told to look away. They nest. */
void profrt_begin_racing(void);
void profrt_end_racing(void);
