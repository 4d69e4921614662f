/* prof doctor: why there is GPU data, or none. CUDA's driver is tried in a process of its own. */
#include <dlfcn.h>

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

/* No vendor's library is loaded, since that may take seconds. */
static struct diagnosis examine_opencl(void)
{
    if (!HAVE_OPENCL)
        return (struct diagnosis){false, copy_text("prof was built without OpenCL's headers; use "
                                                   "./configure --with-opencl=DIR")};
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    return (struct diagnosis){loader,
                              copy_text(loader ? "libOpenCL.so.1 can be measured"
                                               : "libOpenCL.so.1 is not on the library path")};
}

static const struct checkup opencl_checkup = {"OpenCL", examine_opencl};
REGISTER(checkup, opencl_checkup);

static struct diagnosis examine_offloading(void)
{
    void *gomp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_LOCAL);
    bool has_openacc = gomp && dlsym(gomp, "acc_prof_register");
    return (struct diagnosis){
        has_openacc,
        format_text(
            "%s; OpenMP's target needs clang, and LLVM 17 or later for its kernels and copies",
            has_openacc ? "gcc's OpenACC can be measured"
                        : "no libgomp here has OpenACC's profiling interface (gcc 10 on)")};
}

static const struct checkup offloading_checkup = {"Offloading", examine_offloading};
REGISTER(checkup, offloading_checkup);
