/* The sections that sampling adds to a process's record; see doc/format/sampling.md. */
#pragma once

#define SECTION_SAMPLES "samples"
#define SECTION_CALL_STACKS "call-stacks"
#define SECTION_EVENT_STACKS "event-stacks"
#define SECTION_SAMPLED_MODULES "sampled-modules"

/* What a node of a thread's tree of stacks stands for. */
enum stack_node_type {
    STACK_PROBE,        /* a root; its address is the index of a node of the probes' tree */
    STACK_GAP,          /* callers that were not recorded */
    STACK_FIRST_MODULE, /* and above: an address in the module of that number, less this */
};

enum sampled_thread_flag {
    SAMPLES_WITHOUT_PROBES = 1, /* the thread's own time is only that for which it was watched */
    SAMPLES_SEE_BLOCKING = 2,   /* time asleep in the kernel was sampled too */
    SAMPLES_ONLY_FOR_ESTIMATES = 4, /* code that has no probe gets no rows */
    SAMPLES_OF_COUNTERS = 8,        /* a mask of metrics follows, and each stack has their counts */
};

/* A binary that a run keeps: the run's path, and the text_key of the binary's. */
#define KEPT_BINARY_FORMAT "%s/binary-%016lx"

/* Stands for code in anonymous memory, until a runtime's map file names it. */
#define PERF_MAP_PREFIX "/tmp/perf-"
#define PERF_MAP_SUFFIX ".map"
#define JIT_DUMP_PREFIX "/jit-"
#define JIT_DUMP_SUFFIX ".dump"

/* A bit beside the stack of a sample from some stretch of time: the thread was there, but waited
   for a processor. */
#define WITHOUT_PROCESSOR 0x40000000U
