#include "runtime/core/measure.h"
#include "runtime/core/part.h"
#include "runtime/format/pages.h"
#include "runtime/python/choice.h"
#include "runtime/python/counting.h"

enum {
    TOOL = 4, /* one of the two numbers that Python assigns to no kind of tool */
    FIRST_SIZE = 4096
};

/* A thread's calls that have begun. */
struct open_calls {
    size_t count, size;
    struct open_call {
        uintptr_t frame; /* Python's */
        prof_frame entered;
    } calls[];
};

static struct prof_part monitoring;
static python_object *disable; /* as an answer, it ends the event at that instruction for good */

static struct open_calls *with_room(struct prof_thread *thread)
{
    struct open_calls *open = thread->part_data[monitoring.slot];
    if (LIKELY(open && (char *)&open->calls[open->count + 1] <= (char *)open + open->size))
        return open;
    size_t size = open ? 2 * open->size : FIRST_SIZE;
    if (!(open = pages_resize(open, size / 2, size)))
        return NULL;
    open->size = size;
    return thread->part_data[monitoring.slot] = open;
}

/* These two return whether the code is chosen. */
static bool enter(python_object *code)
{
    struct prof_region *region = chosen_region(code);
    struct prof_thread *thread = region ? profrt_thread() : NULL;
    struct open_calls *open = thread ? with_room(thread) : NULL;
    if (open)
        open->calls[open->count++] = (struct open_call){running_frame(), profrt_enter(region)};
    return region;
}

/* A greenlet's calls end out of order, and a call may have begun before the monitoring did. */
static bool leave(python_object *code)
{
    struct prof_thread *thread = profrt_this_thread;
    struct open_calls *open = thread ? thread->part_data[monitoring.slot] : NULL;
    uintptr_t frame = running_frame();
    size_t at = open ? open->count : 0;
    if ((!at || open->calls[at - 1].frame != frame) && !chosen_region(code))
        return false;
    while (at && open->calls[at - 1].frame != frame)
        at--;
    if (at)
        __prof_exit(open->calls[open->count = at - 1].entered);
    return true;
}

static python_object *reply(bool goes_on)
{
    if (LIKELY(goes_on))
        return python.none; /* which is immortal */
    python.hold(disable);
    return disable;
}

/* The events of exceptions belong to no instruction, and cannot be ended. */
#define CALLBACK(name, action, can_end)                           \
    PYTHON_FUNCTION(name)                                         \
    {                                                             \
        return reply(!count || action(*arguments) || !(can_end)); \
    }
CALLBACK(on_start, enter, true)
CALLBACK(on_return, leave, true)
CALLBACK(on_throw, enter, false)
CALLBACK(on_unwind, leave, false)

/* Each is named for its event. */
static struct python_method callbacks[] = {
    PYTHON_METHOD("PY_START", on_start),   PYTHON_METHOD("PY_RESUME", on_start),
    PYTHON_METHOD("PY_RETURN", on_return), PYTHON_METHOD("PY_YIELD", on_return),
    PYTHON_METHOD("PY_THROW", on_throw),   PYTHON_METHOD("PY_UNWIND", on_unwind),
};

/* The few objects that this gets live as long as the interpreter, and are not released. */
bool monitor_start(void)
{
    if (!disable)
        profrt_add_part(&monitoring);
    python_object *module = python.of_sys("monitoring"), *events;
    if (!module || !(events = python.attribute(module, "events")) ||
        !(disable = python.attribute(module, "DISABLE")) ||
        !python.call_method(module, "use_tool_id", "is", TOOL, "prof"))
        return false;
    int all = 0;
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++) {
        python_object *event = python.attribute(events, callbacks[i].name);
        if (!event || !python.call_method(module, "register_callback", "iON", TOOL, event,
                                          python.new_function(&callbacks[i], NULL, NULL)))
            return false;
        all |= (int)python.as_number(event);
    }
    return python.call_method(module, "set_events", "ii", TOOL, all);
}
