/* Starts the runtime's one thread. */
#pragma once

#include <stdbool.h>

/* Runs `body`, which never returns, with every signal blocked. It may call only what is
   async-signal-safe. False if there can be no thread. */
bool profrt_start_background_thread(void (*body)(void));
