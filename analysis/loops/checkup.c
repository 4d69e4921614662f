/* prof doctor: can the C compiler and this processor take the hooks of --prof-dependences? */
#include "analysis/doctor/checkup.h"

#include "analysis/doctor/trial.h"
#include "analysis/loops/watched.h"

static struct diagnosis try_watching(void)
{
    struct trial trial = run_trial(
        "echo 'int a[9]; int main(void) { int i; for (i = 1; i < 9; i++) a[i] = a[i - 1]; "
        "return a[8]; }' >main.c && PROF_OPTIONS=--prof-dependences "
        "\"$prof/bin/prof_cc.sh\" main.c && PROF_METRICS= PROF_WATCH=1 ./a.out");
    struct watched_run watched = watched_run_of(trial.run);
    bool works = watched.loops.count && watched.loops.items->uses.count;
    struct diagnosis diagnosis = {
        works, copy_text(works                  ? "--prof-dependences found the one in a trial loop"
                         : *trial.first_message ? trial.first_message
                                                : "the one in a trial loop was not found")};
    watched_run_free(&watched);
    trial_free(&trial);
    return diagnosis;
}

static const struct checkup dependences_checkup = {"Dependences", try_watching};
REGISTER(checkup, dependences_checkup);
