/* Makes the kernel interrupt a thread as it computes, and never inside a system call.

   The signal is the first of the two that the C library keeps for itself. A program can neither
   block it, catch it nor wait for it, so its own use of signals and of SIGPROF is undisturbed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <ucontext.h>

/* One thread's. Starts zeroed. */
struct interrupts {
    bool has_timer;
    int timer;
    void *_Atomic event; /* the mapping that keeps a perf event alive without a descriptor */
    int64_t last_user, last_total;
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

/* A perf event to put in `event`, for a rate above the ticks'. The first may take milliseconds.
   NULL if none is needed or to be had. */
void *interrupts_new_event(pid_t thread);
void interrupts_free_event(void *event);

/* Nanoseconds. */
struct cpu_time {
    int64_t user, system;
};

/* On the interrupted thread: what this interrupt stands for. */
struct cpu_time interrupts_weight(struct interrupts *interrupts, enum interrupt_source source);

/* Of any thread of the process, in nanoseconds; negative if it has ended. */
int64_t thread_cpu_time(pid_t thread);
