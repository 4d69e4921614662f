/* Makes the kernel interrupt a thread as it computes, and never inside a system call.

   The signal is the first of the two that the C library keeps for itself. A program can neither
   block it, catch it nor wait for it, so its own use of signals and of SIGPROF is undisturbed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <ucontext.h>

#include "runtime/format/format.h"

/* A thread's perf events. Their mappings keep them alive without descriptors. */
struct perf_events {
    void *clock;                 /* for a rate above the timer's */
    double rate;                 /* of the two together */
    void *counters[MAX_METRICS]; /* by metric; each overflows now and then */
};

/* One thread's. Starts zeroed. */
struct interrupts {
    bool has_timer;
    int timer;
    int64_t last_user, last_total;
    int64_t last_time_off, last_sleeps; /* at the last sample of time; 0 before the first */
    struct perf_events events;
};

enum interrupt_source {
    FROM_TIMER,
    FROM_EVENT
};

typedef void interrupt_handler(enum interrupt_source source, const ucontext_t *context);

/* `handler` runs with signals blocked and errno saved. */
bool interrupts_install(double rate, interrupt_handler *handler);

/* The C library takes the signal at the first pthread_cancel; this shares it again. */
void interrupts_keep_installed(void);

/* A CPU timer, which is cheap to make but fires only at the kernel's ticks. False, with errno set,
   if there can be none. */
bool interrupts_start(struct interrupts *interrupts, pid_t thread);
void interrupts_stop(struct interrupts *interrupts);

/* Runs the handler on the interrupted stack from now on, since a signal stack may be too small. */
void interrupts_avoid_signal_stacks(void);

/* Opens what is needed and to be had. The process's first event may take milliseconds. */
struct perf_events perf_events_open(pid_t thread, double rate, bool with_counters);
void perf_events_close(const struct perf_events *events);

/* What an interrupt stands for: nanoseconds in user code and in the kernel, or counted events.
   A time includes the wait for a processor that came just before. */
struct sample_weight {
    int64_t user, system;
    int64_t wait; /* that part of their sum */
    int64_t counts[MAX_METRICS];
    bool has_counts;
};

/* On the interrupted thread. */
struct sample_weight interrupts_weight(struct interrupts *interrupts, enum interrupt_source source);
