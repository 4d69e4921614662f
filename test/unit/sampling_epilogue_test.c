/* Rules that are worked out from instructions, against the compiler's own for the C library. */
#include <link.h>
#include <stdlib.h>

#include "runtime/sampling/debug_frame.h"
#include "runtime/sampling/epilogue.h"
#include "runtime/x86/decode.h"
#include "test/support/testing.h"

static struct memory memory;
static struct frame_buffers buffers;

bool debug_frame_find(const struct module *module, uintptr_t address,
                      struct debug_frame_entry *found)
{
    (void)module, (void)address, (void)found;
    return false;
}

static int describe_c_library(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct module *module = data;
    if (!strstr(info->dlpi_name, "/libc.so"))
        return 0;
    FOR_EACH_SEGMENT (segment, info) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->frame_table = start;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            module->start = start, module->end = start + segment->p_memsz;
    }
    return 1;
}

static bool is_from_stack_pointer(const struct frame_rule *rule)
{
    return rule->base.type == SOURCE_REGISTER && rule->base.number == REGISTER_STACK;
}

/* Padding is never run. */
static bool is_padding(const struct x86_instruction *op)
{
    return op->map ? op->opcode == 0x1F : op->opcode == 0x90;
}

/* The rest lie on the way to calls that never return. */
START_TEST(they_agree_with_the_tables)
{
    static struct module libc;
    ck_assert(dl_iterate_phdr(describe_c_library, &libc));
    const int32_t *table = (const int32_t *)libc.frame_table;
    double tried = 0, found = 0, compared = 0, equal = 0;
    unsigned seed = 1;
    for (int32_t i = 0; i + 1 < table[2]; i++) {
        uintptr_t at = libc.frame_table + (uintptr_t)table[3 + 2 * i];
        uintptr_t end = libc.frame_table + (uintptr_t)table[5 + 2 * i];
        struct x86_instruction op;
        for (; at < end && x86_decode((const uint8_t *)at, end - at, &op); at += op.length) {
            struct frame_rule theirs, ours;
            if (rand_r(&seed) % 64 || is_padding(&op) ||
                !frame_rule_find(&memory, &buffers, &libc, at, &theirs))
                continue;
            tried++;
            if (!epilogue_rule(&memory, &buffers, &libc, at, false, &ours))
                continue;
            found++;
            compared += is_from_stack_pointer(&theirs) && is_from_stack_pointer(&ours);
            equal += is_from_stack_pointer(&theirs) && is_from_stack_pointer(&ours) &&
                     theirs.base.offset == ours.base.offset;
        }
    }
    ck_assert_msg(tried > 1000 && found > 0.9 * tried && equal > 0.97 * compared,
                  "%g tried, %g found, %g compared, %g equal", tried, found, compared, equal);
}
END_TEST

START_TEST(any_bytes_are_safe)
{
    static unsigned char code[2048];
    static struct module module;
    module.start = (uintptr_t)code, module.end = module.start + sizeof code;
    unsigned seed = 2;
    for (int round = 0; round < 100; round++) {
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = (unsigned char)(rand_r(&seed) >> 8);
        struct frame_rule rule;
        if (epilogue_rule(&memory, &buffers, &module, module.end - 1 - (size_t)round * 20, false,
                          &rule))
            ck_assert_uint_lt(rule.base.number, REGISTER_COUNT);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TEST_IF(REGISTER_STACK == 7, they_agree_with_the_tables, "needs x86-64");
    ADD_TEST(any_bytes_are_safe);
}
