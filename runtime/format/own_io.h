/* The kernel counts the runtime's reads and writes with the program's. The runtime counts them too,
   and the record holds the difference. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Weak, since the commands share some of the runtime's files and count nothing. */
__attribute__((weak)) void profrt_count_own_io(int descriptor, bool is_write, long result);

static inline long count_own_io(int descriptor, bool is_write, long result)
{
    if (profrt_count_own_io)
        profrt_count_own_io(descriptor, is_write, result);
    return result;
}

static inline long own_read(int descriptor, void *bytes, size_t size)
{
    return count_own_io(descriptor, false, syscall(SYS_read, descriptor, bytes, size));
}

static inline long own_read_at(int descriptor, void *bytes, size_t size, size_t offset)
{
    return count_own_io(descriptor, false, syscall(SYS_pread64, descriptor, bytes, size, offset));
}
