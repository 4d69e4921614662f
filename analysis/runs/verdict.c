#include "analysis/runs/verdict.h"

#include <signal.h>
#include <unistd.h>

#include "analysis/readers/locate.h"
#include "analysis/readers/open.h"
#include "analysis/sampling/samples.h"
#include "analysis/summary/text.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"
#include "runtime/format/launch.h"

enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
    KILLED = 128 + SIGKILL
};

/* Where the runtime goes when it cannot write to PROF_DIR. */
static struct run *read_from_fallback(const char *path)
{
    char *fallback =
        format_text("%s/prof-runs-%u/%s", temporary_directory(), geteuid(), basename(path));
    struct run *run = run_read(fallback);
    free(fallback);
    return run;
}

static void explain_absence(int status)
{
    if (status == KILLED)
        warn("nothing was recorded: the program was killed before its first snapshot; --snapshot "
             "sets how soon that is");
    else if (status != CANNOT_EXECUTE && status != NOT_FOUND)
        warn("nothing was recorded. Shells, launchers and brief system tools are passed over "
             "without --all-processes; a static or set-user-ID program must be built with the "
             "wrappers; Open MPI on several hosts needs 'mpiexec prof run -- PROGRAM'");
}

static void print_next_steps(const struct run *run)
{
    char *here = getcwd(NULL, 0);
    const char *path = run->path;
    if (here && starts_with(path, here) && path[strlen(here)] == '/')
        path += strlen(here) + 1;
    bool is_default = starts_with(path, "prof-runs/") && !strchr(path + strlen("prof-runs/"), '/');
    fputs("prof: the run is ", stderr);
    print_name(stderr, path);
    fprintf(stderr, "\nprof: next%s: prof summary, pprof%s, prof html -o report.html\n",
            is_default ? "" : ", each with that path",
            sampled_run_of(run) ? ", pprof --lines" : "");
    free(here);
}

/* A job that left no profile then leaves no directory either. */
static void remove_claim(const char *run)
{
    char *claim = format_text("%s/" JOB_CLAIM_FILE, run);
    if (!unlink(claim))
        rmdir(run);
    free(claim);
}

/* Reading a run stores its samples' names, so each job's is read. Returns the last, or NULL. */
static struct run *read_each_job(const char *first, unsigned *count)
{
    struct run *last = run_read(first) ?: read_from_fallback(first);
    *count = last != NULL;
    remove_claim(first);
    for (unsigned job = 2;; job++) {
        char *path = format_text(LATER_JOB_RUN, first, job);
        bool exists = !access(path, F_OK);
        struct run *run = exists ? run_read(path) : NULL;
        remove_claim(path);
        free(path);
        if (!exists)
            return last;
        if (run && last)
            run_free(last);
        last = run ?: last;
        *count += run != NULL;
    }
}

void conclude_run(const char *path, bool is_quiet, int status)
{
    unsigned count;
    struct run *run = read_each_job(path, &count);
    if (!run) {
        explain_absence(status);
        return;
    }
    if (!run->threads.count) {
        warn("cannot read %s: %s", run->path,
             run->damage.count ? run->damage.items[0] : "it holds no profile");
    } else if (!is_quiet) {
        if (count > 1)
            warn("each of the %u MPI jobs has a run of its own (see 'prof runs'); this is the last",
                 count);
        print_summary(stderr, run, SUMMARY_IN_BRIEF);
        print_next_steps(run);
    }
    run_free(run);
}
