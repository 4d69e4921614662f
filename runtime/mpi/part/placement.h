/* Which run a job belongs to, where the process's own choice of one is not enough. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Under `prof run`, moves on to the first of the command's runs that no other job has taken. */
void profrt_mpi_claim_run(uint64_t key);

bool profrt_mpi_can_make_run(void);

void profrt_mpi_move_to_directory(const char *directory);

/* Move within this rank's own PROF_DIR, unless the user has named the run. */
void profrt_mpi_move_to_run(const char *name);
void profrt_mpi_move_to_new_run(void);

/* Has this rank's own `prof run` print the verdict, since those of the others cannot all meet. */
void profrt_mpi_ask_for_report(void);
