/* prof doctor: samples a busy shell for a moment, and looks at what came of it. */
#include <ftw.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/commands/doctor.h"
#include "analysis/readers/locate.h"
#include "analysis/sampling/hot_code.h"
#include "analysis/support/files.h"
#include "config.h"
#include "runtime/format/sample_sections.h"

/* Above any kernel's tick, so that reaching it shows that perf events work. */
#define TRIAL_RATE "4000"
#define BUSY_LOOP "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done"

enum {
    FASTEST_TICK = 1000
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static struct run *trial_run(char *directory)
{
    char *prof = installed_path("bin/prof"), *path = format_text("%s/trial", directory);
    const char *words[] = {
        prof,      "run",     "-q",    "--all-processes", "--sampling-rate", TRIAL_RATE,
        "--dir",   directory, "--run", "trial",           "/bin/sh",         "-c",
        BUSY_LOOP, NULL};
    pid_t child;
    if (!posix_spawn(&child, prof, NULL, NULL, (char **)words, (char *[]){NULL}))
        waitpid(child, NULL, 0);
    struct run *run = run_read(path);
    free(prof);
    free(path);
    return run;
}

static struct diagnosis judge(const struct run *run)
{
    thread_list threads = all_threads(run);
    struct hot_code code = find_hot_code(run, &threads);
    struct thread_samples samples = {0};
    struct diagnosis diagnosis = {.works = code.running > 0};
    if (diagnosis.works && thread_samples_load(&samples, run, threads.items[0]))
        diagnosis.detail = format_text("%s; time asleep is %s",
                                       (double)code.samples / code.running > 1.2 * FASTEST_TICK
                                           ? "with perf events, at any rate"
                                           : "with CPU timers, so no faster than the kernel's tick",
                                       samples.flags & SAMPLES_SEE_BLOCKING
                                           ? "sampled too"
                                           : "not sampled, as the kernel hides it");
    else
        diagnosis.detail = copy_text("a trial took no samples: it needs /proc, CPU timers, and "
                                     "x86-64 or AArch64");
    free(samples.frames.items);
    hot_code_free(&code);
    free(threads.items);
    return diagnosis;
}

static struct diagnosis examine_sampling(void)
{
    const char *temporary = getenv("TMPDIR");
    char *directory = format_text("%s/prof-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    struct diagnosis diagnosis = {0};
    struct run *run = mkdtemp(directory) ? trial_run(directory) : NULL;
    if (run) {
        diagnosis = judge(run);
        run_free(run);
    } else {
        diagnosis.detail = format_text("'prof run' left no trial run in %s", directory);
    }
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(directory);
    return diagnosis;
}

static struct diagnosis examine_symbols(void)
{
    return (struct diagnosis){
        HAVE_ELFUTILS, copy_text(HAVE_ELFUTILS ? "from elfutils; lines need programs built with -g"
                                               : "built without elfutils; install libdw-dev, and "
                                                 "configure and build again")};
}

static const struct checkup sampling_checkup = {"Sampling", examine_sampling};
static const struct checkup symbols_checkup = {"Code names", examine_symbols};
REGISTER(checkup, sampling_checkup);
REGISTER(checkup, symbols_checkup);
