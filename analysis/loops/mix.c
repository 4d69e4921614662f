/* Capstone names each instruction. The counting run's decoder, which knows lengths but no names,
   finds where instructions start, and stands in for Capstone on the AVX-512 that it lacks. */
#include "analysis/loops/mix.h"

#include <string.h>

#include "analysis/loops/addresses.h"
#include "analysis/support/text.h"
#include "analysis/symbols/binary.h"
#include "config.h"
#include "runtime/format/jit_sections.h"
#include "runtime/x86/decode.h"

#if HAVE_CAPSTONE
#include <capstone/capstone.h>
#endif

enum {
    LOOK_BACK = 64 /* bytes, in which decoding falls into step with the real instructions */
};

#if HAVE_CAPSTONE
static bool starts_with_any(const char *name, const char *const *stems, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(name, stems[i]))
            return true;
    return false;
}

static enum instruction_kind kind_by_name(const char *name)
{
    static const char *const arithmetic[] = {"add",  "sub",   "mul",  "div",   "sqrt",
                                             "min",  "max",   "fm",   "fnm",   "rcp",
                                             "hadd", "rsqrt", "hsub", "round", "dp"};
    static const char *const x87[] = {"fadd", "fsub", "fmul", "fdiv", "fsqrt"};
    if (starts_with_any(name, x87, COUNT_OF(x87)))
        return INSTRUCTION_SCALAR;
    if (!starts_with_any(name + (*name == 'v'), arithmetic, COUNT_OF(arithmetic)))
        return INSTRUCTION_OTHER;
    return ends_with(name, "ss") || ends_with(name, "sd")   ? INSTRUCTION_SCALAR
           : ends_with(name, "ps") || ends_with(name, "pd") ? INSTRUCTION_VECTOR
                                                            : INSTRUCTION_OTHER;
}

static enum instruction_kind kind_by_capstone(const uint8_t *code, size_t size)
{
    static csh capstone;
    static cs_insn *instruction;
    if (!instruction && cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) == CS_ERR_OK)
        instruction = cs_malloc(capstone);
    return instruction && cs_disasm_iter(capstone, &code, &size, &(uint64_t){0}, instruction) &&
                   !size
               ? kind_by_name(instruction->mnemonic)
               : INSTRUCTION_UNREAD;
}
#else
static enum instruction_kind kind_by_capstone(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return INSTRUCTION_UNREAD;
}
#endif

/* Arithmetic on an operand in memory waits for memory, unless that is a constant or on the stack.
 */
static enum instruction_kind kind_of(const uint8_t *code, const struct x86_instruction *op)
{
    struct x86_work work = x86_work_of(op);
    enum instruction_kind kind = kind_by_capstone(code, op->length);
    if (kind == INSTRUCTION_UNREAD)
        kind = !work.flops       ? INSTRUCTION_OTHER
               : work.flop_bytes ? INSTRUCTION_VECTOR
                                 : INSTRUCTION_SCALAR;
    bool is_near = kind != INSTRUCTION_OTHER && (op->is_rip_relative || op->is_stack_relative);
    return work.bytes && !is_near ? INSTRUCTION_MEMORY : kind;
}

struct last_instruction {
    struct x86_instruction op;
    size_t first, at; /* where decoding fell into step, and where the instruction starts */
};

static bool find_last(const uint8_t *code, size_t size, struct last_instruction *last)
{
    for (last->first = 0; last->first < size; last->first++)
        for (last->at = last->first; x86_decode(code + last->at, size - last->at, &last->op);
             last->at += last->op.length)
            if (last->at + last->op.length == size)
                return true;
    return false;
}

enum instruction_kind kind_of_last_instruction(const uint8_t *code, size_t size)
{
    struct last_instruction last;
    return find_last(code, size, &last) ? kind_of(code + last.at, &last.op) : INSTRUCTION_UNREAD;
}

/* Returns how many of the bytes come before the site; 0 if they cannot be read. */
static size_t code_around(const struct run *run, const struct site *site, struct cursor *bytes)
{
    const char *reason;
    struct binary *binary = binary_of_run(run, site->module, &reason);
    for (size_t back = LOOK_BACK; binary && back; back /= 2) {
        *bytes = binary_bytes_at(binary, site->offset - back);
        if (cursor_left(bytes) > back)
            return back;
    }
    return 0;
}

static enum instruction_kind kind_at(const struct run *run, const struct site *site)
{
    struct cursor bytes = {0};
    size_t back = code_around(run, site, &bytes);
    return kind_of_last_instruction(bytes.next, back);
}

static bool divides(const struct x86_instruction *op)
{
    return op->map == 1 && (op->opcode == 0x5E || op->opcode == 0x51);
}

/* Such as a comparison, a conversion, a shuffle, or the load of a constant or a spill. */
static bool is_on_vector_registers(const struct x86_instruction *op)
{
    return op->map == 1 &&
           (!op->has_memory_operand || op->is_stack_relative || op->is_rip_relative) &&
           (op->opcode >> 3 == 2 || op->opcode >> 4 == 2 ||
            (op->opcode >= 0x50 && op->opcode < 0x80));
}

static bool is_conditional_jump(const struct x86_instruction *op)
{
    return op->encoding == X86_LEGACY && op->opcode >> 4 == (op->map ? 8 : 7) && op->map <= 1;
}

static bool starts_with_store(const uint8_t *code, size_t size)
{
    struct x86_instruction op;
    return x86_decode(code, size, &op) && op.has_memory_operand && !op.is_stack_relative &&
           op.map <= 1 && op.opcode &&
           strchr(op.map ? "\x11\x13\x29\x2B\x7F\xD6\xE7" : "\x88\x89\xC6\xC7", op.opcode);
}

enum stall_kind stall_at(const struct run *run, const struct site *site)
{
    /* Its routines use tables and the bits of numbers, but to their caller they are arithmetic. */
    if (after_any(basename(site->module.path), "libm.so libm- libmvec"))
        return STALL_ARITHMETIC;
    struct cursor bytes = {0};
    struct last_instruction last;
    size_t back = code_around(run, site, &bytes);
    if (!ends_with(run_fact(run, "system"), "x86_64") || !find_last(bytes.next, back, &last))
        return STALL_KINDS;
    bool precedes_store = starts_with_store(bytes.next + back, cursor_left(&bytes) - back);
    /* A branch waits for its comparison. */
    if (is_conditional_jump(&last.op) && !find_last(bytes.next, back = last.at, &last))
        return STALL_OTHER;
    enum instruction_kind kind = kind_of(bytes.next + last.at, &last.op);
    if (kind == INSTRUCTION_SCALAR || kind == INSTRUCTION_VECTOR || divides(&last.op))
        return STALL_ARITHMETIC;
    /* The time may be that of the page fault with which the store touches new memory. */
    if (precedes_store && kind != INSTRUCTION_MEMORY)
        return STALL_KINDS;
    if (is_on_vector_registers(&last.op))
        return STALL_ARITHMETIC;
    if (kind != INSTRUCTION_MEMORY || last.op.is_stack_relative || !last.op.has_memory_operand)
        return STALL_OTHER;
    size_t size = cursor_left(&bytes) < back + LOOK_BACK ? cursor_left(&bytes) : back + LOOK_BACK;
    static const enum stall_kind stalls[] = {[ADDRESS_REGULAR] = STALL_REGULAR_ACCESS,
                                             [ADDRESS_IRREGULAR] = STALL_IRREGULAR_ACCESS,
                                             [ADDRESS_IN_SMALL_TABLE] = STALL_OTHER};
    return stalls[kind_of_address(bytes.next + last.first, size - last.first, back - last.first)];
}

static bool is_own_code(const struct site *site)
{
    static const char *const libraries[] = {"libmpi",    "libopen-", "libuc",
                                            "libfabric", "libpsm",   "mca_"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (starts_with(basename(site->module.path), libraries[i]))
            return false;
    return site->role == CODE_OF_PROGRAM || site->role == CODE_OF_C_LIBRARY;
}

static void add_time(struct routine_mix *mix, enum instruction_kind kind, double seconds)
{
    mix->seconds[kind] += seconds;
    mix->total += seconds;
}

struct instruction_mix instruction_mix_of(const struct run *run, const thread_list *threads)
{
    struct instruction_mix mix = {0};
    if (!ends_with(run_fact(run, "system"), "x86_64") ||
        process_section(run->processes.items, SECTION_JIT_PLACES, NULL))
        return mix;
    struct hot_code code = find_hot_code(run, threads);
    struct index routines = {0};
    mix.samples = code.samples;
    FOR_EACH (instruction, code.instructions) {
        const struct site *site = instruction->site;
        if (!(instruction->running > 0) || !is_own_code(site))
            continue;
        uint32_t region = site->regions[site->place.frame_count - 1];
        uint32_t at = index_add(&routines, hash_number(1, region), mix.routines.count);
        if (at >= mix.routines.count)
            APPEND(mix.routines, (struct routine_mix){.region = region});
        enum instruction_kind kind = site->is_python ? INSTRUCTION_PYTHON : kind_at(run, site);
        add_time(&mix.routines.items[at], kind, instruction->running);
        add_time(&mix.all, kind, instruction->running);
    }
    index_free(&routines);
    hot_code_free(&code);
    return mix;
}
