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

static const char *path_at(size_t frame)
{
    return module_numbered(last->stack.frames[frame].module)->path;
}

/* A handler such as faulthandler's has raised the signal anew. The runtime's called that, and the
   kernel's return from it is one more frame. */
static size_t past_handler(size_t count)
{
    size_t at = 0;
    while (at < count && !profrt_library_is_ours(path_at(at)))
        at++;
    while (at < count && profrt_library_is_ours(path_at(at)))
        at++;
    return at + 1 < count ? at + 1 : 0;
}

static bool encode(struct writer *out, bool is_raised_again)
{
    size_t count = last ? last->stack.count - last->stack.is_complete : 0;
    while (count && strcmp(path_at(count - 1), PYTHON_MODULE) != 0)
        count--;
    size_t first = is_raised_again ? past_handler(count) : 0;
    for (size_t i = first; i < count && i < first + MOST_CRASH_FRAMES; i++) {
        format_put_text(out, *path_at(i) ? path_at(i) : "?");
        format_put_number(out, last->stack.frames[i].offset);
    }
    return count;
}

void crash_start(void)
{
    profrt_interpreted_crash = (struct interpreted_crash){note, encode};
}
