#include "wrappers/process/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

static char *directory;
static const char *adopted;

void scratch_adopt(const char *path)
{
    adopted = path;
}

bool scratch_is_used(void)
{
    return directory;
}

void scratch_remove(void)
{
    if (adopted)
        remove(adopted);
    if (directory)
        remove_tree(directory);
}

static void make_directory(void)
{
    atexit(scratch_remove);
    /* The places that gcc tries, so that a build that works plainly works here. */
    const char *places[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "."};
    for (size_t i = 0; !directory && i < COUNT_OF(places); i++)
        if (places[i] && *places[i])
            directory = mkdtemp(format_text("%s/prof-XXXXXX", places[i]));
    if (!directory)
        fail("cannot make a temporary directory: %s", strerror(errno));
}

const char *scratch_path(const char *name)
{
    static unsigned count;
    if (!directory)
        make_directory();
    char *subdirectory = format_text("%s/%u", directory, count++);
    mkdir(subdirectory, 0700);
    char *path = format_text("%s/%s", subdirectory, name);
    free(subdirectory);
    return path;
}

int scratch_create(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        fail("cannot write %s: %s", path, strerror(errno));
    return file;
}
