/* prof doctor: which OpenSHMEM can be measured. */
#include "analysis/doctor/checkup.h"
#include "config.h"
#include "instrumentor/support/memory.h"

static struct diagnosis examine_shmem(void)
{
    return (struct diagnosis){
        HAVE_SHMEM,
        copy_text(HAVE_SHMEM ? "measures the functions that " CONFIGURED_OSHCC " declares"
                             : "prof was built without it; use ./configure OSHCC=PATH")};
}

static const struct checkup shmem_checkup = {"OpenSHMEM", examine_shmem};
REGISTER(checkup, shmem_checkup);
