#include "runtime/python/frames.h"

#include <pthread.h>

#include "runtime/format/python_sections.h"
#include "runtime/python/lines.h"
#include "runtime/system/system.h"

enum {
    MOST_THREADS = 65536, /* a list that changes as it is read may seem to have no end */
    MOST_STEPS = 3 * MOST_FRAMES,
    THREAD_BLOCK_SIZE = 1024,
    REFERENCE_TAGS = 3, /* bits that 3.14 keeps in a pointer to code */
};

/* The interpreter knows a thread by its pthread_t, whose block holds the kernel's id here. */
static size_t id_offset;

void frames_start(void)
{
    pid_t id = profrt_gettid();
    while (id_offset < THREAD_BLOCK_SIZE && number_in((void *)pthread_self(), id_offset) != id)
        id_offset += sizeof id;
}

static bool is_state_of(struct memory *memory, uintptr_t state, pid_t thread)
{
    uintptr_t block = state ? reader_word(memory, state + python.layout.thread.pthread) : 0;
    return block && (pid_t)reader_word(memory, block + id_offset) == thread;
}

static uintptr_t state_of(struct python_stack *stack, pid_t thread)
{
    if (!thread)
        return (uintptr_t)python.own_thread();
    uintptr_t *known = &stack->thread_states[thread % KNOWN_THREADS];
    if (is_state_of(stack->memory, *known, thread) && reader_frame(stack->memory, *known))
        return *known;
    void *interpreter = python.main_interpreter();
    uintptr_t state = interpreter ? (uintptr_t)python.first_thread(interpreter) : 0;
    for (size_t i = 0; state && i < MOST_THREADS; i++) {
        /* A state that is made for a new thread has its maker's id until that thread runs. */
        if (is_state_of(stack->memory, state, thread) && reader_frame(stack->memory, state))
            return *known = state;
        state = reader_word(stack->memory, state + THREAD_NEXT);
    }
    return 0;
}

static uintptr_t code_in(const void *frame)
{
    return word_in(frame, python.layout.frame.code) & ~(uintptr_t)REFERENCE_TAGS;
}

static bool is_marker(const void *frame)
{
    return python.version >= 12 && byte_in(frame, python.layout.frame.owner) >= OWNED_BY_C_STACK;
}

/* In bytes from the first; negative if the frame has not begun. */
static int64_t instruction_in(const void *frame)
{
    const struct python_layout *layout = &python.layout;
    if (python.version <= 10)
        return (int64_t)number_in(frame, layout->frame.instruction) * (python.version == 9 ? 1 : 2);
    return (int64_t)(word_in(frame, layout->frame.instruction) - code_in(frame) -
                     layout->code.instructions);
}

static uint64_t line_of(struct python_stack *stack, const struct function *function,
                        uintptr_t table, int64_t instruction)
{
    uint64_t key = profrt_pair_key(function->key + (uint64_t)instruction, table);
    struct cached_line *cached = &stack->lines[key % CACHED_LINES];
    if (cached->key == key)
        return cached->line;
    size_t size = reader_word(stack->memory, table + OBJECT_LENGTH);
    size = size < LONGEST_LINE_TABLE ? size : LONGEST_LINE_TABLE;
    const uint8_t *bytes = reader_view(stack->memory, table + BYTES_DATA, stack->line_table, size);
    int64_t line =
        function->first_line + line_in_table(python.version, bytes, bytes ? size : 0, instruction);
    cached->key = key;
    return cached->line = line > 0 && line <= (int64_t)PYTHON_LINE_MASK ? (uint64_t)line : 0;
}

/* The last code object that was read, since a recursion repeats it. */
struct seen_code {
    uintptr_t address, line_table;
    struct function *function;
};

static bool add_frame(struct python_stack *stack, const void *frame, struct seen_code *seen)
{
    if (!seen->function || seen->address != code_in(frame)) {
        char copy[LAYOUT_EXTENT];
        size_t lines = python.layout.code.lines;
        const void *code =
            reader_view(stack->memory, code_in(frame), copy, lines + sizeof(uintptr_t));
        struct function *function = function_of(stack->memory, code, &stack->strings);
        if (!function)
            return false;
        *seen = (struct seen_code){code_in(frame), word_in(code, lines), function};
    }
    struct function *function = seen->function;
    if (function->is_hidden)
        return true;
    if (!function->is_in_stack)
        function->is_in_stack = true;
    uint64_t line = line_of(stack, function, seen->line_table, instruction_in(frame));
    stack->frames[stack->count++] = (struct python_frame){function->key | line, NO_ANCHOR};
    return true;
}

/* Up to 3.10 each frame has a call of the interpreter to itself. Later, a call runs several. */
static bool begins_evaluation(const void *frame)
{
    return python.version == 11 ? byte_in(frame, python.layout.frame.is_entry)
                                : python.version <= 10 || is_marker(frame);
}

static const void *view_frame(struct memory *memory, uintptr_t address, char *copy)
{
    const struct python_layout *layout = &python.layout;
    return reader_view(memory, address, copy,
                       layout->frame.owner ? layout->frame.owner + 1UL
                                           : layout->frame.instruction + sizeof(int32_t));
}

/* As it ends, the interpreter unmaps the frames of threads that are still running. */
static void forget_if_ending(struct memory *memory)
{
    if (!python.is_initialized())
        memory_forget(memory);
}

void frames_read(struct python_stack *stack, struct memory *memory, pid_t thread)
{
    const struct python_layout *layout = &python.layout;
    stack->memory = memory;
    forget_if_ending(memory);
    uintptr_t state = state_of(stack, thread), address = state ? reader_frame(memory, state) : 0;
    bool has_c_frames = address && (python.version == 10 || python.version == 11);
    uintptr_t c_frame = has_c_frames ? reader_word(memory, state + layout->thread.c_frame) : 0;
    struct seen_code seen = {0};
    size_t anchored = stack->count = 0;
    for (size_t step = 0; address && stack->count < MOST_FRAMES && step < MOST_STEPS; step++) {
        char copy[LAYOUT_EXTENT];
        const void *frame = view_frame(memory, address, copy);
        if (!frame || !(is_marker(frame) || add_frame(stack, frame, &seen)))
            break;
        if (begins_evaluation(frame)) {
            /* 3.9 leaves nothing on the C stack, so its calls are only numbered. */
            for (; anchored < stack->count; anchored++)
                stack->frames[anchored].anchor = has_c_frames          ? c_frame
                                                 : python.version == 9 ? step
                                                                       : address;
            c_frame = has_c_frames ? reader_word(memory, c_frame + layout->previous_c_frame) : 0;
        }
        address = word_in(frame, layout->frame.previous);
    }
    stack->is_complete = !address;
}

uint64_t frames_key(struct memory *memory, uint64_t seed)
{
    const struct python_layout *layout = &python.layout;
    forget_if_ending(memory);
    uintptr_t state = (uintptr_t)python.own_thread();
    uintptr_t address = state ? reader_frame(memory, state) : 0;
    for (size_t step = 0; address && step < MOST_STEPS; step++) {
        const void *frame = view_frame(memory, address, NULL);
        if (!frame)
            break;
        if (!is_marker(frame))
            seed = profrt_pair_key(seed + code_in(frame), (uint64_t)instruction_in(frame));
        address = word_in(frame, layout->frame.previous);
    }
    return seed;
}

struct function *frames_running_function(void)
{
    for (const void *frame = (void *)running_frame(); frame;
         frame = (void *)word_in(frame, python.layout.frame.previous)) {
        struct function *function = is_marker(frame) ? NULL : function_of_running(code_in(frame));
        if (function && !function->is_hidden)
            return function;
    }
    return NULL;
}
