/* Reads the start of a file, such as one of /proc or /sys, with direct system calls. They are
   async-signal-safe, and I/O trackers do not see them. */
#pragma once

#include <fcntl.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"

/* Returns the size, and terminates the text. That is empty if the file cannot be read. */
static inline size_t read_small_file(const char *path, char *text, size_t capacity)
{
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    if (file >= 0) {
        for (long got; (got = own_read(file, text + size, capacity - 1 - size)) > 0;)
            size += (size_t)got;
        syscall(SYS_close, file);
    }
    text[size] = '\0';
    return size;
}
