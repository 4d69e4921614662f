#include "analysis/loops/partner.h"

#include <libgen.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/loops/figures.h"
#include "analysis/readers/locate.h"

enum {
    MOST_RUNS_TRIED = 100
};

char *directory_of_run(const struct run *run)
{
    char *path = realpath(run->path, NULL);
    char *directory = copy_text(path ? dirname(path) : ".");
    free(path);
    return directory;
}

/* If the program was built again after both runs, the compiler's flags are all there is to go by.
 */
static bool was_rebuilt_between(const struct run *a, const struct run *b)
{
    struct stat status;
    if (stat(run_fact(a, "executable"), &status))
        return false;
    double built = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
    return (a->processes.items->start < built) != (b->processes.items->start < built);
}

static bool goes_with(const struct run *run, const struct run *other)
{
    static const char *const facts[] = {"executable", "command", "compiler"};
    if (!other->threads.count || other->ranks != run->ranks ||
        (count_source_of(run) == COUNTS_FROM_TRANSLATION) ==
            (count_source_of(other) == COUNTS_FROM_TRANSLATION))
        return false;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (strcmp(run_fact(run, facts[i]), run_fact(other, facts[i])) != 0)
            return false;
    return !was_rebuilt_between(run, other);
}

struct run *find_partner(const struct run *run)
{
    if (!*run_fact(run, "executable"))
        return NULL;
    char *directory = directory_of_run(run);
    path_list paths = list_runs(directory);
    struct run *partner = NULL;
    for (size_t back = 1; !partner && back <= paths.count && back <= MOST_RUNS_TRIED; back++) {
        partner = run_read(paths.items[paths.count - back]);
        if (partner && !goes_with(run, partner)) {
            run_free(partner);
            partner = NULL;
        }
    }
    path_list_free(&paths);
    free(directory);
    return partner;
}
