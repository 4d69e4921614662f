/* The little of OpenACC's profiling interface that is used. The standard fixes the layouts and the
   order of the events, and clang ships no acc_prof.h. */
#pragma once

#include <stddef.h>

/* Each end follows its start. */
enum acc_event {
    ACC_INIT_START = 1,
    ACC_INIT_END,
    ACC_ALLOCATION = 8,
    ACC_RELEASE,
    ACC_ENTER_DATA_START,
    ACC_ENTER_DATA_END,
    ACC_EXIT_DATA_START,
    ACC_EXIT_DATA_END,
    ACC_UPDATE_START,
    ACC_UPDATE_END,
    ACC_COMPUTE_START,
    ACC_COMPUTE_END,
    ACC_LAUNCH_START,
    ACC_LAUNCH_END,
    ACC_UPLOAD_START,
    ACC_UPLOAD_END,
    ACC_DOWNLOAD_START,
    ACC_DOWNLOAD_END,
    ACC_WAIT_START,
    ACC_WAIT_END
};

enum acc_construct {
    ACC_PARALLEL = 0,
    ACC_KERNELS = 1,
    ACC_DATA = 3,
    ACC_HOST_DATA = 6,
    ACC_SERIAL = 16
};

enum {
    ACC_DEVICE_HOST = 2, /* the standard leaves this open, but gcc and NVIDIA agree */
    ACC_API_CUDA = 1,
    ACC_REGISTER = 0
};

struct acc_general {
    enum acc_event event;
    int valid_bytes, version, device_type, device_number, thread;
    ptrdiff_t async, async_queue;
    const char *file, *routine;
    int line;
};

struct acc_details {
    enum acc_event event;
    int valid_bytes;
    enum acc_construct construct;
    int is_implicit;
    void *tool_data;
    union {
        struct {
            const char *variable;
            size_t bytes;
            const void *host, *device;
        } data;
        struct {
            const char *kernel;
            size_t gangs, workers, vector_length;
        } launch;
    };
};

struct acc_device_api {
    int api;
};

typedef void acc_callback(const struct acc_general *general, const struct acc_details *details,
                          const struct acc_device_api *api);
typedef void acc_registrar(enum acc_event event, acc_callback *callback, int action);
