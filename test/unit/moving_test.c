/* Moving the first instructions of x86-64 functions: made-up ones are run before and after, and
   every one of the C and C++ libraries is checked against Capstone. */
#include "test/support/testing.h"

#if defined(__x86_64__) && HAVE_CAPSTONE
#include <capstone/capstone.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/calls/x86_move.h"
#include "runtime/counting/emit.h"

enum {
    ARENA = 3 * 4096,
    HELPER_AT = 64,
    FUNCTION_AT = 128,
    DATA_AT = 4096,
    DETOUR_AT = 2 * 4096,
    MOST_PIECES = 12,
};

/* RDI is a number of jumps back that may yet be taken, RSI the helper, and RAX the result. */
typedef uint64_t made_function(uint64_t trips, const void *helper, uint64_t input);

struct maker {
    struct emitter out;
    uint8_t *arena;
    uint64_t *random;
    struct jump {
        uint8_t *end;
        size_t size, target; /* the number of a piece */
    } jumps[MOST_PIECES];
    size_t jump_count;
};

static void add_jump(struct maker *maker, size_t target, bool is_conditional)
{
    static const uint8_t conditions[] = {0x2, 0x4, 0x5, 0x8, 0x9};
    uint8_t condition = conditions[next_random(maker->random, LENGTH(conditions))];
    bool is_short = next_random(maker->random, 3);
    if (is_conditional && !is_short)
        EMIT(&maker->out, "\x0F");
    emit_number(&maker->out,
                is_conditional ? (is_short ? 0x70U : 0x80U) | condition
                : is_short     ? 0xEB
                               : 0xE9,
                1);
    maker->out.at += is_short ? 1 : 4;
    maker->jumps[maker->jump_count++] = (struct jump){maker->out.at, is_short ? 1 : 4, target};
}

/* No piece has more than 10 bytes, so that every short jump reaches. */
static void add_piece(struct maker *maker, size_t number, size_t count)
{
    struct emitter *out = &maker->out;
    size_t later = number + 1 + next_random(maker->random, count - number);
    switch (next_random(maker->random, 11)) {
    case 0:
        EMIT(out, "\x90");
        break;
    case 1:
        EMIT(out, "\x01\xD2"); /* add %edx, %edx */
        break;
    case 2:
        EMIT(out, "\x48\x8D\x54\x52\x07"); /* lea 7(%rdx,%rdx,2), %rdx */
        break;
    case 3:
        EMIT(out, "\x48\x33\x15"); /* xor DATA(%rip), %rdx */
        emit_distance(out, maker->arena + DATA_AT);
        break;
    case 4:
        EMIT(out, "\x48\x6B\x0D"); /* imul $5, DATA(%rip), %rcx, whose distance does not end it */
        emit_distance(out, maker->arena + DATA_AT - 1);
        EMIT(out, "\x05\x01\xCA"); /* and add %ecx, %edx */
        break;
    case 5:
        EMIT(out, "\xE8");
        emit_distance(out, maker->arena + HELPER_AT);
        break;
    case 6:
        EMIT(out, "\xFF\xD6"); /* call *%rsi */
        break;
    case 7:
        EMIT(out, "\xFF\x15"); /* call *POINTER(%rip) */
        emit_distance(out, maker->arena + DATA_AT + 8);
        break;
    case 8:
        EMIT(out, "\x85\xD2"); /* test %edx, %edx */
        add_jump(maker, later, true);
        break;
    case 9:
        add_jump(maker, later, false);
        break;
    default:
        EMIT(out, "\xFF\xCF\x78"); /* dec %edi; js past the jump back */
        uint8_t *skip = out->at++;
        add_jump(maker, next_random(maker->random, number + 1) * next_random(maker->random, 2),
                 false);
        *skip = (uint8_t)(out->at - skip - 1);
    }
}

/* The helper mixes its return address into the result. Returns the function's size. */
static size_t make_function(uint8_t *arena, uint64_t *random)
{
    memset(arena, 0xCC, ARENA);
    memcpy(arena + DATA_AT, (uint64_t[]){0x1234567890ABCDEF, (uintptr_t)arena + HELPER_AT}, 16);
    EMIT(&(struct emitter){arena + HELPER_AT}, "\x48\x03\x14\x24\x90\xC3"); /* add (%rsp), %rdx */
    struct maker maker = {{arena + FUNCTION_AT}, arena, random, .jump_count = 0};
    uint8_t *pieces[MOST_PIECES + 1];
    size_t count = next_random(random, MOST_PIECES);
    for (size_t i = 0; i < count; i++) {
        pieces[i] = maker.out.at;
        add_piece(&maker, i, count);
    }
    pieces[count] = maker.out.at;
    EMIT(&maker.out, "\x48\x92\xC3"); /* xchg %rdx, %rax; ret */
    for (const struct jump *jump = maker.jumps; jump < maker.jumps + maker.jump_count; jump++)
        emit_number(&(struct emitter){jump->end - jump->size},
                    (uint64_t)(pieces[jump->target] - jump->end), jump->size);
    return (size_t)(maker.out.at - arena - FUNCTION_AT);
}

#define FOR_EACH_EDIT(edit, detours)                                           \
    for (const struct edit *edit = (const struct edit *)(detours).edits.bytes; \
         (const unsigned char *)(edit) < (detours).edits.bytes + (detours).edits.size; (edit)++)

static void free_detours(struct detours *detours)
{
    format_writer_free(&detours->edits);
    format_writer_free(&detours->landmarks);
}

__attribute__((no_sanitize("undefined"))) static uint64_t call_made(const uint8_t *arena,
                                                                    uint64_t input)
{
    return ((made_function *)(arena + FUNCTION_AT))(input % 5, arena + HELPER_AT,
                                                    input * 0x9E3779B97F4A7C15U);
}

START_TEST(a_moved_function_computes_the_same_and_is_entered_once)
{
    enum {
        FUNCTIONS = 5000,
        INPUTS = 8
    };
    uint8_t *arena =
        mmap(NULL, ARENA, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ElfW(Phdr) segment = {PT_LOAD, PF_R | PF_X, .p_filesz = ARENA};
    uint64_t random = 23, *entries = (uint64_t *)(arena + DATA_AT + 16), expected[INPUTS];
    size_t moved = 0, hops = 0;
    for (int number = 0; number < FUNCTIONS; number++) {
        struct symbol symbols[] = {
            {arena + HELPER_AT, 6, .name = "helper"},
            {arena + FUNCTION_AT, make_function(arena, &random), .name = "made"}};
        struct library library = {
            {(uintptr_t)arena, "", &segment, 1, .dlpi_adds = 0}, symbols, 2, .is_fortran = false};
        for (size_t i = 0; i < INPUTS; i++)
            expected[i] = call_made(arena, i);

        struct emitter out = {arena + DETOUR_AT};
        EMIT(&out, "\x48\xFF\x05"); /* incq ENTRIES(%rip) */
        emit_distance(&out, entries);
        struct detours detours = {.start = arena + DETOUR_AT, .at = out.at};
        struct survey survey;
        survey_function(&survey, &library, symbols[1].code, symbols[1].size);
        ck_assert(survey.is_readable && !survey.reads_return_address);
        if (!move_start(&detours, &library, &survey, symbols[1].code, symbols[1].size,
                        detours.start)) {
            moved++;
            FOR_EACH_EDIT (edit, detours) {
                memcpy((void *)edit->place, edit->bytes, edit->size);
                hops += edit->size == 2;
            }
            *entries = 0;
            for (size_t i = 0; i < INPUTS; i++)
                if (call_made(arena, i) != expected[i] || *entries != i + 1)
                    ck_abort_msg("function %d differs on input %zu", number, i);
        }
        free_detours(&detours);
    }
    ck_assert_uint_gt(moved, FUNCTIONS * 3 / 4);
    ck_assert_uint_gt(hops, 20);
}
END_TEST

static csh capstone;

/* An instruction with its operand's address in place of a distance from RIP. */
static void describe(char text[256], const cs_insn *instruction)
{
    const char *operands = instruction->op_str, *relative = strstr(operands, "[rip");
    if (relative)
        snprintf(text, 256, "%s %.*s%lx%s", instruction->mnemonic, (int)(relative - operands),
                 operands,
                 instruction->address + instruction->size + (uint64_t)instruction->detail->x86.disp,
                 strchr(relative, ']'));
    else
        snprintf(text, 256, "%s %s", instruction->mnemonic, operands);
}

static const uint8_t *branch_target(const cs_insn *instruction)
{
    const cs_x86_op *operand = instruction->detail->x86.operands;
    return (cs_insn_group(capstone, instruction, CS_GRP_JUMP) ||
            cs_insn_group(capstone, instruction, CS_GRP_CALL)) &&
                   operand->type == X86_OP_IMM
               ? (const uint8_t *)operand->imm
               : NULL;
}

static bool decode(cs_insn *instruction, const uint8_t *at)
{
    return cs_disasm_iter(capstone, &at, &(size_t){15}, &(uint64_t){(uintptr_t)at}, instruction);
}

static uintptr_t original_of(const struct detours *detours, const uint8_t *place)
{
    const struct landmark *landmarks = (const struct landmark *)detours->landmarks.bytes;
    for (size_t i = 0; i < detours->landmarks.size / sizeof *landmarks; i++)
        if (detours->start + landmarks[i].offset == place)
            return landmarks[i].counter;
    return (uintptr_t)place;
}

/* Each copy must do what its original did, a call by means of a jump. */
static void check_copies(const struct detours *detours, const char *name)
{
    static cs_insn *original, *copy;
    original = original ?: cs_malloc(capstone);
    copy = copy ?: cs_malloc(capstone);
    const struct landmark *mark = (const struct landmark *)detours->landmarks.bytes;
    for (size_t left = detours->landmarks.size / sizeof *mark - 1; left--; mark++) {
        if (mark[1].pushed || !decode(original, (const uint8_t *)mark->counter))
            continue;
        const uint8_t *place = detours->start + mark->offset + (mark->pushed ? 15 : 0);
        char wanted[256], found[256];
        bool is_same =
            decode(copy, place) && copy->id == (mark->pushed ? X86_INS_JMP : original->id);
        describe(wanted, original);
        describe(found, copy);
        if (branch_target(original))
            is_same &=
                original_of(detours, branch_target(copy)) == (uintptr_t)branch_target(original);
        else
            is_same &= !strcmp(strchr(wanted, ' '), strchr(found, ' '));
        if (!is_same)
            ck_abort_msg("%s: '%s' became '%s'", name, wanted, found);
    }
}

/* No branch of the whole library may lead into a jump that has been written. */
static void check_branches(const struct library *library, const uint8_t *overwritten,
                           const uint8_t *retired)
{
    cs_insn *instruction = cs_malloc(capstone);
    uintptr_t bias = library->info.dlpi_addr;
    FOR_EACH_SYMBOL (symbol, library) {
        for (const uint8_t *at = symbol->code;
             (symbol == library->symbols || symbol[-1].code != symbol->code) &&
             at < symbol->code + symbol->size && decode(instruction, at);
             at += instruction->size) {
            const uint8_t *target = branch_target(instruction);
            if (target && library_extent(library, target, PF_X) &&
                overwritten[(uintptr_t)target - bias] &&
                !retired[(uintptr_t)at + instruction->size - 1 - bias])
                ck_abort_msg("%s+%tx jumps into a patch", symbol->name, at - symbol->code);
        }
    }
}

static int open_named(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct library *library = data;
    bool is_it = strstr(info->dlpi_name, library->info.dlpi_name);
    if (is_it)
        library_open(library, info);
    return is_it;
}

START_TEST(every_function_of_a_real_library_moves_rightly)
{
    static const char *const names[] = {"libc.so.6", "libstdc++.so.6"};
    ck_assert_ptr_nonnull(dlopen(names[_i], RTLD_NOW));
    ck_assert(!cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) &&
              !cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON));
    struct library library = {.info.dlpi_name = names[_i]};
    ck_assert(dl_iterate_phdr(open_named, &library));
    library_sort(&library);
    uintptr_t bias = library.info.dlpi_addr;
    size_t span = (uintptr_t)library.symbols[library.count - 1].code - bias + (1 << 20), tried = 0,
           moved = 0;
    uint8_t *overwritten = calloc(2, span), *retired = overwritten + span;
    uint8_t *room = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FOR_EACH_SYMBOL (symbol, &library) {
        if ((symbol > library.symbols && symbol[-1].code == symbol->code) ||
            strstr(symbol->name, ".cold"))
            continue;
        struct detours detours = {.start = room, .at = room};
        struct survey survey;
        survey_function(&survey, &library, symbol->code, symbol->size);
        tried++;
        if (!move_start(&detours, &library, &survey, symbol->code, symbol->size, room)) {
            moved++;
            check_copies(&detours, symbol->name);
            uintptr_t end =
                ((const struct landmark *)(detours.landmarks.bytes + detours.landmarks.size))[-1]
                    .counter;
            memset(retired + ((uintptr_t)symbol->code - bias), 1, end - (uintptr_t)symbol->code);
            FOR_EACH_EDIT (edit, detours) {
                memset(overwritten + ((uintptr_t)edit->place - bias) + 1, 1, edit->size - 1);
                memset(retired + ((uintptr_t)edit->place - bias), 1, edit->size);
            }
        }
        free_detours(&detours);
    }
    check_branches(&library, overwritten, retired);
    printf("%s: the starts of %zu of %zu functions can be moved\n", names[_i], moved, tried);
    ck_assert_uint_gt(tried, 1000);
    ck_assert_uint_gt(moved, tried * 98 / 100);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(a_moved_function_computes_the_same_and_is_entered_once);
    ADD_LOOP_TEST(every_function_of_a_real_library_moves_rightly, 2);
}
#else
START_TEST(instructions_move)
{
    ck_abort();
}
END_TEST

void add_tests(void)
{
    add_test(instructions_move, 1, "needs x86-64 and Capstone");
}
#endif
