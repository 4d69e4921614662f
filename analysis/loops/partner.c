#include "analysis/loops/partner.h"

#include <libgen.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/loops/figures.h"
#include "analysis/readers/locate.h"
#include "analysis/readers/open.h"
#include "instrumentor/support/files.h"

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

static bool agree_on(const struct run *a, const struct run *b, const char *fact)
{
    return !strcmp(run_fact(a, fact), run_fact(b, fact));
}

/* If the program was built again after both runs, the compiler's flags are all there is to go by.
 */
static bool are_of_one_build(const struct run *a, const struct run *b)
{
    struct stat status;
    double built = stat(run_fact(a, "executable"), &status) ? INFINITY : modified_time(&status);
    int older = (a->processes.items->start < built) + (b->processes.items->start < built);
    return older == 0 || (older == 2 && agree_on(a, b, "compiler"));
}

static bool goes_with(const struct run *run, const struct run *other)
{
    return other->threads.count && other->ranks == run->ranks &&
           (count_source_of(run) == COUNTS_FROM_TRANSLATION) !=
               (count_source_of(other) == COUNTS_FROM_TRANSLATION) &&
           agree_on(run, other, "executable") && agree_on(run, other, "command") &&
           are_of_one_build(run, other);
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
    text_list_free(&paths);
    free(directory);
    return partner;
}
