/* Reads a file of /proc or /sys with direct system calls, which I/O trackers do not see. */
#pragma once

#include <fcntl.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns the size, and terminates the text. That is empty if the file cannot be read. */
static inline size_t read_small_file(const char *path, char *text, size_t capacity)
{
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), got = 0;
    if (file >= 0) {
        got = syscall(SYS_read, file, text, capacity - 1);
        syscall(SYS_close, file);
    }
    size_t size = got > 0 ? (size_t)got : 0;
    text[size] = '\0';
    return size;
}
