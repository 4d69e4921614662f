/* The job's one file. */
#pragma once

/* Collective. If rank 0 cannot write, every rank goes on saving as it did before. */
void profrt_mpi_gather(void);
