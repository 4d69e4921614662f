/* Measures OpenACC through its profiling interface. */
#include <dlfcn.h>

#include "runtime/core/process.h"
#include "runtime/gpu/offload.h"
#include "runtime/gpu/origins.h"
#include "runtime/openacc/interface.h"
#include "runtime/record/settings.h"

#define COMPUTE(label)                      \
    {                                       \
        {label, "acc kernel", true, false}, \
        {                                   \
            label, "acc kernel", true, true \
        }                                   \
    }

/* The second of each is for the host. */
static const struct offload_construct parallel[] = COMPUTE("acc parallel");
static const struct offload_construct kernels[] = COMPUTE("acc kernels");
static const struct offload_construct serial[] = COMPUTE("acc serial");

static const struct offload_construct data = {"acc data", .maps = true},
                                      end_data = {"acc end data", .maps = true},
                                      enter_data = {"acc enter data", .maps = true},
                                      exit_data = {"acc exit data", .maps = true},
                                      update = {.label = "acc update"},
                                      wait = {.label = "acc wait"}, init = {.label = "acc init"};

static GPU_THREAD_LOCAL struct {
    bool is_computing, has_launched;
} self;

/* libgomp gives no lines. */
static struct offload_place place_of(const struct acc_general *general)
{
    return general->file && general->line > 0
               ? (struct offload_place){NULL, general->file, (uint32_t)general->line}
               : (struct offload_place){.address = gpu_caller_here()};
}

static uint32_t device_of(const struct acc_general *general, const struct acc_device_api *api)
{
    bool is_host = general->device_type == ACC_DEVICE_HOST;
    bool is_cuda = !is_host && api && api->api == ACC_API_CUDA;
    uint32_t id = gpu_device_id(INTERFACE_OPENACC,
                                is_host ? GPU_ANY_NUMBER : (uint32_t)general->device_number);
    profrt_offload.describe(id, is_host ? "the host, for OpenACC" : "OpenACC device",
                            is_host   ? OFFLOAD_TO_HOST
                            : is_cuda ? OFFLOAD_TO_CUDA
                                      : OFFLOAD_TO_OTHER);
    return id;
}

/* On the host there is no launch, and the whole construct is the kernel. That it ran there may be
   known only at its end. */
static void on_compute(const struct acc_general *general, const struct acc_details *details,
                       const struct acc_device_api *api)
{
    struct offload_work kernel = {.type = OFFLOAD_KERNEL};
    if ((self.is_computing = general->event == ACC_COMPUTE_START)) {
        const struct offload_construct *pair = details->construct == ACC_KERNELS  ? kernels
                                               : details->construct == ACC_SERIAL ? serial
                                                                                  : parallel;
        profrt_offload.enter(&pair[general->device_type == ACC_DEVICE_HOST], place_of(general));
        self.has_launched = false;
        profrt_offload.begin_work(&kernel, NULL);
        return;
    }
    if (!self.has_launched && general->device_type == ACC_DEVICE_HOST) {
        kernel.device = device_of(general, api);
        profrt_offload.end_work(&kernel);
    }
    profrt_offload.leave();
}

static void enter_data_construct(const struct acc_general *general, bool is_structured)
{
    bool is_start = general->event == ACC_ENTER_DATA_START;
    struct offload_place place = place_of(general);
    if (!is_structured)
        profrt_offload.enter(is_start ? &enter_data : &exit_data, place);
    else if (is_start)
        profrt_offload.enter(&data, offload_data_starts(place));
    else
        profrt_offload.enter(&end_data, offload_data_ends(place));
}

/* The data that a compute construct moves, and its wait, are part of it. */
static void on_construct(const struct acc_general *general, const struct acc_details *details,
                         const struct acc_device_api *api)
{
    if (self.is_computing)
        return;
    switch (general->event) {
    case ACC_INIT_START:
        profrt_offload.enter(&init, (struct offload_place){0});
        break;
    case ACC_ENTER_DATA_START:
    case ACC_EXIT_DATA_START:
        enter_data_construct(general,
                             details->construct == ACC_DATA || details->construct == ACC_HOST_DATA);
        break;
    case ACC_UPDATE_START:
        profrt_offload.enter(&update, place_of(general));
        break;
    case ACC_WAIT_START:
        profrt_offload.enter(&wait, place_of(general));
        break;
    default:
        if (general->event != ACC_INIT_END)
            device_of(general, api);
        profrt_offload.leave();
    }
}

static void on_launch(const struct acc_general *general, const struct acc_details *details,
                      const struct acc_device_api *api)
{
    const struct offload_work kernel = {
        OFFLOAD_KERNEL, device_of(general, api), .teams = (uint32_t)details->launch.gangs,
        .team_size = (uint32_t)(details->launch.workers * details->launch.vector_length)};
    self.has_launched = true;
    if (general->event == ACC_LAUNCH_START)
        profrt_offload.begin_work(&kernel, NULL);
    else
        profrt_offload.end_work(&kernel);
}

static void on_data(const struct acc_general *general, const struct acc_details *details,
                    const struct acc_device_api *api)
{
    enum acc_event event = general->event;
    bool is_copy = event >= ACC_UPLOAD_START;
    const struct offload_work work = {event == ACC_ALLOCATION   ? OFFLOAD_ALLOCATION
                                      : event == ACC_RELEASE    ? OFFLOAD_RELEASE
                                      : event <= ACC_UPLOAD_END ? OFFLOAD_UPLOAD
                                                                : OFFLOAD_DOWNLOAD,
                                      device_of(general, api),
                                      is_copy ? details->data.host : details->data.device,
                                      .bytes = details->data.bytes};
    if (event == ACC_UPLOAD_START || event == ACC_DOWNLOAD_START)
        profrt_offload.begin_work(&work, details->data.variable);
    else
        profrt_offload.end_work(&work);
}

static acc_callback *callback_for(enum acc_event event)
{
    return event > ACC_INIT_END && event < ACC_ALLOCATION           ? NULL
           : event == ACC_ALLOCATION || event == ACC_RELEASE        ? on_data
           : event >= ACC_UPLOAD_START && event <= ACC_DOWNLOAD_END ? on_data
           : event == ACC_COMPUTE_START || event == ACC_COMPUTE_END ? on_compute
           : event == ACC_LAUNCH_START || event == ACC_LAUNCH_END   ? on_launch
                                                                    : on_construct;
}

static void register_once(acc_registrar *add)
{
    static atomic_flag is_registered = ATOMIC_FLAG_INIT;
    if (!add || !profrt_settings.gpu || atomic_flag_test_and_set(&is_registered))
        return;
    for (enum acc_event event = ACC_INIT_START; event <= ACC_WAIT_END; event++)
        if (callback_for(event))
            add(event, callback_for(event), ACC_REGISTER);
}

/* For a runtime that was told of this library by ACC_PROFLIB. */
GPU_ENTRY void acc_register_library(acc_registrar *add, acc_registrar *remove, void *look_up);
void acc_register_library(acc_registrar *add, acc_registrar *remove, void *look_up)
{
    (void)remove, (void)look_up;
    if (profrt_start())
        register_once(add);
}

void profrt_follow_libgomp(void)
{
    register_once((acc_registrar *)dlsym(RTLD_DEFAULT, "acc_prof_register"));
    dlerror();
}
