/* Makes the profile of an MPI job too large to run, laid out as MPI_Finalize leaves it.

   `main` calls MPI_Init, MPI_Finalize and `routines` routines, named routine_0 and so on, in a tree
   with eight children to a node. Routine i has 1 + i % 100 calls and about 1 / (1 + i) seconds of
   its own, which on the last rank is half as much again for routine_0. routine_0 also sends 100
   messages of 8,000 bytes to each neighbour on a ring, and makes 100 calls of MPI_Allreduce, where
   the other ranks wait half a second for the last. */
#pragma once

/* Makes the directory, and one file in it. Returns the file's size in bytes. */
double generate_large_profile(const char *directory, int ranks, int routines);
