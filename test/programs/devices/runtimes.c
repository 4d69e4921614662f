/* Plays the runtimes of OpenACC and OpenMP, for what the real ones here cannot do. Given gpu.so's
   path, it tells of a construct of each on a device that is not the host. With "again" or "chunks",
   it tells of ten steps on the host that copy the same block, or a new one each. */
#include <acc_prof.h>
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "runtime/openmp/ompt_interface.h"

static acc_prof_callback acc_callbacks[acc_ev_last];
static void (*ompt_callbacks[64])();
static char data[64];

static void add_acc(acc_event_t event, acc_prof_callback callback, acc_register_t action)
{
    acc_callbacks[event] = callback;
}

static void tell(acc_event_t event, acc_event_info details)
{
    details.event_type = event;
    acc_callbacks[event](&(acc_prof_info){event, .device_type = acc_device_nvidia,
                                          .device_number = 1, .src_file = "/src/flow.f90",
                                          .line_no = 42},
                         &details, &(acc_api_info){acc_device_api_cuda});
}

static void play_openacc(void *library)
{
    ((__typeof__(acc_register_library) *)dlsym(library, "acc_register_library"))(add_acc, NULL,
                                                                                 NULL);
    acc_event_info construct = {.other_event.parent_construct = acc_construct_kernels};
    acc_event_info copy = {.data_event = {.var_name = "u(:,:)", .bytes = 64, data, data}};
    acc_event_info launch = {.launch_event = {.num_gangs = 7, 2, 32}};
    tell(acc_ev_compute_construct_start, construct);
    tell(acc_ev_enter_data_start, construct);
    tell(acc_ev_alloc, copy);
    tell(acc_ev_enqueue_upload_start, copy);
    tell(acc_ev_enqueue_upload_end, copy);
    tell(acc_ev_enter_data_end, construct);
    tell(acc_ev_enqueue_launch_start, launch);
    tell(acc_ev_enqueue_launch_end, launch);
    tell(acc_ev_free, copy);
    tell(acc_ev_compute_construct_end, construct);
}

static int set_ompt(int event, ompt_function *callback)
{
    ompt_callbacks[event] = callback;
    return 5;
}

static ompt_function *look_up(const char *name)
{
    return strcmp(name, "ompt_set_callback") ? NULL : (ompt_function *)set_ompt;
}

/* The numbers are the standard's. The host is device 2. */
static void start_device(const char *type)
{
    struct ompt_tool *tool = ((ompt_starter *)dlsym(RTLD_DEFAULT, "ompt_start_tool"))(201811, "");
    tool->initialize(look_up, 2, &tool->data);
    ompt_callbacks[12](1, type, NULL, NULL, NULL);
}

static void play_steps(int stride)
{
    start_device("generic-64bit");
    for (int step = 0; step < 10; step++) {
        ompt_callbacks[33](1, 1, 1, NULL, NULL, NULL, NULL);
        for (int scope = 1; scope <= 2; scope++) {
            usleep(scope == 2 ? 10000 : 0);
            ompt_callbacks[34](scope, NULL, NULL, NULL, 2, data + stride * step, 2, data, 1,
                               (size_t)4, NULL);
        }
        ompt_callbacks[33](1, 2, 1, NULL, NULL, NULL, NULL);
    }
}

static void play_openmp(void)
{
    start_device("gfx942");
    ompt_callbacks[33](9, 1, 1, NULL, NULL, NULL, NULL);
    for (int scope = 1; scope <= 2; scope++)
        ompt_callbacks[34](scope, NULL, NULL, NULL, 19, data + 1, 1, data, 2, (size_t)48, NULL);
    for (int scope = 1; scope <= 2; scope++)
        ompt_callbacks[35](scope, NULL, NULL, 5);
    ompt_callbacks[33](9, 2, 1, NULL, NULL, NULL, NULL);
}

int main(int count, char **arguments)
{
    if (*arguments[1] != '/') {
        play_steps(strcmp(arguments[1], "again") ? 4 : 0);
        return 0;
    }
    play_openacc(dlopen(arguments[1], RTLD_NOW));
    play_openmp();
    return 0;
}
