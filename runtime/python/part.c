/* The part. It starts before the interpreter does, unless a probed extension has loaded it. */
#include "runtime/core/part.h"
#include "runtime/python/arenas.h"
#include "runtime/python/choice.h"
#include "runtime/python/counting.h"
#include "runtime/python/crash.h"
#include "runtime/python/forks.h"
#include "runtime/python/functions.h"
#include "runtime/python/module.h"
#include "runtime/python/stack_keys.h"
#include "runtime/python/stacks.h"
#include "runtime/record/call_patterns.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"

/* Every interpreter imports it as it starts: once imports work, and before any of the user's code.
 */
#define EARLY_MODULE "_codecs"

static python_object *(*start_early_module)(void);

static int join_interpreter(void *unused)
{
    (void)unused;
    python_object *modules = python.of_sys("modules");
    if (python.running_interpreter() != python.main_interpreter() || !modules ||
        python.find_item(modules, "_prof"))
        return 0;
    profrt_begin_work();
    stacks_find_collector();
    forks_start();
    python.clear_error();
    if (!module_start())
        profrt_warn_once_per_job("'import prof' will measure nothing: Python refused the module");
    python.clear_error();
    if (answers && !(python.version >= 12 ? monitor_start() : evaluator_start()))
        profrt_warn_once_per_job("calls of Python functions are not counted: another tool has "
                                 "taken what prof needs of the interpreter");
    python.clear_error();
    profrt_end_work();
    return 0;
}

static python_object *on_early_module(void)
{
    join_interpreter(NULL);
    return start_early_module();
}

static void await_interpreter(void)
{
    if (profrt_settings.track_memory || profrt_settings.track_leaks)
        arenas_use_malloc();
    for (struct python_built_in *module = *python.built_ins; module->name; module++) {
        if (!strcmp(module->name, EARLY_MODULE)) {
            start_early_module = module->start;
            module->start = on_early_module;
        }
    }
}

static bool start(void)
{
    const char *unknown = NULL;
    if (!python_find(&unknown) || !functions_start()) {
        if (unknown && (profrt_settings.sampling || *profrt_settings.calls))
            profrt_warn_once_per_job("Python %s gets native stacks: prof knows the ordinary builds "
                                     "of CPython 3.%d to 3.%d",
                                     unknown, OLDEST_PYTHON, NEWEST_PYTHON);
        return false;
    }
    stacks_start();
    crash_start();
    if (profrt_settings.track_memory || profrt_settings.track_leaks || profrt_settings.track_io)
        stack_keys_start();
    if (profrt_call_patterns() && !choice_start())
        profrt_warn_once_per_job("calls of Python functions are not counted: out of memory");
    if (python.is_initialized())
        python.add_pending_call(join_interpreter, NULL);
    else
        await_interpreter();
    return true;
}

static struct prof_part interpreter = {.start = start, .encode = functions_encode};
PROFRT_BUILT_IN_PART(interpreter);
