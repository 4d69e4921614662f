#include "runtime/interpose/callers.h"

#include "runtime/interpose/rebind.h"

static int (*real_dlclose)(void *);
static int hook_dlclose(void *library)
{
    int result = real_dlclose(library);
    profrt_unloads++;
    return result;
}

void profrt_follow_callers(void)
{
    static struct rebinding closing = REBINDING(dlclose, 0);
    profrt_call_stacks_start();
    profrt_rebind(&closing, 1);
}
