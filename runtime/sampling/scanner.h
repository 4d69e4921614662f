/* A background thread that does what interrupts cannot: it finds the threads that run no probe, and
   it samples those that are asleep in the kernel, without waking them. */
#pragma once

#include <stdbool.h>

/* Starts it, unless it has been. */
void scanner_start(void);
void scanner_forked(void);

bool scanner_sees_blocking(void);
