/* What a user can do about an error of CUPTI's: a clause to follow its name, or "". */
#pragma once

#include <cupti.h>

static inline const char *cupti_advice(CUptiResult result)
{
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "; the driver keeps the GPU's counters for administrators, who can open them with "
               "the nvidia module's option NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "; another profiler, debugger or monitor is using the GPU's tool interface";
    case CUPTI_ERROR_NOT_INITIALIZED:
        return "; the driver may be older than this CUPTI";
    case CUPTI_ERROR_API_NOT_IMPLEMENTED:
        return "; this CUPTI is too old to have it";
    default:
        return "";
    }
}
