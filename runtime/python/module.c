#include "runtime/python/module.h"

#include "runtime/format/scan.h"
#include "runtime/include/prof.h"
#include "runtime/python/frames.h"
#include "runtime/record/settings.h"
#include "runtime/system/loader.h"

/* NULL, with an exception set, unless that argument is a string. */
static const char *text_at(python_object *const *arguments, ssize_t count, ssize_t at)
{
    return python.as_text(at < count ? arguments[at] : python.none);
}

/* Samples do not show where in a stack a timer began, so the reader is told who starts it. */
static void note_starter(void)
{
    const struct prof_region *timer = profrt_current_node()->region;
    if (!profrt_settings.sampling || !timer ||
        (timer->kind != KIND_TIMER && timer->kind != KIND_PHASE))
        return;
    struct function *starter = frames_running_function();
    if (starter)
        function_starts_timer(starter, timer);
}

static python_object *start_with(void (*start)(const char *name), const char *name)
{
    if (!name)
        return NULL;
    start(name);
    note_starter();
    return python_none();
}

static python_object *call_with(void (*function)(const char *text), const char *text)
{
    if (!text)
        return NULL;
    function(text);
    return python_none();
}

static python_object *record_with(void (*record)(const char *name, double value),
                                  python_object *const *arguments, ssize_t count)
{
    double value = python.as_number(count == 2 ? arguments[1] : python.none);
    const char *name = python.has_error() ? NULL : text_at(arguments, count, 0);
    if (!name)
        return NULL;
    record(name, value);
    return python_none();
}

/* X(the name in Python, and in C after prof_) */
#define STARTS(X) X(start) X(phase_start) X(dynamic_start) X(dynamic_phase_start)
#define RECORDS(X) X(event) X(context_event)
#define ACTIONS(X) X(pause) X(resume) X(dump) X(trace_begin) X(trace_end)

#define X(name)                                                       \
    PYTHON_FUNCTION(on_##name)                                        \
    {                                                                 \
        return start_with(prof_##name, text_at(arguments, count, 0)); \
    }
STARTS(X)
#undef X

#define X(name)                                            \
    PYTHON_FUNCTION(on_##name)                             \
    {                                                      \
        return record_with(prof_##name, arguments, count); \
    }
RECORDS(X)
#undef X

#define X(name)                \
    PYTHON_FUNCTION(on_##name) \
    {                          \
        prof_##name();         \
        return python_none();  \
    }
ACTIONS(X)
#undef X

/* As __exit__, it gets three more arguments. */
PYTHON_FUNCTION(on_stop)
{
    return call_with(prof_stop, text_at(arguments, count, 0));
}

PYTHON_FUNCTION(on_hide)
{
    return call_with(functions_hide, text_at(arguments, count, 0));
}

PYTHON_FUNCTION(on_metadata)
{
    const char *name = text_at(arguments, count, 0);
    const char *value = name ? text_at(arguments, count, 1) : NULL;
    if (!value)
        return NULL;
    prof_metadata(name, value);
    return python_none();
}

/* Makes one of these functions bind to an instance, as one written in Python does. */
PYTHON_FUNCTION(on_method)
{
    return python.new_method(count ? *arguments : python.none);
}

PYTHON_FUNCTION(on_find_spec)
{
    const char *name = text_at(arguments, count, 0);
    python.clear_error();
    char *folder = name && !strcmp(name, "prof") ? (char *)profrt_part_path("python") : NULL;
    if (!folder)
        return python_none();
    scan_cut_suffix(folder, ".so");
    python_object *machinery = python.import("importlib.machinery");
    python_object *finder = machinery ? python.attribute(machinery, "PathFinder") : NULL;
    python_object *spec =
        finder ? python.call_method(finder, "find_spec", "s[N]", name, python.new_path(folder))
               : NULL;
    python.release(finder);
    python.release(machinery);
    return spec;
}

#define X(name) PYTHON_METHOD(#name, on_##name),
static struct python_method functions[] = {STARTS(X) RECORDS(X) ACTIONS(X) X(stop) X(hide)
                                               X(metadata) X(method) X(find_spec){0}};
#undef X

bool module_start(void)
{
    python_object *module = python.add_module("_prof"), *finders = python.of_sys("meta_path");
    return module && finders && !python.add_functions(module, functions) &&
           python.call_method(finders, "append", "O", module);
}
