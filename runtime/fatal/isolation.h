#pragma once

#include <stdbool.h>
#include <sys/syscall.h>

static inline bool profrt_may_isolate(long number)
{
    return number == SYS_unshare || number == SYS_setns || number == SYS_seccomp ||
           number == SYS_capset || number == SYS_prctl;
}

/* Makes a system call of the program's, with its six arguments, and sets errno. */
long profrt_system_call(long number, const long *words);
