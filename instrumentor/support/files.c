#include "instrumentor/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

char *read_file(const char *path, size_t *size)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
    if (!file)
        return NULL;
    char *text = NULL;
    size_t length = 0, got;
    do {
        size_t more = length + 65536;
        text = must(realloc(text, length + more + 1));
        length += got = fread(text + length, 1, more, file);
    } while (got && !feof(file));
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error) {
        free(text);
        errno = error;
        return NULL;
    }
    text = must(realloc(text, length + 1));
    text[length] = '\0';
    if (size)
        *size = length;
    return text;
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode);
}

char *directory_part(const char *path)
{
    return must(strndup(path, (size_t)(basename(path) - path)));
}

bool is_named(const char *path, const char *pattern)
{
    return !fnmatch(pattern, basename(path), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

char *read_regular_file(const char *path, size_t *size)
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
    size_t length = 0;
    for (ssize_t got = 1; !error && got; length += (size_t)got)
        if ((got = read(file, bytes + length, (size_t)status.st_size - length)) < 0)
            error = errno;
    close(file);
    if (error || !bytes) {
        free(bytes);
        errno = error;
        return NULL;
    }
    bytes[length] = '\0';
    if (size)
        *size = length;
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
    *strrchr(program, '/') = '\0';
    for (int levels = ends_with(program, "/libexec/prof") ? 2 : 1; levels; levels--)
        *(strrchr(program, '/') ?: program) = '\0';
    char *path = format_text("%s/%s", program, relative);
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

bool replace_file(const char *path, const void *bytes, size_t size)
{
    char *temporary = format_text("%s.%d", path, getpid());
    FILE *out = fopen(temporary, "we");
    bool is_written = out && fwrite(bytes, 1, size, out) == size;
    is_written = out && !fclose(out) && is_written && !rename(temporary, path);
    if (out && !is_written)
        unlink(temporary);
    free(temporary);
    return is_written;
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
