/* Goes back from the access through the instructions that set its registers, and then on from the
   end of the loop that it is in, since a chase loads the address for its next trip. */
#include "analysis/loops/addresses.h"

#include <string.h>

#include "config.h"
#include "instrumentor/support/strings.h"

#if HAVE_CAPSTONE
#include <capstone/capstone.h>

enum {
    LARGEST_SMALL_INDEX = 4095
};

struct trace {
    csh capstone;
    uint32_t wanted; /* a bit for each general register that the address is made from */
    uint32_t bases;  /* those of them that hold the start of an array that is indexed */
    bool is_stepped; /* one of them has been added to */
    bool has_small_index;
};

static uint32_t bit_of(unsigned name)
{
    static const unsigned short names[][2] = {
        {X86_REG_RAX, X86_REG_EAX},  {X86_REG_RBX, X86_REG_EBX},  {X86_REG_RCX, X86_REG_ECX},
        {X86_REG_RDX, X86_REG_EDX},  {X86_REG_RSI, X86_REG_ESI},  {X86_REG_RDI, X86_REG_EDI},
        {X86_REG_RBP, X86_REG_EBP},  {X86_REG_R8, X86_REG_R8D},   {X86_REG_R9, X86_REG_R9D},
        {X86_REG_R10, X86_REG_R10D}, {X86_REG_R11, X86_REG_R11D}, {X86_REG_R12, X86_REG_R12D},
        {X86_REG_R13, X86_REG_R13D}, {X86_REG_R14, X86_REG_R14D}, {X86_REG_R15, X86_REG_R15D}};
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++)
        if (name == names[i][0] || name == names[i][1])
            return 1U << i;
    return 0;
}

static const x86_op_mem *memory_operand(const cs_insn *instruction)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    for (unsigned i = 0; i < x86->op_count; i++)
        if (x86->operands[i].type == X86_OP_MEM)
            return &x86->operands[i].mem;
    return NULL;
}

static uint32_t bits_of(const uint16_t *names, unsigned count)
{
    uint32_t bits = 0;
    for (unsigned i = 0; i < count; i++)
        bits |= bit_of(names[i]);
    return bits;
}

/* A byte, or what a small mask leaves. */
static bool gives_small_number(const cs_insn *instruction)
{
    const cs_x86_op *source = &instruction->detail->x86.operands[1];
    return (instruction->id == X86_INS_MOVZX && source->size == 1) ||
           (instruction->id == X86_INS_AND && source->type == X86_OP_IMM &&
            (uint64_t)source->imm <= LARGEST_SMALL_INDEX);
}

static bool makes_irregular(struct trace *trace, const cs_insn *instruction)
{
    cs_regs read, written;
    uint8_t read_count, written_count;
    if (cs_regs_access(trace->capstone, instruction, read, &read_count, written, &written_count))
        return false;
    uint32_t set = bits_of(written, written_count) & trace->wanted;
    const x86_op_mem *memory =
        starts_with(instruction->mnemonic, "lea") ? NULL : memory_operand(instruction);
    if (!set)
        return false;
    if (gives_small_number(instruction)) {
        trace->has_small_index = true;
        trace->wanted &= ~set;
        return false;
    }
    if (after_any(instruction->mnemonic, "sar shr and cmov div idiv cvtt vcvtt"))
        return true;
    /* A variable, a spill or an array's descriptor is in one place. */
    if (memory && (bit_of(memory->index) ||
                   (bit_of(memory->base) && memory->base != X86_REG_RBP && !(set & trace->bases))))
        return true;
    uint32_t sources = memory ? bits_of(read, read_count) & set : bits_of(read, read_count);
    trace->is_stepped |= after_any(instruction->mnemonic, "add sub inc dec") || (sources & set);
    trace->bases = set & trace->bases ? trace->bases | sources : trace->bases;
    trace->wanted = (trace->wanted & ~set) | sources;
    return false;
}

static bool jumps_back_over(const cs_insn *jump, const cs_insn *access)
{
    const cs_x86_op *target = jump->detail->x86.operands;
    return *jump->mnemonic == 'j' && target->type == X86_OP_IMM &&
           target->imm <= (int64_t)access->address;
}

static bool returns(const cs_insn *instruction)
{
    return instruction->id == X86_INS_RET;
}

static enum address_kind trace_address(csh capstone, const cs_insn *all, size_t count, size_t at)
{
    const x86_op_mem *memory = memory_operand(&all[at]);
    if (!memory || strstr(all[at].mnemonic, "gather"))
        return memory ? ADDRESS_IRREGULAR : ADDRESS_REGULAR;
    struct trace trace = {capstone, bit_of(memory->base) | bit_of(memory->index),
                          .bases = bit_of(memory->index) ? bit_of(memory->base) : 0};
    size_t end = at;
    while (end < count && !jumps_back_over(&all[end], &all[at]) && !returns(&all[end]))
        end++;
    bool has_loop = end < count && !returns(&all[end]), has_registers = trace.wanted;
    int64_t start = has_loop ? all[end].detail->x86.operands->imm : 0;
    for (size_t i = at; i-- && (int64_t)all[i].address >= start && !returns(&all[i]);)
        if (makes_irregular(&trace, &all[i]))
            return ADDRESS_IRREGULAR;
    for (size_t i = has_loop ? end : at; i-- > at;)
        if (makes_irregular(&trace, &all[i]))
            return ADDRESS_IRREGULAR;
    if (trace.has_small_index && !trace.is_stepped)
        return ADDRESS_IN_SMALL_TABLE;
    /* A short routine with no loop cannot fill a bandwidth, so it waits for one line at a time. */
    if (end < count && !has_loop && has_registers)
        return ADDRESS_IRREGULAR;
    /* Nothing in what looked like its loop moves it on, so its address was made elsewhere. */
    return has_loop && start >= 0 && trace.wanted && !trace.is_stepped ? ADDRESS_IRREGULAR
                                                                       : ADDRESS_REGULAR;
}

enum address_kind kind_of_address(const uint8_t *code, size_t size, size_t end)
{
    static csh capstone;
    if (!capstone && (cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) ||
                      cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON)))
        return ADDRESS_REGULAR;
    cs_insn *all;
    size_t count = cs_disasm(capstone, code, size, 0, 0, &all), at = 0;
    while (at < count && all[at].address + all[at].size != end)
        at++;
    enum address_kind kind = at < count ? trace_address(capstone, all, count, at) : ADDRESS_REGULAR;
    if (count)
        cs_free(all, count);
    return kind;
}
#else
enum address_kind kind_of_address(const uint8_t *code, size_t size, size_t end)
{
    (void)code, (void)size, (void)end;
    return ADDRESS_REGULAR;
}
#endif
