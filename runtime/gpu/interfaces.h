/* Each programming interface numbers the devices in its own way. */
#pragma once

#include <stdint.h>

enum gpu_interface {
    INTERFACE_CUDA,
    INTERFACE_OPENCL,
    INTERFACE_OPENACC,
    INTERFACE_OPENMP
};

enum {
    GPU_ANY_NUMBER = 0xFFFF /* for a device that its interface gives none */
};

/* What records know a device by. Its low half is the number, and CUDA's numbers are ids as they
   are. */
static inline uint32_t gpu_device_id(enum gpu_interface interface, uint32_t number)
{
    return (uint32_t)interface << 16 | (uint16_t)number;
}
