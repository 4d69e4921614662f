/* What the loader calls, before and after the program's own code. */
#include <stdlib.h>

#include "runtime/core/thread.h"
#include "runtime/output/ending.h"
#include "runtime/record/identity.h"
#include "runtime/record/parts.h"

static void on_load(void)
{
    profrt_thread();
}

static void after_destructors(int status, void *unused)
{
    (void)unused;
    FOR_EACH_PART (part, finish_last)
        part->finish_last();
    profrt_finish(status);
}

static void on_unload(void)
{
    if (!profrt_has_record())
        return;
    FOR_EACH_PART (part, finish)
        part->finish();
    /* Other libraries' destructors may yet run probes. A handler added now runs after them all. */
    if (on_exit(after_destructors, NULL))
        after_destructors(0, NULL);
}

/* In a static program, priority 0 puts these outside all of the program's own. */
static void (*const load_hook)(void) __attribute__((used, section(".init_array.00000"))) = on_load;
static void (*const unload_hook)(void)
    __attribute__((used, section(".fini_array.00000"))) = on_unload;
