#include "runtime/opencl/library.h"

#include <string.h>

cl_icd_dispatch real;

cl_int opencl_answer(const void *fact, size_t size, size_t room, void *answer, size_t *answer_size)
{
    if (answer && room < size)
        return CL_INVALID_VALUE;
    if (answer)
        memcpy(answer, fact, size);
    if (answer_size)
        *answer_size = size;
    return CL_SUCCESS;
}
