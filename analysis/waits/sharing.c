#include "analysis/waits/sharing.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#include "analysis/readers/open.h"
#include "analysis/trace/open.h"
#include "analysis/waits/digest.h"
#include "instrumentor/support/files.h"
#include "runtime/format/launched_rank.h"

enum {
    PAUSE_MICROSECONDS = 5000,
    PAUSES_FOR_DIRECTORY = 600,
    PAUSES_FOR_CLAIMS = 100, /* in all; a helper that comes later waits for the directory in vain */
    PAUSES_FOR_PROGRESS = 12000, /* after which a helper whose file has not grown is given up */
};

struct crew crew_of_launcher(void)
{
    struct launched_rank place = format_launched_rank();
    if (place.rank < 0)
        return (struct crew){0};
    return (struct crew){place.rank, place.job ? place.ranks : 0, place.job};
}

static char *meeting_place(const struct trace *trace, struct crew crew)
{
    char *file = copy_text(trace->processes.items->path);
    char *path = format_text("%s/.waits-%016" PRIx64, dirname(file), crew.job);
    free(file);
    return path;
}

/* NULL if it has been claimed. */
static FILE *claim(const char *directory, int share)
{
    char *path = format_text("%s/%d", directory, share);
    FILE *file = fopen(path, "w+xe");
    free(path);
    return file;
}

static void help(struct trace *trace, struct crew crew)
{
    char *directory = meeting_place(trace, crew);
    for (int pauses = 0; pauses < PAUSES_FOR_DIRECTORY && access(directory, F_OK); pauses++)
        usleep(PAUSE_MICROSECONDS);
    struct spill spill = {.file = claim(directory, crew.member)};
    if (spill.file) {
        digest_share(trace, (size_t)crew.member, (size_t)crew.size, &spill);
        spill_flush(&spill);
        spill_free(&spill);
        char *path = format_text("%s/%d", directory, crew.member),
             *done = format_text("%s.done", path);
        rename(path, done);
        free(path);
        free(done);
    }
    free(directory);
}

/* The first member meets whatever goes wrong here too, and says it once. */
int help_with_trace(const char *run_argument, struct crew crew)
{
    if (crew.size < 2 || !freopen("/dev/null", "w", stderr))
        return 0;
    struct run *run = run_open(run_argument);
    struct trace *trace = trace_open_unpaired(run);
    if (trace && trace->streams.count)
        help(trace, crew);
    trace_free(trace);
    run_close(run);
    return 0;
}

/* False if the share is left to this process. */
static bool await_share(const char *directory, int share, int *patience, struct spill *spill)
{
    char *path = format_text("%s/%d", directory, share), *done = format_text("%s.done", path);
    for (; *patience && access(path, F_OK) && access(done, F_OK); --*patience)
        usleep(PAUSE_MICROSECONDS);
    FILE *unclaimed = claim(directory, share);
    struct stat status;
    off_t size = 0;
    for (int pauses = 0;
         !(spill->file = fopen(done, "re")) && !unclaimed && pauses < PAUSES_FOR_PROGRESS;
         pauses++) {
        usleep(PAUSE_MICROSECONDS);
        if (!stat(path, &status) && status.st_size > size) {
            size = status.st_size;
            pauses = 0;
        }
    }
    if (spill->file && !fstat(fileno(spill->file), &status))
        spill->in_file = (uint64_t)status.st_size;
    if (unclaimed)
        fclose(unclaimed);
    free(path);
    free(done);
    return spill->file;
}

struct lanes lanes_of_trace(struct trace *trace, struct crew crew)
{
    struct lanes lanes = {trace->run, .is_traced = true, .is_whole = !trace->is_partial};
    char *directory = crew.size > 1 && trace->streams.count ? meeting_place(trace, crew) : NULL;
    int shares = directory && !mkdir(directory, 0700) ? crew.size : 1;
    for (int share = 0, patience = PAUSES_FOR_CLAIMS; share < shares; share++) {
        struct spill *spill = lanes_new_spill(&lanes);
        if (!share || !await_share(directory, share, &patience, spill))
            digest_share(trace, (size_t)share, (size_t)shares, spill);
        add_digested(&lanes, trace, spill);
    }
    if (shares > 1)
        remove_tree(directory);
    free(directory);
    return lanes;
}
