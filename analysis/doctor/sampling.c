/* prof doctor: samples a busy shell for a moment, and looks at what came of it. */
#include "analysis/doctor/checkup.h"
#include "analysis/doctor/trial.h"
#include "analysis/sampling/hot_code.h"
#include "config.h"
#include "runtime/format/sample_sections.h"

/* Above any kernel's tick, so that reaching it shows that perf events work. */
#define TRIAL_RATE "4000"
#define BUSY_LOOP "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done"

enum {
    FASTEST_TICK = 1000
};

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
    struct trial trial =
        run_trial("env -i \"$prof/bin/prof\" run -q --all-processes --dir \"$trial\" "
                  "--sampling-rate " TRIAL_RATE " /bin/sh -c '" BUSY_LOOP "'");
    struct diagnosis diagnosis =
        trial.run ? judge(trial.run)
                  : (struct diagnosis){false, format_text("'prof run' left no trial run. %s",
                                                          trial.first_message)};
    trial_free(&trial);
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
