/* The tables are those of the Linux Standard Base, and the instructions those of DWARF's section
   6.4. Only the registers that lead to callers are followed. */
#include "runtime/sampling/frame_rule.h"

#include "runtime/format/cursor.h"
#include "runtime/sampling/debug_frame.h"

enum instruction {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0A,
    CFA_RESTORE_STATE = 0x0B,
    CFA_DEFINE = 0x0C,
    CFA_DEFINE_REGISTER = 0x0D,
    CFA_DEFINE_OFFSET = 0x0E,
    CFA_DEFINE_EXPRESSION = 0x0F,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_SIGNED = 0x11,
    CFA_DEFINE_SIGNED = 0x12,
    CFA_DEFINE_OFFSET_SIGNED = 0x13,
    CFA_VALUE_EXPRESSION = 0x16,
    CFA_TOGGLE_SIGNING = 0x2D,
    CFA_ARGUMENTS_SIZE = 0x2E,
    /* These hold an operand in their low six bits. */
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0,
};

enum {
    OP_DEREFERENCE = 0x06,
    OP_FIRST_REGISTER = 0x70,
    MOST_REMEMBERED = 4,
};

/* What the routines of one compilation share. */
struct common {
    uint64_t code_unit;
    int64_t data_unit;
    size_t address_size;
    bool has_extra_data;
    struct cursor instructions;
};

struct machine {
    const struct common *common;
    struct frame_rule *rule, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
    uint64_t position;
};

static uint64_t fixed_number(struct cursor *in, size_t size)
{
    uint64_t number = 0;
    cursor_bytes(in, &number, size);
    return number;
}

static int64_t signed_number(struct cursor *in)
{
    const unsigned char *start = in->next;
    uint64_t number = cursor_number(in);
    size_t bits = 7 * (size_t)(in->next - start);
    return (int64_t)(bits && bits < 64 && number >> (bits - 1) ? number | UINT64_MAX << bits
                                                               : number);
}

static struct cursor take_block(struct cursor *in)
{
    size_t size = cursor_number(in);
    if (size > cursor_left(in)) {
        cursor_fail(in);
        size = 0;
    }
    in->next += size;
    return cursor_over(in->next - size, size);
}

static size_t encoded_size(uint64_t encoding)
{
    return (encoding & 7) == 2 ? 2 : (encoding & 7) == 3 ? 4 : 8;
}

/* A longer entry is cut, which loses only the end of a huge routine. */
static struct cursor entry_at(struct memory *memory, uintptr_t address, void *buffer, size_t room)
{
    uint32_t size = 0;
    memory_read(memory, address, &size, sizeof size);
    size_t kept = memory->copier && size > room ? room : size;
    const void *bytes = memory_view(memory, address + sizeof size, buffer, kept);
    return cursor_over(bytes ? bytes : buffer, bytes ? kept : 0);
}

static bool read_common(struct cursor in, struct common *common, struct frame_rule *rule)
{
    uint64_t identifier = fixed_number(&in, 4), version = fixed_number(&in, 1);
    const char *features = cursor_text(&in);
    if (version >= 4)
        fixed_number(&in, 2); /* the sizes of an address and of a segment */
    common->code_unit = cursor_number(&in);
    common->data_unit = signed_number(&in);
    uint64_t return_register = version == 1 ? fixed_number(&in, 1) : cursor_number(&in);
    common->address_size = sizeof(void *);
    common->has_extra_data = *features == 'z';
    struct cursor extra = common->has_extra_data ? take_block(&in) : cursor_over(in.next, 0);
    for (; *features; features++) {
        if (*features == 'R')
            common->address_size = encoded_size(fixed_number(&extra, 1));
        else if (*features == 'P')
            fixed_number(&extra, encoded_size(fixed_number(&extra, 1)));
        else if (*features == 'L')
            fixed_number(&extra, 1);
        rule->is_signal_frame |= *features == 'S';
    }
    common->instructions = in;
    return !in.failed && (!identifier || identifier == UINT32_MAX) &&
           return_register == REGISTER_RETURN;
}

static struct source source_of(enum source_type type, uint64_t number, int64_t offset)
{
    if (number >= REGISTER_COUNT || offset != (int32_t)offset)
        return (struct source){.type = SOURCE_UNKNOWN};
    return (struct source){(uint8_t)type, (uint8_t)number, (int32_t)offset};
}

/* Compilers write only a register and an offset, perhaps dereferenced. The linker writes one more
   expression, for its call stubs, which goes on with the program counter. */
static struct source read_expression(struct cursor *in, bool is_address)
{
    struct cursor expression = take_block(in);
    uint64_t number = fixed_number(&expression, 1) - OP_FIRST_REGISTER;
    int64_t offset = signed_number(&expression);
    if (!cursor_left(&expression))
        return source_of(is_address ? SOURCE_SAVED_AT_REGISTER : SOURCE_REGISTER, number, offset);
    uint64_t next = fixed_number(&expression, 1);
    if (!is_address && next == OP_DEREFERENCE && !cursor_left(&expression))
        return source_of(SOURCE_SAVED_AT_REGISTER, number, offset);
    return source_of(next == OP_FIRST_REGISTER + REGISTER_RETURN ? SOURCE_CALL_STUB
                                                                 : SOURCE_UNKNOWN,
                     number, offset);
}

static size_t slot_of(uint64_t number)
{
    return number == REGISTER_RETURN  ? SAVED_RETURN
           : number == REGISTER_FRAME ? SAVED_FRAME
           : number == REGISTER_SPARE ? SAVED_SPARE
                                      : SAVED_COUNT;
}

static int64_t scaled(const struct machine *machine, int64_t units)
{
    return (int64_t)((uint64_t)units * (uint64_t)machine->common->data_unit);
}

/* The instructions that say where one register is. */
static void describe_register(struct machine *machine, struct cursor *in, unsigned instruction,
                              uint64_t number)
{
    size_t slot = slot_of(number);
    struct source source = {.type = instruction == CFA_UNDEFINED ? SOURCE_NONE : SOURCE_UNCHANGED};
    if (instruction == CFA_OFFSET_EXTENDED)
        source = source_of(SOURCE_SAVED_IN_FRAME, 0, scaled(machine, (int64_t)cursor_number(in)));
    else if (instruction == CFA_OFFSET_SIGNED)
        source = source_of(SOURCE_SAVED_IN_FRAME, 0, scaled(machine, signed_number(in)));
    else if (instruction == CFA_REGISTER)
        source = source_of(SOURCE_REGISTER, cursor_number(in), 0);
    else if (instruction == CFA_EXPRESSION || instruction == CFA_VALUE_EXPRESSION)
        source = read_expression(in, instruction == CFA_EXPRESSION);
    else if (instruction == CFA_RESTORE_EXTENDED && slot < SAVED_COUNT)
        source = machine->initial.saved[slot];
    if (slot < SAVED_COUNT)
        machine->rule->saved[slot] = source;
}

static void describe_base(struct machine *machine, struct cursor *in, unsigned instruction)
{
    struct source *base = &machine->rule->base;
    bool keeps_register =
        instruction == CFA_DEFINE_OFFSET || instruction == CFA_DEFINE_OFFSET_SIGNED;
    uint64_t number = keeps_register ? base->number : cursor_number(in);
    int64_t offset = instruction == CFA_DEFINE_REGISTER ? base->offset
                     : instruction >= CFA_DEFINE_SIGNED ? scaled(machine, signed_number(in))
                                                        : (int64_t)cursor_number(in);
    *base = source_of(SOURCE_REGISTER, number, offset);
}

static void execute(struct machine *machine, struct cursor *in, unsigned instruction)
{
    switch (instruction) {
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->position +=
            machine->common->code_unit * fixed_number(in, 1UL << (instruction - CFA_ADVANCE_1));
        break;
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_SIGNED:
    case CFA_RESTORE_EXTENDED:
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
    case CFA_REGISTER:
    case CFA_EXPRESSION:
    case CFA_VALUE_EXPRESSION:
        describe_register(machine, in, instruction, cursor_number(in));
        break;
    case CFA_DEFINE:
    case CFA_DEFINE_SIGNED:
    case CFA_DEFINE_REGISTER:
    case CFA_DEFINE_OFFSET:
    case CFA_DEFINE_OFFSET_SIGNED:
        describe_base(machine, in, instruction);
        break;
    case CFA_DEFINE_EXPRESSION:
        machine->rule->base = read_expression(in, false);
        break;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MOST_REMEMBERED)
            cursor_fail(in);
        else
            machine->remembered[machine->remembered_count++] = *machine->rule;
        break;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count)
            *machine->rule = machine->remembered[--machine->remembered_count];
        break;
    case CFA_ARGUMENTS_SIZE:
        cursor_number(in);
        break;
    case CFA_NOP:
    case CFA_TOGGLE_SIGNING:
        break;
    default:
        cursor_fail(in);
    }
}

static bool run_to(struct machine *machine, struct cursor in, uint64_t position)
{
    while (cursor_left(&in) && machine->position <= position) {
        unsigned byte = *in.next++, operand = byte & 0x3F;
        if (byte >= CFA_RESTORE)
            describe_register(machine, &in, CFA_RESTORE_EXTENDED, operand);
        else if (byte >= CFA_OFFSET)
            describe_register(machine, &in, CFA_OFFSET_EXTENDED, operand);
        else if (byte >= CFA_ADVANCE)
            machine->position += machine->common->code_unit * operand;
        else
            execute(machine, &in, byte);
    }
    return !in.failed;
}

/* Every linker writes the index in one encoding: sorted pairs of 32-bit distances from its start.
   Returns the entry of the last routine that starts at or before the address, or 0. */
static uintptr_t find_entry(struct memory *memory, uintptr_t table, uintptr_t address,
                            uintptr_t *routine)
{
    struct {
        char encodings[4];
        uint32_t frames, count;
    } head;
    if (!memory_read(memory, table, &head, sizeof head) ||
        memcmp(head.encodings, "\x01\x1b\x03\x3b", 4) != 0)
        return 0;
    uintptr_t entry = 0;
    for (size_t low = 0, high = head.count; low < high;) {
        size_t middle = (low + high) / 2;
        int32_t pair[2];
        if (!memory_read(memory, table + sizeof head + middle * sizeof pair, pair, sizeof pair))
            return 0;
        if (table + (uintptr_t)pair[0] > address) {
            high = middle;
            continue;
        }
        *routine = table + (uintptr_t)pair[0];
        entry = table + (uintptr_t)pair[1];
        low = middle + 1;
    }
    return entry;
}

/* `shared` is 0 if the entry gives the distance back to the one that it shares. */
static bool read_rule(struct memory *memory, struct frame_buffers *buffers, uintptr_t entry,
                      uintptr_t shared, uintptr_t offset, struct frame_rule *rule)
{
    *rule = (struct frame_rule){.base.type = SOURCE_UNKNOWN, .routine_offset = (uint32_t)offset};
    struct cursor in = entry_at(memory, entry, buffers->routine, sizeof buffers->routine);
    uintptr_t distance = fixed_number(&in, 4);
    shared = shared ?: entry + sizeof(uint32_t) - distance;
    struct common common;
    if (in.failed || !read_common(entry_at(memory, shared, buffers->common, sizeof buffers->common),
                                  &common, rule))
        return false;
    fixed_number(&in, common.address_size);
    if (offset >= fixed_number(&in, common.address_size))
        return false;
    if (common.has_extra_data)
        take_block(&in);
    struct machine machine = {.common = &common, .rule = rule};
    if (!run_to(&machine, common.instructions, 0))
        return false;
    machine.initial = *rule;
    return run_to(&machine, in, offset);
}

bool frame_rule_find(struct memory *memory, struct frame_buffers *buffers,
                     const struct module *module, uintptr_t address, struct frame_rule *rule)
{
    uintptr_t routine = 0, entry = find_entry(memory, module->frame_table, address, &routine);
    if (entry && read_rule(memory, buffers, entry, 0, address - routine, rule))
        return true;
    struct debug_frame_entry found;
    return debug_frame_find(module, address, &found) &&
           read_rule(memory, buffers, found.entry, found.common, address - found.routine, rule);
}
