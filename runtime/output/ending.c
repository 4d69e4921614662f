#include "runtime/output/ending.h"

#include "runtime/output/storage.h"
#include "runtime/record/identity.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"

static atomic_bool finished;
static atomic_int dying_thread;

void profrt_ending_forked(void)
{
    finished = false;
    dying_thread = 0;
}

static void wait_if_dying(void)
{
    while (dying_thread && dying_thread != profrt_gettid())
        profrt_sleep(1000000);
}

bool profrt_begin_dying(void)
{
    if (atomic_compare_exchange_strong(&dying_thread, &(int){0}, profrt_gettid()))
        return true;
    wait_if_dying();
    return false;
}

void profrt_finish(int status)
{
    if (!profrt_has_record())
        return;
    wait_if_dying();
    if (!finished)
        profrt_save(STATE_FINISHED, status & 0xFF);
    finished = true;
    wait_if_dying();
}
