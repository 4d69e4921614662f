/* Names for the functions that Cython compiles to C, as in scipy, pandas and mpi4py. */
#pragma once

/* From "__pyx_pw_6mpi4py_3MPI_4Comm_73Sendrecv" to "mpi4py.MPI.Comm.Sendrecv", which the caller
   frees. NULL for a symbol that is not one of those. */
char *cython_name(const char *symbol);
