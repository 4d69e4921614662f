#include "runtime/calls/backtraces.h"

#include <string.h>
#include <unwind.h>

#include "runtime/calls/detours.h"
#include "runtime/calls/exports.h"
#include "runtime/calls/returns.h"

struct frame_bases {
    uintptr_t text, data, function;
};

static __typeof__(_Unwind_Backtrace) *real_backtrace;
static __typeof__(_Unwind_GetIP) *get_counter;
static __typeof__(_Unwind_SetIP) *set_counter;
static const void *(*real_find_rules)(uintptr_t counter, struct frame_bases *bases);

struct tracing {
    _Unwind_Trace_Fn visit;
    void *data;
    bool has_begun; /* the first frame is the hook's own */
};

static uintptr_t original_of(uintptr_t counter)
{
    if (!is_return_stub(counter))
        undo_detour(&counter, &(uintptr_t){0});
    return counter;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data)
{
    struct tracing *tracing = data;
    uintptr_t counter = get_counter(context);
    bool is_hidden = !tracing->has_begun || is_return_stub(counter);
    tracing->has_begun = true;
    if (is_hidden)
        return _URC_NO_REASON;
    set_counter(context, original_of(counter));
    _Unwind_Reason_Code result = tracing->visit(context, tracing->data);
    set_counter(context, counter);
    return result;
}

static _Unwind_Reason_Code hook_backtrace(_Unwind_Trace_Fn visit, void *data)
{
    return real_backtrace(visit_frame, &(struct tracing){visit, data, false});
}

/* A signal may arrive in an instruction that has been moved. The original's rules then hold, as if
   the function began as far before the copy as it does before the original. */
static const void *hook_find_rules(uintptr_t counter, struct frame_bases *bases)
{
    uintptr_t original = original_of(counter);
    const void *rules = real_find_rules(original, bases);
    if (rules)
        bases->function += counter - original;
    return rules;
}

void hide_detours_from(const struct library *library)
{
    const struct {
        const char *name;
        void *real, *hook;
    } wanted[] = {{"_Unwind_GetIP", &get_counter, NULL},
                  {"_Unwind_SetIP", &set_counter, NULL},
                  {"_Unwind_Backtrace", &real_backtrace, hook_backtrace},
                  {"_Unwind_Find_FDE", &real_find_rules, hook_find_rules}};
    /* A second copy, such as a Python package brings, is left alone. */
    if (real_backtrace && !library_extent(library, real_backtrace, PF_X))
        return;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        FOR_EACH_SYMBOL (symbol, library) {
            if (!symbol->dynamic || strcmp(symbol->name, wanted[i].name) != 0)
                continue;
            memcpy(wanted[i].real, &symbol->code, sizeof symbol->code);
            if (wanted[i].hook)
                redirect_export(&library->info, symbol, (uintptr_t)symbol->code, wanted[i].hook);
        }
    }
}
