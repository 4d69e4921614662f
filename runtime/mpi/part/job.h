/* The life of the job: the ranks join one run at MPI_Init, and gather one file at MPI_Finalize. */
#pragma once

#include "runtime/mpi/part/state.h"
#include "runtime/output/encode.h"

/* Before a real MPI_Init or MPI_Session_init, after it, and after its end. Each acts once, however
   many bindings the call passes through. */
void profrt_mpi_announce_rank(void);
void profrt_mpi_follow_start(bool is_world);
void profrt_mpi_follow_end(void);

/* In place of the second, for a PE of OpenSHMEM. It sends no message, so the PEs keep their nodes'
   files. */
void profrt_mpi_follow_start_of_pe(int pe, int pes);

/* Saves the record of a rank that is about to end the job: by MPI_Abort, or else by an error in the
   routine named. If the rank lives after all, profrt_mpi_survive takes that back. */
void profrt_mpi_abort_job(int code, const char *failed_routine);
void profrt_mpi_survive(void);

/* Takes a snapshot at an error that the program may handle, unless there has just been one. */
void profrt_mpi_save_in_case(void);

/* Part of encoding: a fact that is true of this record only, since a library's destructor may yet
   call MPI_Finalize. */
void profrt_mpi_note_early_exit(struct prof_encoding *encoding);
