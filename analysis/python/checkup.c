/* prof doctor: can the python3 that comes first in PATH be measured? */
#include "analysis/doctor/checkup.h"
#include "analysis/doctor/trial.h"
#include "analysis/model/run.h"
#include "instrumentor/support/strings.h"

static struct diagnosis examine_python(void)
{
    struct trial trial = run_trial(
        "python=$(python3 -c 'import sys; print(sys.executable)' 2>/dev/null) || "
        "{ echo 'there is no python3 in PATH'; exit 1; }; "
        "\"$prof/bin/prof\" run -q --calls version -- \"$python\" -B -c 'import prof, sys\n"
        "def version(): print(sys.version.split()[0], \"at\", sys.executable)\n"
        "version()'");
    bool counts =
        trial.run && run_find_region(trial.run, (struct region){KIND_ROUTINE, "version", "<string>",
                                                                2, 2}) != NONE;
    struct diagnosis diagnosis = {trial.succeeded && counts, copy_text(trial.first_message)};
    trial_free(&trial);
    return diagnosis;
}

static const struct checkup python_checkup = {"Python", examine_python};
REGISTER(checkup, python_checkup);
