#include "analysis/loops/partner.h"

#include <libgen.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/loops/figures.h"
#include "analysis/loops/watched.h"
#include "analysis/readers/locate.h"
#include "analysis/readers/open.h"
#include "analysis/views/source_lines.h"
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
           is_watched_run(run) == is_watched_run(other) &&
           (count_source_of(run) == COUNTS_FROM_TRANSLATION) !=
               (count_source_of(other) == COUNTS_FROM_TRANSLATION) &&
           agree_on(run, other, "executable") && agree_on(run, other, "command") &&
           are_of_one_build(run, other);
}

static const char *arguments_of(const struct run *run)
{
    return strchrnul(run_fact(run, "command"), ' ');
}

/* Their loops are known by file and line, so a source must not have changed since either began. */
static bool have_same_loops(const struct run *a, const struct run *b)
{
    struct index files = {0}, checked = {0};
    bool shares_file = false, is_changed = false;
    FOR_EACH (region, a->regions)
        if (region->kind == KIND_LOOP)
            index_takes_new_text(&files, region->file);
    FOR_EACH (region, b->regions) {
        if (region->kind != KIND_LOOP || !index_takes_new_text(&checked, region->file) ||
            index_takes_new_text(&files, region->file))
            continue;
        shares_file = true;
        is_changed |= is_source_changed(a, region->file) || is_source_changed(b, region->file) ||
                      !is_regular_file(region->file);
    }
    index_free(&files);
    index_free(&checked);
    return shares_file && !is_changed;
}

static bool watches(const struct run *run, const struct run *other)
{
    return other->threads.count && is_watched_run(other) && have_same_loops(run, other);
}

static bool times(const struct run *watched, const struct run *other)
{
    return other->threads.count && other->ranks == watched->ranks && !is_watched_run(other) &&
           count_source_of(other) != COUNTS_FROM_TRANSLATION &&
           !strcmp(arguments_of(watched), arguments_of(other)) && have_same_loops(watched, other);
}

static struct run *find_newest(const struct run *run,
                               bool (*fits)(const struct run *run, const struct run *other))
{
    if (!*run_fact(run, "executable"))
        return NULL;
    char *directory = directory_of_run(run);
    path_list paths = list_runs(directory);
    struct run *partner = NULL;
    for (size_t back = 1; !partner && back <= paths.count && back <= MOST_RUNS_TRIED; back++) {
        partner = run_read(paths.items[paths.count - back]);
        if (partner && !fits(run, partner)) {
            run_free(partner);
            partner = NULL;
        }
    }
    text_list_free(&paths);
    free(directory);
    return partner;
}

struct run *find_partner(const struct run *run)
{
    return find_newest(run, goes_with);
}

struct run *find_watched_partner(const struct run *run)
{
    return find_newest(run, watches);
}

struct run *find_timed_partner(const struct run *watched)
{
    return find_newest(watched, times);
}
