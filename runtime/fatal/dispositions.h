/* For each signal that ends a process by default, the kernel is given our handler, and what the
   program asked for is kept here. The program sees only its own choices. */
#pragma once

#include <signal.h>
#include <stdbool.h>

void profrt_on_fatal_signal(int number, siginfo_t *info, void *context);

/* Takes over the signals, adopting what has been set for them so far. */
void profrt_take_over_signals(void);

/* Once the program has a signal stack, on which its handlers may then run. */
void profrt_allow_signal_stacks(void);

/* For good. */
void profrt_give_back_signals(void);

/* What the program wants done, as one delivery uses it up: SA_RESETHAND is applied. */
struct sigaction profrt_deliver_disposition(int number);

/* Gives a signal its default action back, for real. */
void profrt_release_signal(int number);
