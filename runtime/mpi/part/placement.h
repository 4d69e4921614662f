/* Which run a job belongs to, where the process's own choice of one is not enough. */
#pragma once

#include <stdint.h>

/* For a job of several programs, a number that is the same on all of its ranks and differs from
   other jobs'. It is 0 on all of them if there is one program, or if the launcher does not say. */
uint64_t profrt_mpi_key_of_several_programs(void);

/* Under `prof run`, moves on to the first of the command's runs that no other job has taken. */
void profrt_mpi_claim_run(uint64_t key);

/* Puts all ranks that have this key in one run, through the file system alone. */
void profrt_mpi_meet_in_run(uint64_t key);
