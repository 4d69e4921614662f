/* prof doctor: patches a function of a library that prof itself uses. */
#include "analysis/doctor/checkup.h"
#include "analysis/calls/patched.h"
#include "analysis/doctor/trial.h"

static struct diagnosis examine_patching(void)
{
    struct trial trial =
        run_trial("env -i \"$prof/bin/prof\" run -q --all-processes --dir \"$trial\" --calls "
                  "inflate \"$prof/bin/prof\" --version >/dev/null");
    const struct patched *patched = trial.run ? patched_of(trial.run) : NULL;
    bool works = patched && patched->libraries.count && !patched->untimed.count;
    struct diagnosis diagnosis = {
        works, works     ? copy_text("functions can be patched in memory, for prof run --calls")
               : patched ? format_text("a trial failed. %s", trial.first_message)
                         : copy_text("it needs x86-64 with libcapstone-dev, or AArch64, and g++'s "
                                     "libsupc++.a; install them, and configure and build again")};
    trial_free(&trial);
    return diagnosis;
}

static const struct checkup patching_checkup = {"Patching", examine_patching};
REGISTER(checkup, patching_checkup);
