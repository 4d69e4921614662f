#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

#include "runtime/core/measure.h"
#include "runtime/format/pages.h"
#include "runtime/python/choice.h"
#include "runtime/python/counting.h"

enum {
    EXTRA_STACK = 16 << 20
};

/* With an evaluator set, 3.11 uses the C stack for calls that otherwise need none. So a recursion
   that reaches the far half of a stack goes on in a new one. */
static __thread struct far_half {
    uintptr_t start, size;
} far_half = {0, UINTPTR_MAX};

struct evaluation {
    void *thread, *frame;
    int is_thrown_into;
    python_object *result;
};

static python_evaluator evaluate;

static void find_far_half(void)
{
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    profrt_begin_work();
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    profrt_end_work();
    far_half = (struct far_half){(uintptr_t)start, size / 2};
}

static void run_evaluation(struct evaluation *call, ucontext_t *caller)
{
    call->result = evaluate(call->thread, call->frame, call->is_thrown_into);
    sigprocmask(SIG_BLOCK, NULL, &caller->uc_sigmask); /* which the return would set back */
}

__attribute__((noinline)) static python_object *evaluate_with_room(struct evaluation call)
{
    if (far_half.size == UINTPTR_MAX) {
        find_far_half();
        return evaluate(call.thread, call.frame, call.is_thrown_into);
    }
    char *stack = pages_new(EXTRA_STACK);
    if (!stack)
        return python.evaluate(call.thread, call.frame, call.is_thrown_into);
    struct far_half outer = far_half;
    far_half = (struct far_half){(uintptr_t)stack, EXTRA_STACK / 2};
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_link = &caller;
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = EXTRA_STACK};
    makecontext(&callee, (void (*)(void))run_evaluation, 2, &call, &caller);
    swapcontext(&caller, &callee);
    far_half = outer;
    pages_free(stack, EXTRA_STACK);
    return call.result;
}

/* 3.11 evaluates a generator's frame once just to make the generator. */
static bool only_makes_generator(const void *frame, const python_object *code)
{
    return python.version == 11 && number_in(code, python.layout.code.flags) & CODE_IS_RESUMABLE &&
           byte_in(frame, python.layout.frame.owner) != OWNED_BY_GENERATOR;
}

static python_object *evaluate(void *thread, void *frame, int is_thrown_into)
{
    if (UNLIKELY((uintptr_t)__builtin_dwarf_cfa() - far_half.start < far_half.size))
        return evaluate_with_room((struct evaluation){thread, frame, is_thrown_into, NULL});
    python_object *code = (python_object *)word_in(frame, python.layout.frame.code);
    struct prof_region *region = chosen_region(code);
    if (!region || only_makes_generator(frame, code))
        return python.evaluate(thread, frame, is_thrown_into);
    prof_frame entered = profrt_enter(region);
    python_object *result = python.evaluate(thread, frame, is_thrown_into);
    __prof_exit(entered);
    return result;
}

/* The first releases of 3.11 call a __getitem__ past the evaluator, once they have specialised its
   caller. That takes a 16-bit version of the function, so this uses all of those up, in 4 ms. */
static bool keep_subscripts_general(void)
{
    static const char program[] = "class Item:\n"
                                  "    def __getitem__(self, index): pass\n"
                                  "exec('def use(item, get):\\n for _ in range(9): pass\\n' +\n"
                                  "     ' item[0]; get.__defaults__ = None\\n' * 64)\n"
                                  "for _ in range(1025):\n"
                                  "    use.__code__ = use.__code__.replace()\n"
                                  "    use(Item(), Item.__getitem__)\n";
    python_object *builtins = python.import("builtins");
    return builtins && python.call_method(builtins, "exec", "s{}", program);
}

bool evaluator_start(void)
{
    if (python.version == 11 && python.release_number < 7 && !keep_subscripts_general())
        return false;
    python.set_evaluator(python.running_interpreter(), evaluate);
    return true;
}
