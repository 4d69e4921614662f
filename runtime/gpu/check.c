/* gpu-check, for prof doctor: tries each link between a CUDA program and its GPU data, and prints
   one line about the first that fails. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/gpu/cupti_advice.h"
#include "runtime/gpu/cupti_library.h"

#define GIVE_UP(...) (printf(__VA_ARGS__), puts(""), exit(1))

static void check_settings(void)
{
    static const char *const off[] = {"0", "off", "no", "false"};
    const char *setting = getenv("PROF_GPU"), *injected = getenv("CUDA_INJECTION64_PATH");
    for (size_t i = 0; setting && i < sizeof off / sizeof *off; i++)
        if (!strcasecmp(setting, off[i]))
            GIVE_UP("PROF_GPU turns it off");
    if (injected && !strstr(injected, "/prof/gpu.so"))
        GIVE_UP("CUDA_INJECTION64_PATH is set for another tool, and prof leaves it so");
}

static void expect(CUptiResult result, int driver_version)
{
    const char *name = "an unknown error";
    if (result == CUPTI_SUCCESS)
        return;
    CUPTI(cuptiGetResultString)(result, &name);
    GIVE_UP("CUPTI gave %s with a driver for CUDA %d%s", name, driver_version / 1000,
            cupti_advice(result));
}

static void CUPTIAPI ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *details)
{
    (void)data, (void)domain, (void)id, (void)details;
}

int main(void)
{
    check_settings();
    unsetenv("CUDA_INJECTION64_PATH");
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver)
        GIVE_UP("there is no NVIDIA driver here (libcuda.so.1); CUDA programs run as before");
    CUresult (*start)(unsigned) = dlsym(driver, "cuInit");
    CUresult (*count_devices)(int *) = dlsym(driver, "cuDeviceGetCount");
    CUresult (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
    if (!start || !count_devices || !get_version)
        GIVE_UP("libcuda.so.1 is not a complete driver");
    int count = 0, version = 0;
    CUresult error = start(0);
    if (error || (error = count_devices(&count)) || !count)
        GIVE_UP("the driver finds no usable GPU (CUDA error %d); see nvidia-smi and "
                "CUDA_VISIBLE_DEVICES",
                error ? error : CUDA_ERROR_NO_DEVICE);
    get_version(&version);
    const char *cause = cupti_load();
    if (cause)
        GIVE_UP("%s", cause);
    CUpti_SubscriberHandle subscriber;
    expect(CUPTI(cuptiSubscribe)(&subscriber, ignore, NULL), version);
    expect(CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), version);
    printf("%d GPU%s, with a driver for CUDA %d.%d\n", count, count > 1 ? "s" : "", version / 1000,
           version % 1000 / 10);
    return 0;
}
