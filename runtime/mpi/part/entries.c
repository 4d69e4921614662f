#include "runtime/mpi/part/entries.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/system/system.h"

void profrt_mpi_visit_entries(int directory, bool (*visit)(const char *name, void *data),
                              void *data)
{
    _Alignas(struct dirent64) char buffer[4096];
    int reader = (int)syscall(SYS_openat, directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool goes_on = true;
    for (long size;
         goes_on && (size = syscall(SYS_getdents64, reader, buffer, sizeof buffer)) > 0;) {
        for (long at = 0; goes_on && at < size;) {
            const struct dirent64 *entry = (const void *)(buffer + at);
            goes_on = entry->d_name[0] == '.' || visit(entry->d_name, data);
            at += entry->d_reclen;
        }
    }
    if (reader >= 0)
        profrt_close(reader);
}

bool profrt_mpi_add_entry(int directory, const char *name, const char *content)
{
    return !syscall(SYS_symlinkat, content, directory, name);
}
