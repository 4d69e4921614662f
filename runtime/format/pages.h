/* Zeroed memory straight from the kernel. MPI libraries and allocators hook mmap, and their hooks
   are not safe in a signal handler, so these make the system calls themselves. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns NULL on failure, leaving `pages`, which may be NULL, as it was. */
static inline void *pages_resize(void *pages, size_t old_size, size_t size)
{
    long address = pages ? syscall(SYS_mremap, pages, old_size, size, MREMAP_MAYMOVE)
                         : syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    return address == -1 ? NULL : (void *)address;
}

static inline void *pages_new(size_t size)
{
    return pages_resize(NULL, 0, size);
}

static inline void pages_free(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}
