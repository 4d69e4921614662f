#include "analysis/readers/locate.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/runs/listing.h"
#include "instrumentor/support/errors.h"

/* The newest run in a directory, the path itself if it is a run, or NULL. */
static char *run_at(const char *path)
{
    if (reader_for(path))
        return copy_text(path);
    path_list runs = newest_runs(path, 1);
    char *newest = runs.count ? runs.items[0] : NULL;
    free(runs.items);
    return newest;
}

/* `number` counts from 1, as `prof runs` does. */
static char *run_numbered(size_t number)
{
    path_list runs = list_runs(runs_directory());
    char *path = number && number <= runs.count ? copy_text(runs.items[number - 1]) : NULL;
    text_list_free(&runs);
    return path;
}

static char *newest_labelled(const char *label)
{
    json_t *runs = list_run_facts(runs_directory());
    size_t number = *label ? json_array_size(runs) : 0;
    while (number && strcmp(listed_text(json_array_get(runs, number - 1), "label"), label) != 0)
        number--;
    char *path = number ? copy_text(listed_text(json_array_get(runs, number - 1), "path")) : NULL;
    json_decref(runs);
    return path;
}

static char *run_named(const char *name)
{
    char *path = format_text("%s/%s", runs_directory(), name);
    if (*name && reader_for(path))
        return path;
    free(path);
    return NULL;
}

/* Where TAU's pprof looks, for those who come from it. */
static char *run_in_usual_place_of_tau(void)
{
    const char *chosen = getenv("PROF_DIR"), *directory = getenv("PROFILEDIR");
    if (chosen && *chosen)
        return NULL;
    if (directory && reader_for(directory))
        return copy_text(directory);
    return reader_for(".") ? copy_text(".") : NULL;
}

char *locate_run(const char *argument)
{
    const char *path = argument ? argument : runs_directory();
    struct stat status;
    int error = stat(path, &status) || (S_ISDIR(status.st_mode) && access(path, R_OK)) ? errno : 0;
    char *found = error ? NULL : run_at(path);
    if (!found && argument) {
        /* A label comes first, so that runs labelled with their sizes mean what they say. */
        found = newest_labelled(argument) ?: run_named(argument);
        if (!found && !argument[strspn(argument, "0123456789")])
            found = run_numbered(strtoul(argument, NULL, 10));
    }
    if (!found && !argument)
        found = run_in_usual_place_of_tau();
    if (found)
        return found;
    if (error && (error != ENOENT || (argument && strchr(argument, '/'))))
        fail("cannot read %s: %s", path, strerror(error));
    if (!argument)
        fail("there is no run in %s; use 'prof run', run a program built with prof_cc.sh, or name "
             "a run",
             path);
    if (error)
        fail("cannot read %s: %s, and no run in %s has that label or number; see 'prof runs'", path,
             strerror(error), runs_directory());
    fail("%s is not a run, a directory of runs or a directory of TAU profiles", path);
}
