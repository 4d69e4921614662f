#include "runtime/python/crash.h"

#include "runtime/fatal/crash.h"
#include "runtime/format/crash.h"
#include "runtime/format/pages.h"
#include "runtime/format/python_sections.h"
#include "runtime/sampling/unwind.h"

static struct {
    struct unwinder unwinder;
    struct stack stack;
} * last;

static void note(const void *context)
{
    if (last || (last = pages_new(sizeof *last)))
        unwind_interrupted(&last->unwinder, context, &last->stack);
}

static bool encode(struct writer *out)
{
    size_t count = last ? last->stack.count - last->stack.is_complete : 0;
    while (count &&
           strcmp(module_numbered(last->stack.frames[count - 1].module)->path, PYTHON_MODULE) != 0)
        count--;
    for (size_t i = 0; i < count && i < MOST_CRASH_FRAMES; i++) {
        const char *path = module_numbered(last->stack.frames[i].module)->path;
        format_put_text(out, *path ? path : "?");
        format_put_number(out, last->stack.frames[i].offset);
    }
    return count;
}

void crash_start(void)
{
    profrt_interpreted_crash = (struct interpreted_crash){note, encode};
}
