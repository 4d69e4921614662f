/* Builds the pretend driver and libcupti of test/programs/gpu/mock.c, in the current directory. */
#pragma once

#include "config.h"
#include "test/support/gpu.h"

#if HAVE_CUPTI
#include <cupti_version.h>
#define CAN_MOCK_CUDA (CUPTI_API_VERSION >= 130000)
#else
#define CAN_MOCK_CUDA 0
#endif

/* It takes the real library's name and symbol version. */
#define BUILD_MOCK_CUDA                                                                   \
    "name=$(readelf -d " BUILD_DIR "/lib/prof/gpu.so | grep -o 'libcupti[.a-z0-9]*') && " \
    "echo \"$name { global: *; };\" >map && touch string && " CONFIGURED_CC               \
    " -O1 -w -shared -fPIC -I. " CUDA_FLAGS " " GPU_PROGRAMS "mock.c -o $name "           \
    "-Wl,-soname,$name,--version-script=map -pthread -ldl && ln -s $name libmock.so "     \
    "&& " CONFIGURED_CC                                                                   \
    " -shared -xc /dev/null -o libcuda.so.1 -Wl,--no-as-needed,-rpath,$PWD -L. -lmock"

/* To follow a compiler's name. */
#define WITH_MOCK_CUDA                 \
    " -g " CUDA_FLAGS " " GPU_PROGRAMS \
    "mocked.c -L. -Wl,--no-as-needed,-rpath,$PWD -l:libcuda.so.1 -lmock -pthread -ldl"
