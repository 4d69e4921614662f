/* What a job launcher tells a process before MPI starts. */
#pragma once

#include <stdbool.h>

#include "runtime/format/format.h"

struct launched_rank {
    /* The same on every rank of this job and of no other; 0 if the launcher gives no such thing. */
    uint64_t job;
    int rank;
    bool has_one_host; /* false if that is not known */
    bool serves_names; /* is known to answer MPI_Publish_name and MPI_Lookup_name */
};

struct launched_rank format_launched_rank(void) LINKED_AS(format_launched_rank);

/* From the environment alone, so it is quick. False, with both left as they were, if no launcher
   gives both. */
bool format_place_in_job(int *rank, int *ranks) LINKED_AS(format_place_in_job);
