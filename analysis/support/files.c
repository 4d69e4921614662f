#include "analysis/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/support/errors.h"
#include "analysis/support/memory.h"

char *read_whole_file(const char *path, size_t *size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    char *bytes = NULL;
    int error = fstat(file, &status)      ? errno
                : S_ISREG(status.st_mode) ? 0
                : S_ISDIR(status.st_mode) ? EISDIR
                                          : EINVAL;
    if (!error && !(bytes = malloc((size_t)status.st_size + 1)))
        error = ENOMEM;
    *size = 0;
    for (ssize_t got = 1; !error && got; *size += (size_t)got)
        if ((got = read(file, bytes + *size, (size_t)status.st_size - *size)) < 0)
            error = errno;
    close(file);
    if (error || !bytes) {
        free(bytes);
        errno = error;
        return NULL;
    }
    bytes[*size] = '\0';
    return bytes;
}

void *map_whole_file(const char *path, size_t *size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return NULL;
    *size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

char *installed_path(const char *relative)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        fail("cannot find where prof is installed: %s", strerror(errno));
    char *path = format_text("%s/%s", dirname(dirname(program)), relative);
    free(program);
    return path;
}

FILE *output_open(const char *path)
{
    FILE *out = path && strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;
    if (!out)
        fail("cannot write %s: %s", path, strerror(errno));
    return out;
}

void output_close(FILE *out, const char *path)
{
    const char *name = out == stdout ? "the output" : path;
    if (ferror(out) || (out == stdout ? fflush(out) : fclose(out)))
        fail("cannot write %s: %s", name, strerror(errno));
}

void replace_file(const char *path, const void *bytes, size_t size)
{
    char *temporary = format_text("%s.%d", path, getpid());
    FILE *out = fopen(temporary, "we");
    bool is_written = out && fwrite(bytes, 1, size, out) == size;
    if (out && (fclose(out) || !is_written || rename(temporary, path)))
        unlink(temporary);
    free(temporary);
}

const char *temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory == '/' ? directory : "/tmp";
}

double modified_time(const struct stat *status)
{
    return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}
