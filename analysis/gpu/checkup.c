/* prof doctor: why there is GPU data, or none. The driver is tried in a process of its own. */
#include "analysis/doctor/checkup.h"
#include "analysis/doctor/trial.h"
#include "config.h"

static struct diagnosis examine_gpu(void)
{
    if (!HAVE_CUPTI)
        return (struct diagnosis){
            false,
            copy_text("prof was built without CUPTI; use ./configure --with-cupti=CUDA_DIR")};
    struct trial trial = run_trial("\"$prof/libexec/prof/gpu-check\"");
    struct diagnosis diagnosis = {trial.succeeded, copy_text(trial.first_message)};
    trial_free(&trial);
    return diagnosis;
}

static const struct checkup gpu_checkup = {"GPU activity", examine_gpu};
REGISTER(checkup, gpu_checkup);
