/* What the linker sees in place of libprof-mpi, whose soname it has. One is built for each binding.

   It defines only the routines that start MPI, so --as-needed keeps it for just the programs that
   call one. All other routines are left to MPI's own libraries, which the link therefore keeps, and
   which decide what is undefined. WITNESS keeps them for a program that calls nothing else. */
extern char WITNESS[];
const char *const profrt_mpi_witness = WITNESS;

#define STARTS_MPI(name) \
    void name(void);     \
    void name(void)      \
    {                    \
    }

STARTERS
