#include "analysis/readers/locate.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "analysis/support/errors.h"

const char *runs_directory(void)
{
    const char *directory = getenv("PROF_DIR");
    return directory && *directory ? directory : "prof-runs";
}

const struct reader *reader_for(const char *path)
{
    FOR_EACH_REGISTERED (reader, reader)
        if (reader->recognises(path))
            return reader;
    return NULL;
}

/* Newest first, and at most `most`. */
static path_list newest_runs(const char *directory, size_t most)
{
    path_list runs = {0};
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, alphasort);
    for (int i = count; i-- > 0; free(entries[i])) {
        if (runs.count == most || entries[i]->d_name[0] == '.')
            continue;
        char *path = format_text("%s/%s", directory, entries[i]->d_name);
        if (reader_for(path))
            APPEND(runs, path);
        else
            free(path);
    }
    if (count >= 0)
        free(entries);
    return runs;
}

path_list list_runs(const char *directory)
{
    path_list newest_first = newest_runs(directory, SIZE_MAX), runs = {0};
    while (newest_first.count)
        APPEND(runs, newest_first.items[--newest_first.count]);
    free(newest_first.items);
    return runs;
}

void path_list_free(path_list *paths)
{
    FOR_EACH (path, *paths)
        free(*path);
    free(paths->items);
}

char *locate_run(const char *argument)
{
    const char *path = argument ? argument : runs_directory();
    struct stat status;
    if (stat(path, &status) && (argument || errno != ENOENT))
        fail("cannot read %s: %s", path, strerror(errno));
    if (reader_for(path))
        return copy_text(path);
    path_list runs = newest_runs(path, 1);
    if (!runs.count && argument)
        fail("%s is not a run, a directory of runs or a directory of TAU profiles", path);
    if (!runs.count)
        fail("there is no run in %s; run a program built with prof_cc.sh, or name a run", path);
    char *newest = runs.items[0];
    free(runs.items);
    return newest;
}
