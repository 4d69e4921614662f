#include "runtime/sampling/memory.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel reads the signal set before it looks at the operation, which here is no valid one. */
static bool is_readable(uintptr_t page)
{
    return page && syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) && errno == EINVAL;
}

const void *memory_view(struct memory *memory, uintptr_t address, void *buffer, size_t size)
{
    if (!size || address + size < address)
        return NULL;
    if (memory->copier) {
        struct iovec to = {buffer, size}, from = {(void *)address, size};
        long copied = syscall(SYS_process_vm_readv, memory->copier, &to, 1UL, &from, 1UL, 0UL);
        return copied == (long)size ? buffer : NULL;
    }
    for (uintptr_t page = address & -(uintptr_t)SMALLEST_PAGE; page < address + size;
         page += SMALLEST_PAGE) {
        uintptr_t *known = readable_end(memory, page);
        if (*known != page + SMALLEST_PAGE - 1 && !is_readable(page))
            return NULL;
        *known = page + SMALLEST_PAGE - 1;
    }
    return (const void *)address;
}
