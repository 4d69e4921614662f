/* Every way from an instruction to a return undoes the frame alike. So any one is followed, on
   paper, with each register known in terms of the registers at the start. Instructions that cannot
   take part in an epilogue are passed over. */
#include "runtime/sampling/epilogue.h"

#if defined(__x86_64__)
#include "runtime/x86/decode.h"

enum {
    MOST_INSTRUCTIONS = 10000,
    MOST_WAYS = 32,
    MOST_STORES = 16,
    BRANCH_BITS = 4096,
    WINDOW = 512,
    /* The processor's numbers. */
    BX = 3,
    SP = 4,
    BP = 5,
    GENERAL_REGISTERS = 16,
};

enum outcome {
    GOES_ON,
    RETURNS,
    DEAD_END
};

struct machine {
    uintptr_t counter;
    struct source values[GENERAL_REGISTERS];
    struct store {
        struct source address, value;
    } stores[MOST_STORES];
    size_t store_count;
    struct source called_at; /* the highest stack pointer at a call */
};

static const struct source unknown = {.type = SOURCE_UNKNOWN};

static struct source plus(struct source value, int64_t amount)
{
    int64_t offset = value.offset + amount;
    if (value.type != SOURCE_REGISTER || offset != (int32_t)offset)
        return unknown;
    return (struct source){SOURCE_REGISTER, value.number, (int32_t)offset};
}

static struct store *store_at(struct machine *machine, struct source address)
{
    for (struct store *each = machine->stores; each < machine->stores + machine->store_count;
         each++)
        if (each->address.number == address.number && each->address.offset == address.offset)
            return each;
    return NULL;
}

static struct source load(struct machine *machine, struct source address)
{
    if (address.type != SOURCE_REGISTER)
        return unknown;
    const struct store *stored = store_at(machine, address);
    return stored ? stored->value
                  : (struct source){SOURCE_SAVED_AT_REGISTER, address.number, address.offset};
}

/* The first stores are those of a prologue, which are the ones that matter. */
static void store(struct machine *machine, struct source address, struct source value)
{
    if (address.type != SOURCE_REGISTER)
        return;
    struct store *place = store_at(machine, address);
    if (!place && machine->store_count < MOST_STORES)
        place = &machine->stores[machine->store_count++];
    if (place)
        *place = (struct store){address, value};
}

static void push(struct machine *machine, struct source value)
{
    machine->values[SP] = plus(machine->values[SP], -8);
    store(machine, machine->values[SP], value);
}

static struct source pop(struct machine *machine)
{
    struct source value = load(machine, machine->values[SP]);
    machine->values[SP] = plus(machine->values[SP], 8);
    return value;
}

static struct source address_of(const struct machine *machine, const uint8_t *code,
                                const struct x86_instruction *op)
{
    if (op->is_rip_relative || op->segment)
        return unknown;
    struct x86_address address = x86_address_of(code, op);
    return address.base == X86_NO_REGISTER || address.index != X86_NO_REGISTER
               ? unknown
               : plus(machine->values[address.base], address.distance);
}

/* The instructions on whole registers that have a ModRM byte. */
static void move(struct machine *machine, const uint8_t *code, const struct x86_instruction *op)
{
    struct source *named = &machine->values[op->reg | (op->rex & 4) << 1];
    struct source *other = &machine->values[(code[op->modrm_at] & 7) | (op->rex & 1) << 3];
    if (op->has_memory_operand) {
        if (op->opcode == 0x8B)
            *named = load(machine, address_of(machine, code, op));
        else if (op->opcode == 0x8D)
            *named = address_of(machine, code, op);
        else if (op->opcode == 0x89)
            store(machine, address_of(machine, code, op), *named);
    } else if (op->opcode == 0x89) {
        *other = *named;
    } else if (op->opcode == 0x8B) {
        *named = *other;
    } else if ((op->opcode == 0x81 || op->opcode == 0x83) && op->reg != 7) { /* 7 compares */
        int64_t amount = x86_immediate(code, op);
        *other = op->reg == 0   ? plus(*other, amount)
                 : op->reg == 5 ? plus(*other, -amount)
                                : unknown;
    } else if (op->opcode < 0x38) { /* arithmetic between registers */
        *(op->opcode & 2 ? named : other) = unknown;
    }
}

static void note_call(struct machine *machine)
{
    struct source now = machine->values[SP], *highest = &machine->called_at;
    if (now.type == SOURCE_REGISTER &&
        (highest->type != SOURCE_REGISTER || highest->number != now.number ||
         highest->offset < now.offset))
        *highest = now;
}

/* A routine that calls has a frame, if only to align the stack. So this way has most likely run on
   from a call that never returns, into the next routine. */
static bool has_run_on(const struct machine *machine)
{
    struct source now = machine->values[SP], called = machine->called_at;
    return called.type == SOURCE_REGISTER && called.number == now.number &&
           called.offset >= now.offset;
}

static enum outcome execute(struct machine *machine, const uint8_t *code,
                            const struct x86_instruction *op)
{
    struct source *in_opcode = &machine->values[(op->opcode & 7) | (op->rex & 1) << 3];
    switch (op->opcode) {
    case 0x50 ... 0x57:
        push(machine, *in_opcode);
        break;
    case 0x58 ... 0x5F:
        *in_opcode = pop(machine);
        break;
    case 0x68: /* push a number, or the flags */
    case 0x6A:
    case 0x9C:
        push(machine, unknown);
        break;
    case 0x8F:
    case 0x9D:
        pop(machine);
        break;
    case 0xC9: /* leave */
        machine->values[SP] = machine->values[BP];
        machine->values[BP] = pop(machine);
        break;
    case 0xE8:
        note_call(machine);
        break;
    case 0xE9:
    case 0xEB:
        machine->counter += (uintptr_t)x86_immediate(code, op);
        break;
    case 0xC2:
    case 0xC3:
        return RETURNS;
    case 0xCC:
    case 0xF4:
        return DEAD_END;
    case 0xFF: /* 4 jumps: through the global offset table to a routine, or else to who knows where
                */
        if (op->reg == 2)
            note_call(machine);
        if (op->reg == 6)
            push(machine, unknown);
        return op->reg != 4 ? GOES_ON : op->is_rip_relative ? RETURNS : DEAD_END;
    default:
        if (op->is_wide && op->modrm_at)
            move(machine, code, op);
    }
    return GOES_ON;
}

/* A branch goes forward if it can, and the other way at each later visit, so no loop holds us. */
static void branch(struct machine *machine, int64_t distance, unsigned char *visits)
{
    size_t bit = (machine->counter * 0x9E3779B97F4A7C15U >> 40) % BRANCH_BITS;
    bool is_again = visits[bit / 8] >> bit % 8 & 1;
    visits[bit / 8] ^= (unsigned char)(1 << bit % 8);
    if ((distance > 0) != is_again)
        machine->counter += (uintptr_t)distance;
}

static enum outcome advance(struct machine *machine, const uint8_t *code, size_t size,
                            unsigned char *visits)
{
    struct x86_instruction op;
    if (!x86_decode(code, size, &op))
        return DEAD_END;
    machine->counter += op.length;
    if (op.encoding != X86_LEGACY || op.map > 1)
        return GOES_ON;
    if (op.opcode >> 4 == (op.map ? 8 : 7))
        branch(machine, x86_immediate(code, &op), visits);
    else if (!op.map)
        return execute(machine, code, &op);
    return op.opcode == 0x0B ? DEAD_END : GOES_ON; /* ud2 */
}

static void reset(struct machine *machine, uintptr_t counter, bool is_return)
{
    static const uint8_t in_dwarf[GENERAL_REGISTERS] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                        8, 9, 10, 11, 12, 13, 14, 15};
    machine->counter = counter;
    machine->store_count = 0;
    for (size_t i = 0; i < GENERAL_REGISTERS; i++)
        machine->values[i] = (struct source){SOURCE_REGISTER, in_dwarf[i], 0};
    machine->called_at = is_return ? machine->values[SP] : unknown;
}

static bool make_rule(const struct machine *machine, struct frame_rule *rule)
{
    struct source base = plus(machine->values[SP], 8);
    if (base.type != SOURCE_REGISTER || (base.number == REGISTER_STACK && base.offset <= 0))
        return false;
    *rule = (struct frame_rule){.base = base,
                                .saved = {[SAVED_RETURN] = {SOURCE_SAVED_IN_FRAME, 0, -8},
                                          [SAVED_FRAME] = machine->values[BP],
                                          [SAVED_SPARE] = machine->values[BX]}};
    return true;
}

bool epilogue_rule(struct memory *memory, struct frame_buffers *buffers,
                   const struct module *module, uintptr_t counter, bool is_return,
                   struct frame_rule *rule)
{
    unsigned char *visits = memset(buffers->routine + WINDOW, 0, BRANCH_BITS / 8);
    struct machine machine;
    reset(&machine, counter, is_return);
    bool is_found = false;
    const uint8_t *window = NULL;
    uintptr_t start = 0, end = 0;
    for (int i = 0, ways = 0; i < MOST_INSTRUCTIONS && ways < MOST_WAYS; i++) {
        uintptr_t at = machine.counter;
        enum outcome outcome = DEAD_END;
        if (at >= module->start && at < module->end) {
            if (!window || at < start || (at + X86_LONGEST > end && end < module->end)) {
                start = at;
                end = module->end - at < WINDOW ? module->end : at + WINDOW;
                if (!(window = memory_view(memory, start, buffers->routine, end - start)))
                    return false;
            }
            outcome = advance(&machine, window + (at - start), end - at, visits);
        }
        if (outcome == GOES_ON)
            continue;
        if (outcome == RETURNS && make_rule(&machine, rule)) {
            is_found = true;
            if (!has_run_on(&machine))
                break;
        }
        reset(&machine, counter, is_return);
        ways++;
    }
    return is_found;
}

bool follows_call(struct memory *memory, uintptr_t address)
{
    uint8_t code[7];
    if (!memory_read(memory, address - sizeof code, code, sizeof code))
        return false;
    struct x86_instruction op;
    for (size_t length = 2; length <= sizeof code; length++)
        if (x86_decode(code + sizeof code - length, length, &op) && op.length == length &&
            !op.map && (op.opcode == 0xE8 || (op.opcode == 0xFF && op.reg == 2)))
            return true;
    return false;
}

#else

bool epilogue_rule(struct memory *memory, struct frame_buffers *buffers,
                   const struct module *module, uintptr_t counter, bool is_return,
                   struct frame_rule *rule)
{
    (void)memory, (void)buffers, (void)module, (void)counter, (void)is_return, (void)rule;
    return false;
}

bool follows_call(struct memory *memory, uintptr_t address)
{
    (void)memory, (void)address;
    return true;
}

#endif
