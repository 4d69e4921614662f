/* Starts the runtime's one thread. */
#pragma once

#include <stdbool.h>

/* Not under valgrind, which takes its reads for races, nor after a fork under a sanitizer. */
bool profrt_can_have_background_thread(void);

/* Runs `body`, one at a time, with every signal blocked. The C library does not know the
   thread, so it may call only what is async-signal-safe and no cancellation point: `syscall` in
   place of `read` or `close`. False if there can be no thread. */
bool profrt_start_background_thread(void (*body)(void));

/* The C library does not pass setuid on to a thread that it does not know. On such a thread, this
   gives up root if the program has. */
void profrt_follow_credentials(void);
