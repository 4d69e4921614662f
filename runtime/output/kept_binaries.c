#include "runtime/output/kept_binaries.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/hash.h"
#include "runtime/format/sample_sections.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/counted_modules.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    LARGEST_COPY = 256 * 1024 * 1024
};

/* A copy that is cut short is removed, and one that a kill leaves behind has no section headers. */
static void copy_file(const char *from, const char *to)
{
    int in = profrt_open(from, O_RDONLY);
    if (in < 0)
        return;
    long size = syscall(SYS_lseek, in, 0L, SEEK_END);
    long bytes =
        size > LARGEST_COPY ? -1 : syscall(SYS_mmap, NULL, size, PROT_READ, MAP_PRIVATE, in, 0L);
    profrt_close(in);
    if (bytes == -1)
        return;
    int out = profrt_open(to, O_WRONLY | O_CREAT | O_EXCL);
    if (out >= 0) {
        if (!profrt_write_all(out, (const void *)bytes, (size_t)size))
            profrt_remove_file(to);
        profrt_close(out);
    }
    syscall(SYS_munmap, bytes, size);
}

/* A linker removes its output before it writes, so a second name for the file is enough. */
void profrt_keep_binaries(void)
{
    static char path[PATH_MAX];
    for (const struct counted_module *entry = profrt_counted_modules; entry; entry = entry->next) {
        const char *original = entry->module->path;
        profrt_format(path, sizeof path, KEPT_BINARY_FORMAT, profrt_run_directory(),
                      text_key(original));
        if (syscall(SYS_linkat, AT_FDCWD, original, AT_FDCWD, path, 0) && errno != EEXIST &&
            errno != ENOENT)
            copy_file(original, path);
    }
}
