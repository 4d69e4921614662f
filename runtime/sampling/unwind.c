#include "runtime/sampling/unwind.h"

#include <string.h>

#include "runtime/sampling/epilogue.h"

#define BIT(number) ((uint64_t)1 << (number))

void (*rewrite_stack)(struct unwinder *unwinder, pid_t thread, struct stack *stack);
uint64_t (*interpreted_key)(struct memory *memory);
struct code_range (*profrt_undo_detour)(uintptr_t *counter, uintptr_t *stack_pointer);

/* For a JIT's code, and where no epilogue is found: the frame pointer leads to a saved one and a
   return address. A wrong guess ends the walk, since it leads to no code. */
static const struct frame_rule frame_pointer_rule = {
    .base = {SOURCE_REGISTER, REGISTER_FRAME, 16},
    .saved = {[SAVED_RETURN] = {SOURCE_SAVED_IN_FRAME, 0, -8},
              [SAVED_FRAME] = {SOURCE_SAVED_IN_FRAME, 0, -16},
              [SAVED_SPARE] = {SOURCE_UNKNOWN, 0, 0}}};

/* Nearly every rule of a compiler's is this simple, and allocations take many steps. */
static bool is_plain(const struct frame_rule *rule)
{
    bool is = rule->base.type == SOURCE_REGISTER && !rule->is_signal_frame &&
              rule->saved[SAVED_RETURN].type == SOURCE_SAVED_IN_FRAME;
    for (size_t i = 0; i < SAVED_COUNT; i++)
        is &= rule->saved[i].type == SOURCE_UNCHANGED ||
              (rule->saved[i].type == SOURCE_SAVED_IN_FRAME && rule->saved[i].offset < 0);
    return is;
}

/* NULL if none of those that are known to be loaded holds the address. */
static const struct module *checked_module_at(const struct unwinder *unwinder, uintptr_t address)
{
    for (size_t i = 0; i < unwinder->checked_count && i < CHECKED_MODULES; i++)
        if (address >= unwinder->checked[i]->start && address < unwinder->checked[i]->end)
            return unwinder->checked[i];
    return NULL;
}

static const struct module *loaded_module_at(struct unwinder *unwinder, uintptr_t address,
                                             const struct module *likely)
{
    const struct module *module = checked_module_at(unwinder, address);
    if (module)
        return module;
    module = likely && module_is_loaded(&unwinder->memory, likely)
                 ? likely
                 : module_at(&unwinder->memory, address, unwinder->own_rules);
    if (module)
        unwinder->checked[unwinder->checked_count++ % CHECKED_MODULES] = module;
    return module;
}

static const struct cached_rule *find_rule(struct unwinder *unwinder,
                                           const struct registers *registers,
                                           struct cached_rule *cached, const struct module *likely)
{
    uintptr_t address = registers->counter - registers->is_return;
    const struct module *module = loaded_module_at(unwinder, address, likely);
    if (!module || module == likely)
        return module ? cached : NULL;
    cached->address = address;
    cached->module = module;
    cached->generation = unwinder->generation;
    cached->is_guess =
        !frame_rule_find(&unwinder->memory, &unwinder->buffers, module, address, &cached->rule);
    cached->is_plain = !cached->is_guess && is_plain(&cached->rule);
    if (cached->is_guess &&
        !(module->header && epilogue_rule(&unwinder->memory, &unwinder->buffers, module,
                                          registers->counter, registers->is_return, &cached->rule)))
        cached->rule = frame_pointer_rule;
    return cached;
}

static inline const struct cached_rule *rule_at(struct unwinder *unwinder,
                                                const struct registers *registers)
{
    uintptr_t address = registers->counter - registers->is_return,
              hash = address * 0x9E3779B97F4A7C15U >> 40;
    struct cached_rule *cached = unwinder->own_rules ? &unwinder->own_rules[hash % OWN_RULES]
                                                     : &unwinder->rules[hash % CACHED_RULES];
    const struct module *likely =
        cached->address == address && cached->generation == unwinder->generation ? cached->module
                                                                                 : NULL;
    return likely && unwinder->own_rules ? cached : find_rule(unwinder, registers, cached, likely);
}

static bool fetch(struct memory *memory, const struct registers *registers, struct source source,
                  uintptr_t base, uintptr_t *value)
{
    if (source.type == SOURCE_SAVED_IN_FRAME)
        return memory_read(memory, base + (uintptr_t)source.offset, value, sizeof *value);
    if (source.type < SOURCE_SAVED_AT_REGISTER || !(registers->known & BIT(source.number)))
        return false;
    *value = registers->values[source.number] + (uintptr_t)source.offset;
    if (source.type == SOURCE_CALL_STUB) /* each is 16 bytes, and has pushed a word after 11 */
        *value += registers->counter % 16 >= 11 ? 8 : 0;
    return source.type != SOURCE_SAVED_AT_REGISTER ||
           memory_read(memory, *value, value, sizeof *value);
}

/* The kernel does not tell a blocked thread's frame pointer. The frame's top is then found as the
   first word on the stack that returns from a direct call of this very routine. */
static void recover_frame_pointer(struct unwinder *unwinder, struct registers *registers,
                                  uintptr_t routine)
{
#if defined(__x86_64__)
    enum {
        CALL = 0xE8,
        CHUNK = 512,
        FARTHEST = 16384
    };
    uintptr_t words[CHUNK / sizeof(uintptr_t)], start = registers->values[REGISTER_STACK];
    for (uintptr_t chunk = start & -(uintptr_t)CHUNK;
         chunk < start + FARTHEST && memory_read(&unwinder->memory, chunk, words, CHUNK);
         chunk += CHUNK) {
        for (size_t i = 0; i < CHUNK / sizeof *words; i++) {
            uintptr_t slot = chunk + i * sizeof *words;
            unsigned char call[5];
            int32_t distance = (int32_t)(routine - words[i]);
            if (slot > start && words[i] + (uintptr_t)distance == routine &&
                memory_read(&unwinder->memory, words[i] - sizeof call, call, sizeof call) &&
                *call == CALL && !memcmp(call + 1, &distance, sizeof distance)) {
                registers->values[REGISTER_FRAME] = slot - sizeof *words;
                registers->known |= BIT(REGISTER_FRAME);
                return;
            }
        }
    }
#else
    (void)unwinder, (void)registers, (void)routine;
#endif
}

static void undo_detour(struct registers *registers)
{
    registers->callee = profrt_undo_detour ? profrt_undo_detour(&registers->counter,
                                                                &registers->values[REGISTER_STACK])
                                           : (struct code_range){0};
}

static const uintptr_t *slot_of(const struct registers *registers, struct source source,
                                uintptr_t base)
{
    return source.type == SOURCE_SAVED_IN_FRAME
               ? (const uintptr_t *)(base + (uintptr_t)source.offset)
           : source.type == SOURCE_SAVED_AT_REGISTER
               ? (const uintptr_t *)(registers->values[source.number] + (uintptr_t)source.offset)
               : NULL;
}

/* Turns the registers into the caller's. */
static bool step(struct memory *memory, struct registers *registers, const struct frame_rule *rule)
{
    static const uint8_t numbers[SAVED_COUNT] = {REGISTER_RETURN, REGISTER_FRAME, REGISTER_SPARE};
    uintptr_t base, values[SAVED_COUNT] = {0};
    if (!fetch(memory, registers, rule->base, 0, &base) ||
        (base < registers->values[REGISTER_STACK] && !rule->is_signal_frame))
        return false;
    uint64_t known = BIT(REGISTER_STACK);
    for (size_t i = 0; i < SAVED_COUNT; i++) {
        struct source source = rule->saved[i].type == SOURCE_UNCHANGED
                                   ? (struct source){SOURCE_REGISTER, numbers[i], 0}
                                   : rule->saved[i];
        known |= fetch(memory, registers, source, base, &values[i]) ? BIT(numbers[i]) : 0;
    }
    registers->slot = slot_of(registers, rule->saved[SAVED_RETURN], base);
    if (rule->saved[SAVED_FRAME].type != SOURCE_UNCHANGED)
        registers->frame_slot =
            known & BIT(REGISTER_FRAME) ? slot_of(registers, rule->saved[SAVED_FRAME], base) : NULL;
    registers->is_return = !rule->is_signal_frame;
    registers->anchor_number = rule->base.number;
    registers->values[REGISTER_STACK] = base;
    registers->values[REGISTER_FRAME] = values[SAVED_FRAME];
    registers->values[REGISTER_SPARE] = values[SAVED_SPARE];
    registers->known = known & ~BIT(REGISTER_RETURN);
    registers->counter = values[SAVED_RETURN] & (BIT(48) - 1); /* without AArch64's signature */
    undo_detour(registers);
    return known & BIT(REGISTER_RETURN);
}

/* A guess may lead off the stack, to pages that come and go. */
static bool step_by_guess(struct unwinder *unwinder, struct registers *registers,
                          const struct module *module, const struct frame_rule *rule)
{
    struct memory fresh = {0}, *memory = unwinder->own_rules ? &fresh : &unwinder->memory;
    return step(memory, registers, rule) &&
           (!module->header || follows_call(memory, registers->counter));
}

/* Leaves the registers alone if it fails. */
static bool step_by_epilogue(struct unwinder *unwinder, struct registers *registers,
                             struct registers start, const struct module *module)
{
    struct frame_rule rule;
    if (!epilogue_rule(&unwinder->memory, &unwinder->buffers, module, start.counter,
                       start.is_return, &rule) ||
        !step_by_guess(unwinder, &start, module, &rule))
        return false;
    *registers = start;
    return true;
}

static bool leave_frame(struct unwinder *unwinder, struct registers *registers,
                        const struct cached_rule *found)
{
    const struct frame_rule *rule = &found->rule;
    if (rule->saved[SAVED_RETURN].type == SOURCE_NONE)
        return false;
    if (found->is_guess)
        return step_by_guess(unwinder, registers, found->module, rule);
    if (rule->base.number == REGISTER_FRAME && rule->base.type == SOURCE_REGISTER &&
        rule->routine_offset && !(registers->known & BIT(REGISTER_FRAME)))
        recover_frame_pointer(unwinder, registers, found->address - rule->routine_offset);
    /* The epilogue may do without a register that the tables need. */
    if (rule->base.type == SOURCE_UNKNOWN || !(registers->known & BIT(rule->base.number)))
        return step_by_epilogue(unwinder, registers, *registers, found->module);
    if (registers->is_return || rule->is_signal_frame || unwinder->own_rules)
        return step(&unwinder->memory, registers, rule);
    /* The tables of a leaf that is written in assembly may leave out what it pushes. */
    struct registers start = *registers;
    bool has_caller = step(&unwinder->memory, registers, rule);
    return (has_caller && follows_call(&unwinder->memory, registers->counter)) ||
           step_by_epilogue(unwinder, registers, start, found->module) || has_caller;
}

/* What `step` does, for a plain rule, where the frame's last page is known to be there. */
static inline void step_plainly(struct registers *registers, const struct frame_rule *rule,
                                uintptr_t base)
{
    const struct source *saved = rule->saved;
    if (saved[SAVED_FRAME].type != SOURCE_UNCHANGED) {
        registers->frame_slot = (const uintptr_t *)(base + (uintptr_t)saved[SAVED_FRAME].offset);
        registers->values[REGISTER_FRAME] = *registers->frame_slot;
    }
    if (saved[SAVED_SPARE].type != SOURCE_UNCHANGED)
        registers->values[REGISTER_SPARE] =
            *(const uintptr_t *)(base + (uintptr_t)saved[SAVED_SPARE].offset);
    registers->slot = (const uintptr_t *)(base + (uintptr_t)saved[SAVED_RETURN].offset);
    registers->counter = *registers->slot & (BIT(48) - 1);
    registers->values[REGISTER_STACK] = base;
    registers->anchor_number = rule->base.number;
    registers->is_return = true;
}

bool unwind_step(struct unwinder *unwinder, struct registers *registers)
{
    uintptr_t address = registers->counter - registers->is_return;
    const struct cached_rule *found = rule_at(unwinder, registers);
    registers->routine = address - (found ? found->rule.routine_offset : 0);
    registers->anchor_number = REGISTER_STACK;
    registers->was_guess = found && found->is_guess;
    registers->was_outermost = found && found->rule.saved[SAVED_RETURN].type == SOURCE_NONE;
    if (found && found->is_plain && !profrt_undo_detour &&
        registers->known & BIT(found->rule.base.number)) {
        uintptr_t base =
            registers->values[found->rule.base.number] + (uintptr_t)found->rule.base.offset;
        if (base > registers->values[REGISTER_STACK] &&
            is_known_readable(&unwinder->memory, base - 1)) {
            step_plainly(registers, &found->rule, base);
            return true;
        }
    }
    return found && leave_frame(unwinder, registers, found);
}

/* What an MPI call allocates or writes is its own, so only the frame that enters it is kept.
   Starting MPI alone would otherwise take tens of thousands of stacks. */
static void drop_inside_of_mpi(struct stack *stack)
{
    stack->frames[0] = stack->frames[stack->count - 1];
    stack->stack_pointers[0] = stack->stack_pointers[stack->count - 1];
    stack->count = 1;
}

/* A patched function that has left by a tail call is still under way in the tree. */
static void add_callee(struct unwinder *unwinder, const struct registers *registers,
                       struct stack *stack)
{
    uintptr_t start = registers->callee.start;
    const struct module *module = module_at(&unwinder->memory, start, unwinder->own_rules);
    if (!module || stack->count + 1 >= MOST_FRAMES)
        return;
    stack->stack_pointers[stack->count] = registers->values[REGISTER_STACK] - sizeof start;
    stack->frames[stack->count++] = (struct frame){start - module->bias, module->number, 0};
}

static void walk(struct unwinder *unwinder, struct registers *registers, struct stack *stack)
{
    if (!unwinder->own_rules) {
        memory_forget(&unwinder->memory);
        unwinder->checked_count = 0;
    }
    stack->count = 0;
    stack->is_complete = false;
    undo_detour(registers);
    bool was_in_wrapper = true;
    for (uintptr_t address = 0; stack->count < MOST_FRAMES;) {
        if (registers->callee.size && address - registers->callee.start >= registers->callee.size)
            add_callee(unwinder, registers, stack);
        address = registers->counter - registers->is_return;
        const struct cached_rule *found = rule_at(unwinder, registers);
        if (!found)
            return;
        if (unwinder->own_rules && found->module->wraps_mpi && !was_in_wrapper)
            drop_inside_of_mpi(stack);
        was_in_wrapper = found->module->wraps_mpi;
        stack->stack_pointers[stack->count] = registers->values[REGISTER_STACK];
        stack->frames[stack->count++] = (struct frame){
            address - found->module->bias, found->module->number, found->rule.routine_offset};
        stack->is_complete = found->rule.saved[SAVED_RETURN].type == SOURCE_NONE;
        if (!leave_frame(unwinder, registers, found))
            return;
    }
}

void unwind_interrupted(struct unwinder *unwinder, const ucontext_t *context, struct stack *stack)
{
    const mcontext_t *saved = &context->uc_mcontext;
    struct registers registers;
    registers.is_return = false;
#if defined(__x86_64__)
    static const uint8_t order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < sizeof order; i++)
        registers.values[i] = (uintptr_t)saved->gregs[order[i]];
    registers.known = BIT(sizeof order) - 1;
    registers.counter = (uintptr_t)saved->gregs[REG_RIP];
#else
    memcpy(registers.values, saved->regs, sizeof saved->regs);
    registers.values[REGISTER_STACK] = saved->sp;
    registers.known = BIT(REGISTER_COUNT) - 1;
    registers.counter = saved->pc;
#endif
    walk(unwinder, &registers, stack);
    if (rewrite_stack)
        rewrite_stack(unwinder, 0, stack);
}

void unwind_blocked(struct unwinder *unwinder, pid_t thread, uintptr_t counter,
                    uintptr_t stack_pointer, struct stack *stack)
{
    struct registers registers = {
        .counter = counter, .values[REGISTER_STACK] = stack_pointer, .known = BIT(REGISTER_STACK)};
    walk(unwinder, &registers, stack);
    if (rewrite_stack)
        rewrite_stack(unwinder, thread, stack);
}

void registers_of_origin(struct registers *registers, const struct call_origin *origin)
{
    registers->counter = origin->counter;
    registers->values[REGISTER_STACK] = origin->stack;
    registers->values[REGISTER_FRAME] = origin->frame;
    registers->values[REGISTER_SPARE] = origin->spare;
    registers->known = BIT(REGISTER_STACK) | BIT(REGISTER_FRAME) | BIT(REGISTER_SPARE);
    registers->is_return = false;
}

static uint64_t checksum(const struct stack *stack)
{
    uint64_t sum = stack->count;
    for (size_t i = 0; i < stack->count; i++)
        sum = sum * 0x9E3779B97F4A7C15U + stack->frames[i].module;
    return sum;
}

bool unwind_own(struct unwinder *unwinder, const struct call_origin *origin, struct stack *stack)
{
    struct registers registers;
    registers_of_origin(&registers, origin);
    walk(unwinder, &registers, stack);
    if (!rewrite_stack)
        return true;
    uint64_t native = checksum(stack);
    rewrite_stack(unwinder, 0, stack);
    return checksum(stack) == native;
}

void unwinder_forget(struct unwinder *unwinder)
{
    memory_forget(&unwinder->memory);
    unwinder->checked_count = 0;
    unwinder->generation++;
}
