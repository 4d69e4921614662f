#include "analysis/exporters/directory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"

void make_directory(const char *path)
{
    if (!strcmp(path, "-"))
        fail_usage("this writes a directory, which cannot go to stdout");
    char *above = copy_text(path);
    for (char *slash = above; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(above, 0777) && errno != EEXIST)
            fail("cannot write %s: %s", above, strerror(errno));
    }
    free(above);
    struct stat status;
    int error = mkdir(path, 0777) ? errno : 0;
    if (error == EEXIST)
        error = stat(path, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (error)
        fail("cannot write %s: %s", path, strerror(error));
}
