/* What sampling keeps for each thread. A thread that has never run a probe has no record in the
   core, and a signal handler cannot make one, so its sampler stands alone. */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/record/history.h"
#include "runtime/sampling/interrupts.h"
#include "runtime/sampling/stack_tree.h"

/* Starting and stopping happen under the runtime's lock. */
struct sampler {
    struct sampler *_Atomic next, *_Atomic same_bucket;
    struct sampler *next_idle;
    _Atomic pid_t id;                   /* 0 while no thread uses it */
    struct prof_thread *_Atomic record; /* or NULL */
    struct interrupts interrupts;
    _Atomic uint64_t interrupt_count;
    atomic_bool has_run;   /* a sample has found it computing */
    atomic_flag is_in_use; /* its tree and events; whoever finds it set gives up, and never waits */
    uint32_t sampled_metrics; /* a mask of the counters that have had events */

    /* Of its time without a record. */
    pid_t last_id;
    uint32_t occupants;
    int64_t began, earlier; /* nanoseconds: this thread's start, and what came before */
    int64_t began_cpu_time;

    /* The scanner's notes. */
    struct sighting {
        pid_t id;
        int64_t moment, cpu_time, first_cpu_time, cpu_time_at_interrupt;
        int64_t sleeps, pushes;
        int64_t wait;     /* for a processor, in all */
        int64_t unplaced; /* time off the processor that no stack has been charged with */
        uint64_t interrupt_count;
        double offered_rate;
        bool was_offered_counters;
        struct stack_node *blocked_at;
    } seen;

    struct stack_tree tree;
    struct unwinder unwinder;
    struct stack stack;
    struct prof_history history;
};

extern struct sampler *_Atomic samplers;

/* Without the runtime's lock, it may miss one while another starts or stops. */
struct sampler *sampler_of(pid_t id);

/* These three need the runtime's lock. */
void sampler_start_alone(pid_t id);
struct sampler *sampler_start_with_record(struct prof_thread *record, struct sampler *previous);
void sampler_stop(struct sampler *sampler);

/* The index of a node of the thread's own tree; the root's for any other. */
uint32_t sampler_probe(const struct sampler *sampler, const struct prof_node *node);

void samplers_forked(void);
