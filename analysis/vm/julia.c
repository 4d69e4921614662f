/* A Julia program's stacks, without the machinery that runs it. What is left are the program's
   functions, and one row for what Julia does for the innermost. */
#include "analysis/sampling/stack.h"
#include "analysis/support/text.h"
#include "analysis/symbols/jit_places.h"

#define COLLECTING                                                                \
    "ijl_gc_collect jl_gc_collect jl_safepoint_wait_gc jl_parallel_gc_threadfun " \
    "jl_concurrent_gc_threadfun jl_gc_mark_threadfun jl_gc_sweep_threadfun jl_gc_threadfun"
#define COMPILING                                                                          \
    "jl_compile_method_internal ijl_compile_method_internal jl_type_infer ijl_type_infer " \
    "fl_applyn"
#define STARTING "_start exec_options include _include include_string eval IncludeInto"

static const char *routine_of(const struct call *call)
{
    return call->frame ? call->frame->routine : "";
}

static bool is_of_runtime(const struct call *call)
{
    return call->site && is_julia_runtime(call->site->module.path);
}

/* What the compiler puts between two functions. */
static bool is_glue(const struct call *call)
{
    return (call->site && is_jit_module(call->site->module.path) && !call->site->place.is_named) ||
           after_any(routine_of(call), "jfptr_ jlplt_ jlcapi_ tojlinvoke");
}

static bool starts_script(const struct call *call)
{
    return call->frame && *call->frame->routine_file != '/' &&
           is_listed(routine_of(call), STARTING);
}

static uint32_t work_at(const struct call *call, const struct sampled_run *sampled)
{
    if (call->site && is_julia_compiler(call->site->module.path))
        return sampled->compiler_region;
    return !is_of_runtime(call)                      ? NONE
           : is_listed(routine_of(call), COLLECTING) ? sampled->collector_region
           : is_listed(routine_of(call), COMPILING)  ? sampled->compiler_region
                                                     : NONE;
}

static void fold(call_list *calls, const struct sampled_run *sampled)
{
    if (!sampled->has_julia)
        return;
    size_t kept = 0;
    uint32_t work = NONE;
    FOR_EACH (call, *calls) {
        uint32_t special = work_at(call, sampled);
        if (special != NONE) {
            work = special;
            break;
        }
        if (!strcmp(routine_of(call), "macro expansion"))
            call->region = NONE; /* it has lines, but is no routine */
        if (is_of_runtime(call) && !strcmp(routine_of(call), "start_task"))
            kept = 0; /* a task has a stack of its own, whose end looks like a gap */
        if (is_of_runtime(call) || is_glue(call) || (!kept && starts_script(call))) {
            work = sampled->julia_region;
        } else if (work == NONE || call->role == CODE_OF_PROGRAM) {
            work = NONE;
            calls->items[kept++] = *call;
        }
    }
    calls->count = kept;
    if (work != NONE)
        APPEND(*calls, (struct call){.region = work, .routine = NONE});
}

static const struct stack_filter julia_filter = {fold};
REGISTER(stack_filter, julia_filter);
