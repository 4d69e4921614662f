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

/* It takes the name and symbol version of the real library, of CUDA 13 or of $CUDA_MAJOR. */
#define BUILD_MOCK_CUDA                                                               \
    "name=libcupti.so.${CUDA_MAJOR-13} && "                                           \
    "echo \"$name { global: *; };\" >map && touch string && " CONFIGURED_CC           \
    " -O1 -w -shared -fPIC -I. ${CUDA_MAJOR+-DWITHOUT_RANGE_PROFILER} " CUDA_FLAGS    \
    " " GPU_PROGRAMS "mock.c -o $name "                                               \
    "-Wl,-soname,$name,--version-script=map -pthread -ldl && ln -s $name libmock.so " \
    "&& " CONFIGURED_CC                                                               \
    " -shared -xc /dev/null -o libcuda.so.1 -Wl,--no-as-needed,-rpath,$PWD -L. -lmock"

/* To follow a compiler's name. */
#define WITH_MOCK_CUDA                 \
    " -g " CUDA_FLAGS " " GPU_PROGRAMS \
    "mocked.c -L. -Wl,--no-as-needed,-rpath,$PWD -l:libcuda.so.1 -lmock -pthread -ldl"
