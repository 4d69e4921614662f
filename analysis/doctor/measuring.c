/* The runtime is asked itself, so that these answers are those that a real run would get. */
#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "analysis/doctor/checkup.h"
#include "analysis/doctor/trial.h"
#include "analysis/readers/locate.h"

#define MEASURE_NOTHING "LD_LIBRARY_PATH=\"$prof/lib\" LD_PRELOAD=libprof.so /bin/true"

static struct diagnosis try_metrics(const char *assignment)
{
    char *script = format_text("%s " MEASURE_NOTHING, assignment);
    struct trial trial = run_trial(script);
    struct diagnosis diagnosis = {.works = trial.run && trial.run->threads.count &&
                                           !trial.run->missing_metrics.count};
    if (diagnosis.works) {
        diagnosis.detail = copy_text(run_fact(trial.run, "PROF_METRICS"));
    } else if (trial.run && trial.run->missing_metrics.count) {
        const struct missing_metric *missing = trial.run->missing_metrics.items;
        diagnosis.detail = format_text("%s: %s", missing->name, missing->cause);
    } else {
        diagnosis.detail = copy_text(trial.first_message);
    }
    trial_free(&trial);
    free(script);
    return diagnosis;
}

static struct diagnosis try_hardware_counters(void)
{
    return try_metrics("PROF_METRICS=PAPI_TOT_CYC:PAPI_TOT_INS");
}

static struct diagnosis try_software_counters(void)
{
    return try_metrics("PROF_METRICS=perf::PAGE-FAULTS");
}

static struct diagnosis try_chosen_metrics(void)
{
    return try_metrics("PROF_METRICS=\"${PROF_METRICS:-TIME}\"");
}

static struct diagnosis try_clock(void)
{
    struct trial trial = run_trial("PROF_METRICS= " MEASURE_NOTHING);
    struct diagnosis diagnosis = {
        trial.run, copy_text(trial.run ? run_fact(trial.run, "clock") : trial.first_message)};
    trial_free(&trial);
    return diagnosis;
}

static struct diagnosis try_storage(void)
{
    char *copy = copy_text(runs_directory()), *nearest = copy;
    while (access(nearest, F_OK) && errno == ENOENT && strlen(nearest) > 1)
        nearest = dirname(nearest);
    char *inside =
        format_text("%s/.", strlen(nearest) > 1 || !access(nearest, F_OK) ? nearest : ".");
    struct diagnosis diagnosis = {.works = !access(inside, W_OK | X_OK)};
    diagnosis.detail = diagnosis.works ? format_text("runs go to %s", runs_directory())
                                       : format_text("cannot write to %s: %s; set PROF_DIR",
                                                     runs_directory(), strerror(errno));
    free(inside);
    free(copy);
    return diagnosis;
}

static const struct checkup clock_checkup = {"clock", try_clock};
static const struct checkup storage_checkup = {"storage", try_storage};
static const struct checkup hardware_checkup = {"hardware counters", try_hardware_counters};
static const struct checkup software_checkup = {"software counters", try_software_counters};
static const struct checkup chosen_checkup = {"PROF_METRICS", try_chosen_metrics};
REGISTER(checkup, clock_checkup);
REGISTER(checkup, storage_checkup);
REGISTER(checkup, hardware_checkup);
REGISTER(checkup, software_checkup);
REGISTER(checkup, chosen_checkup);
