/* Starts the runtime's one thread. */
#pragma once

#include <stdbool.h>

/* Runs `body`, which never returns, with every signal blocked. It may call only what is
   async-signal-safe. False if there can be no thread. */
bool profrt_start_background_thread(void (*body)(void));

/* The C library does not pass setuid on to a thread that it does not know. On such a thread, this
   gives up root if the program has. */
void profrt_follow_credentials(void);
