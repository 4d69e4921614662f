/* The one data model. A run holds what is small: names, metrics, processes and a list of threads.
   A thread's figures are decoded on demand, by profile_load, so memory does not grow with them. */
#pragma once

#include <stdbool.h>

#include "analysis/support/index.h"
#include "instrumentor/support/memory.h"
#include "runtime/format/cursor.h"
#include "runtime/format/format.h"

struct profile;

struct region {
    enum region_kind kind;
    const char *name;
    const char *file; /* "" if unknown */
    uint32_t line, last_line;
};

/* Times are in seconds. Metric 0 is TIME, unless a foreign profile has none. */
struct metric {
    const char *name;
    bool is_time;
};

struct missing_metric {
    const char *name, *cause;
};

struct fact {
    const char *name, *value;
};

typedef LIST_OF(struct fact) fact_list;

/* What an optional part of the runtime recorded. */
struct section {
    const char *tag;
    struct cursor content;
};

/* The regions and facts that a record may refer to: its own, and those of its job. */
struct glossary {
    LIST_OF(uint32_t) regions; /* from the record's numbers to the run's */
    fact_list facts;
    LIST_OF(struct section) sections;
    struct cursor record; /* the payload that it was read from; empty in a foreign profile */
};

void glossary_free(struct glossary *glossary);

struct process {
    int rank; /* -1 outside an MPI job */
    int id, parent_id;
    bool is_forked;
    enum process_state state;
    int state_detail;
    double start; /* since 1970 */
    double wall, user_time, system_time;
    double peak_memory;     /* resident bytes; 0 if unknown */
    double timed_call_cost; /* seconds; 0 if too few calls were made to matter */
    /* As the kernel counted them, the runtime's own few included; 0 if unknown. */
    double read_calls, write_calls, bytes_read, bytes_written, page_faults;
    double cpu_wait; /* seconds for which the first thread could have run, but had no processor */
    size_t first_thread, thread_count;
    struct index thread_numbers; /* see process_thread_number */

    uint64_t identity;
    struct glossary own;
    const struct glossary *shared; /* or NULL */
    uint32_t metrics[MAX_METRICS]; /* from the record's numbers to the run's, or NONE */
};

struct thread {
    const struct process *process;
    uint32_t number; /* 0 is the process's first */
    int id;
    uint32_t occupants;   /* more than 1 if short-lived threads were added together */
    uint32_t flags;       /* enum thread_flag */
    uint32_t metric_mask; /* the run's metrics that it measured; the others are absent, not zero */
    /* Seconds from its process's start, and on a CPU. All three are 0 if they are unknown. */
    double start, end, cpu_time;
    struct cursor timeline; /* see timeline.h; empty if it has none */
    struct cursor encoded;  /* for the reader's own use, as is the next */
    void *source;
};

struct attachment {
    const void *key, *data;
};

enum {
    MAX_RUN_METRICS = 32
};

struct run {
    char *path;
    int ranks; /* in the job, present or not; 0 outside one */
    LIST_OF(struct region) regions;
    LIST_OF(struct metric) metrics;
    LIST_OF(struct missing_metric) missing_metrics;
    LIST_OF(struct process) processes; /* by rank, then by start */
    LIST_OF(struct thread) threads;    /* by process, then by number */
    text_list damage;                  /* what could not be read, as sentences */

    /* The reader's part of profile_load. False if the thread's data is damaged. */
    bool (*load)(struct run *run, const struct thread *thread, struct profile *profile);
    struct index region_index, damaged_threads;
    size_t damage_told; /* how much of `damage` the user has been warned of */
    LIST_OF(void *) owned;
    LIST_OF(struct attachment) attachments;
};

struct run *run_new(const char *path);
void run_free(struct run *run);

/* Hands memory to the run, to be freed with it. Returns it. */
void *run_own(struct run *run, void *memory);

/* Keeps with the run what an extension or an analysis has worked out for the whole of it. The key
   is the address of something of the caller's; one that has nothing yet gives NULL. */
void run_attach(struct run *run, const void *key, const void *data);
const void *run_attachment(const struct run *run, const void *key);

/* Find or add. The strings must live as long as the run. A run with MAX_RUN_METRICS gives NONE. */
uint32_t run_add_region(struct run *run, struct region region);
uint32_t run_add_metric(struct run *run, const char *name, bool is_time);

/* NONE if the run has no region of that kind, name, file and line. */
uint32_t run_find_region(const struct run *run, struct region region);

/* Makes the records' numbers for some regions stand for others, before any thread is loaded. */
void run_replace_regions(struct run *run, const struct index *replacements);

/* Ignoring case; NONE if it was not measured. */
uint32_t run_find_metric(const struct run *run, const char *name);

/* The same, but exits with the cause if it was not. */
uint32_t run_require_metric(const struct run *run, const char *name);

/* From the run's start to the last moment recorded, in seconds. */
double run_wall_time(const struct run *run);

size_t run_host_count(const struct run *run);

/* A fact of the first process, such as "command"; "" if it has none. */
const char *run_fact(const struct run *run, const char *name);
const char *process_fact(const struct process *process, const char *name);

/* NAN unless the metric counts a whole node, on one of its threads. Else its counts to a joule, or
   0 if it does not count energy. */
double node_wide_scale(const struct run *run, uint32_t metric);

/* Each name once: the job's facts that the process does not override, then its own. The caller
   frees the items. */
fact_list process_facts(const struct process *process);

/* A file's path from the run's working directory, if it lies below that; else as it is. */
const char *relative_to_run(const struct run *run, const char *file);

/* The run's region for a number in the process's record; NONE if there is no such number. */
static inline uint32_t process_region(const struct process *process, uint64_t number)
{
    size_t shared = process->shared ? process->shared->regions.count : 0;
    return number < shared ? process->shared->regions.items[number]
           : number - shared < process->own.regions.count
               ? process->own.regions.items[number - shared]
               : NONE;
}

/* The same from a cursor, which fails if there is no such number. */
static inline uint32_t read_region(struct cursor *in, const struct process *process)
{
    uint32_t region = process_region(process, cursor_number(in));
    if (region == NONE)
        cursor_fail(in);
    return region;
}

/* Records hold times as whole nanoseconds. */
static inline double read_seconds(struct cursor *in)
{
    return (double)cursor_number(in) / 1e9;
}

/* The process's next section with this tag; start with `after` NULL. */
const struct section *process_section(const struct process *process, const char *tag,
                                      const struct section *after);

/* The content of its first section with this tag; empty if it has none. */
struct cursor process_content(const struct process *process, const char *tag);

/* Is it a rank itself, and not a child that one forked? */
static inline bool process_is_rank(const struct process *process)
{
    return process->rank >= 0 && !process->is_forked;
}

/* Is it in an MPI job's run, but of no rank, as a launcher is? */
static inline bool is_outside_job(const struct run *run, const struct process *process)
{
    return run->ranks && process->rank < 0;
}

/* The number by which users know the thread that a record calls `index`: OpenMP's, if it has one.
 */
static inline uint32_t process_thread_number(const struct process *process, uint64_t index)
{
    uint32_t number = index_find(&process->thread_numbers, index);
    return number == NONE ? (uint32_t)index : number;
}

static inline uint32_t read_thread_number(struct cursor *in, const struct process *process)
{
    return process_thread_number(process, cursor_number(in));
}

/* For an index of the run's threads. */
static inline uint64_t thread_key(const struct run *run, const struct process *process,
                                  uint64_t number)
{
    return hash_number(hash_number(1, (uint64_t)(process - run->processes.items)), number);
}

/* The number by which users choose a process, TAU's node: its rank, or 0 outside a job. */
static inline int process_node(const struct process *process)
{
    return process->rank < 0 ? 0 : process->rank;
}

/* TAU's context: the process's place among those of its node. */
size_t process_context(const struct run *run, const struct process *process);

const char *region_kind_name(enum region_kind kind);
