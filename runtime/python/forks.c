#include "runtime/python/forks.h"

#include "runtime/core/fork.h"
#include "runtime/core/watcher.h"
#include "runtime/python/interpreter.h"
#include "runtime/record/identity.h"
#include "runtime/record/record.h"
#include "runtime/system/system.h"

static python_function *real_fork, *real_forkpty;

static python_object *without_watcher(python_function *real, python_object *module)
{
    /* A child's first sample would start its watcher. */
    if (profrt_process.needs_attention && profrt_this_thread)
        profrt_attend_to_process();
    int parent = profrt_getpid();
    profrt_begin_work();
    bool was_running = profrt_watcher_stop();
    profrt_end_work();
    python_object *result = real(module, NULL, 0);
    if (was_running && profrt_getpid() == parent) {
        profrt_begin_work();
        profrt_watcher_start();
        profrt_end_work();
    }
    return result;
}

PYTHON_FUNCTION(on_fork)
{
    return without_watcher(real_fork, self);
}

PYTHON_FUNCTION(on_forkpty)
{
    return without_watcher(real_forkpty, self);
}

/* In the module's own table, so the function's object stays what it was. */
static void replace(python_object *module, const char *name, python_function **real,
                    python_function *hook)
{
    python_object *function = *real || !module ? NULL : python.attribute(module, name);
    if (function && word_in(function, OBJECT_TYPE) == (uintptr_t)python.c_function_type) {
        struct python_method *method = (struct python_method *)word_in(function, FUNCTION_METHOD);
        *real = method->function;
        method->function = hook;
    }
    python.release(function);
}

void forks_start(void)
{
    python_object *module = python.version >= 12 ? python.import("posix") : NULL;
    replace(module, "fork", &real_fork, on_fork);
    replace(module, "forkpty", &real_forkpty, on_forkpty);
    python.release(module);
}
