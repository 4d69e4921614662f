#include "instrumentor/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "instrumentor/support.h"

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

char *read_regular_file(const char *path, size_t *size)
{
    return is_regular_file(path) ? read_file(path, size) : NULL;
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

void finish_output(void)
{
    if (fflush(stdout) || ferror(stdout))
        fail("cannot write the rewritten text: %s", strerror(errno));
}
