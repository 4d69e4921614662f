/* What a job launcher tells a process before MPI starts. These are hints that save work and serve
   programs without MPI: an MPI job whose ranks are all measured needs none of them. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "runtime/format/format.h"

/* A process of this host. Its start tells it from a later one with the same number. */
struct process_name {
    int id;
    uint64_t start; /* clock ticks since boot */
};

enum {
    MOST_ANCESTORS = 16
};

struct launched_rank {
    int rank, ranks; /* -1 and 0 where they are not known */
    /* The same on every rank of this job and, for a while, of no other; 0 if it is not known. */
    uint64_t job;
    struct process_name launcher; /* what started the job's ranks on this host */
    int depth;                    /* of the ancestors between the launcher and this process */
    bool has_one_host;            /* false if that is not known */
    bool serves_names;            /* is known to answer MPI_Publish_name and MPI_Lookup_name */
};

/* Reads nothing but the environment, unless that names a rank. */
struct launched_rank format_launched_rank(void) LINKED_AS(format_launched_rank);

enum process_field {
    FIELD_PARENT = 4,
    FIELD_TERMINAL = 7,
    FIELD_START = 22,
};

/* From /proc/ID/stat; 0 if there is no such process. Async-signal-safe. */
uint64_t format_process_field(int id, enum process_field field) LINKED_AS(format_process_field);

static inline bool process_is_alive(struct process_name process)
{
    return format_process_field(process.id, FIELD_START) == process.start;
}

/* The path of `name` in this user's directory in the host's memory, which is made if need be.
   False if there can be none. Async-signal-safe. */
bool format_node_path(char path[PATH_MAX], const char *name) LINKED_AS(format_node_path);

/* Empty files there, by which a rank tells the `prof run` that started it that it has joined
   another's run, or that it is to report a job whose ranks will not all come. They are named by
   PROF_RUN and the launcher's rank. */
#define MOVED_RANK_NOTE "moved-%s-%d"
#define REPORTING_RANK_NOTE "reports-%s-%d"
