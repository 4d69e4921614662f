#include "runtime/python/stacks.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <sys/auxv.h>

#include "runtime/format/pages.h"
#include "runtime/format/python_sections.h"
#include "runtime/python/frames.h"
#include "runtime/record/interpreter_code.h"

/* Some of a module's code. */
struct range {
    uint32_t module;
    uintptr_t start, size;
};

static struct range evaluation, interpreter, executable, thread_storage, runtime;
static uint32_t python_module;
static atomic_bool knows_collector;

struct rewriter {
    size_t count, python_frames_used;
    struct frame frames[2 * MOST_FRAMES + 2]; /* the result, innermost first */
    struct python_stack python;
};

/* Threads may be many and brief, but few are walked at one moment. */
enum {
    MOST_AT_ONCE = 256
};

static struct slot {
    atomic_flag is_in_use;
    struct rewriter *rewriter;
} slots[MOST_AT_ONCE];

static bool holds(const struct range *range, const struct frame *frame)
{
    return frame->module == range->module && frame->offset - range->start < range->size;
}

static bool is_interpreters(const struct frame *frame)
{
    return holds(&interpreter, frame) || holds(&executable, frame);
}

static void add_python(struct rewriter *rewriter, uint64_t address)
{
    rewriter->frames[rewriter->count++] = (struct frame){address, python_module, 0};
}

static void add_python_frames(struct rewriter *rewriter, uintptr_t last_anchor)
{
    const struct python_stack *stack = &rewriter->python;
    for (size_t *at = &rewriter->python_frames_used;
         *at < stack->count && stack->frames[*at].anchor <= last_anchor; ++*at)
        add_python(rewriter, stack->frames[*at].address);
}

/* Whoever runs the interpreter's own code then is taken to hold its lock. */
static bool is_collecting(struct memory *memory)
{
    uintptr_t state = knows_collector ? (uintptr_t)python.main_interpreter() : 0;
    return state && (int32_t)reader_word(memory, state + python.layout.collector.is_collecting);
}

/* `end` follows the interpreter's outermost frame, and `first` is its innermost. */
static void merge(struct rewriter *rewriter, const struct stack *stack, size_t first, size_t end)
{
    uintptr_t evaluations = 0;
    size_t count = rewriter->python.is_complete || !end ? stack->count : end;
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &stack->frames[i];
        if (i < first || i >= end || !is_interpreters(frame)) {
            /* prof's frame between two of the interpreter's only counts a call. */
            if (!(i > first && i < end && holds(&runtime, frame) && is_interpreters(frame - 1)))
                rewriter->frames[rewriter->count++] = *frame;
        } else if (i + 1 == end && stack->is_complete) {
            add_python_frames(rewriter, NO_ANCHOR);
        } else if (python.version == 9) {
            if (holds(&evaluation, frame))
                add_python_frames(rewriter, evaluations++);
        } else if (i + 1 < stack->count) {
            add_python_frames(rewriter, stack->stack_pointers[i + 1] - 1);
        }
    }
    add_python_frames(rewriter, NO_ANCHOR);
}

static void rewrite_with(struct rewriter *rewriter, struct unwinder *unwinder, pid_t thread,
                         struct stack *stack, size_t first, size_t end)
{
    struct python_stack *interpreted = &rewriter->python;
    frames_read(interpreted, &unwinder->memory, thread);
    bool has_functions = interpreted->count;
    if (!has_functions && !end)
        return;
    if (!has_functions)
        interpreted->frames[interpreted->count++] = (struct python_frame){PYTHON_INTERPRETER, 0};
    rewriter->count = rewriter->python_frames_used = 0;
    if (end && !first && is_collecting(&unwinder->memory))
        add_python(rewriter, PYTHON_COLLECTOR);
    merge(rewriter, stack, first, end);

    /* Python's own list leads past native code that cannot be unwound, and past a deep stack. */
    if (has_functions && interpreted->is_complete && !stack->is_complete) {
        add_python(rewriter, PYTHON_INTERPRETER);
        stack->is_complete = true;
    }
    if (!interpreted->is_complete || rewriter->count > MOST_FRAMES)
        stack->is_complete = false;
    stack->count = rewriter->count < MOST_FRAMES ? rewriter->count : MOST_FRAMES;
    memcpy(stack->frames, rewriter->frames, stack->count * sizeof *stack->frames);
}

static void rewrite(struct unwinder *unwinder, pid_t thread, struct stack *stack)
{
    /* A shared libpython spends some of its time in the loader, to find its thread's state. */
    if (stack->count > 1 && holds(&thread_storage, stack->frames) &&
        is_interpreters(stack->frames + 1))
        stack->frames[0] = stack->frames[1];
    /* Readers take a complete stack's last frame for the start of the thread, so that stays. */
    size_t first = 0, end = stack->count - (stack->count && stack->is_complete);
    while (end && !is_interpreters(&stack->frames[end - 1]))
        end--;
    while (first < end && !is_interpreters(&stack->frames[first]))
        first++;
    if (!end && stack->is_complete)
        return;
    struct slot *slot = slots;
    while (atomic_flag_test_and_set(&slot->is_in_use))
        if (++slot == slots + MOST_AT_ONCE)
            return;
    if (slot->rewriter || (slot->rewriter = pages_new(sizeof *slot->rewriter)))
        rewrite_with(slot->rewriter, unwinder, thread, stack, first, end);
    atomic_flag_clear(&slot->is_in_use);
}

static const struct module *module_of(const void *address)
{
    return module_at(&(struct memory){0}, (uintptr_t)address, true);
}

static struct range whole(const struct module *module)
{
    return module ? (struct range){module->number, 0, UINTPTR_MAX} : (struct range){0};
}

static struct range function_at(const void *address)
{
    const struct module *module = module_of(address);
    const ElfW(Sym) *symbol = NULL;
    if (!module || !dladdr1(address, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return (struct range){0};
    return (struct range){module->number, symbol->st_value, symbol->st_size};
}

/* A program that has the interpreter linked into it has code of its own in the same file. */
static struct range whole_if_pythons(const void *address, struct range otherwise)
{
    const struct module *module = module_of(address);
    return module &&
                   !fnmatch("?(lib|platform-)python?([0-9]*)", basename(module->path), FNM_EXTMATCH)
               ? whole(module)
               : otherwise;
}

void stacks_start(void)
{
    const struct module *module = module_add_named(PYTHON_MODULE);
    if (!module)
        return;
    python_module = module->number;
    evaluation = function_at(python.evaluate);
    interpreter = whole_if_pythons(python.evaluate, evaluation);
    executable = whole_if_pythons((const void *)getauxval(AT_ENTRY), interpreter);
    thread_storage = function_at(dlsym(RTLD_DEFAULT, "__tls_get_addr"));
    runtime = whole(module_of(stacks_start));
    if (interpreter.size == UINTPTR_MAX) {
        module = module_of(python.evaluate);
        profrt_interpreter_code = (struct interpreter_code){
            module->start, module->end - module->start, executable.module != interpreter.module};
    }
    frames_start();
    rewrite_stack = rewrite;
}

void stacks_find_collector(void)
{
    int32_t threshold =
        number_in(python.main_interpreter(), python.layout.collector.first_threshold);
    knows_collector = threshold == (python.version < 13 ? 700 : 2000);
}
