/* The instruction decoder, and the reader of the build's notes on loops. */
#include <stdio.h>
#include <string.h>

#include "analysis/loops/mix.h"
#include "analysis/loops/notes.h"
#include "runtime/x86/decode.h"
#include "test/support/testing.h"

static const struct example {
    const char *assembly;
    unsigned flops, bytes;
    enum instruction_kind kind;
} examples[] = {
    {"addsd %xmm1, %xmm0", 1, 0, INSTRUCTION_SCALAR},
    {"mulss 8(%rip), %xmm0", 1, 4, INSTRUCTION_SCALAR},
    {"divps %xmm1, %xmm0", 4, 0, INSTRUCTION_VECTOR},
    {"vmulpd (%r8,%rax,8), %ymm1, %ymm2", 4, 32, INSTRUCTION_MEMORY},
    {"vfmadd231sd %xmm1, %xmm2, %xmm3", 2, 0, INSTRUCTION_SCALAR},
    {"vfnmsub132ps %zmm21, %zmm2, %zmm30{%k1}", 32, 0, INSTRUCTION_VECTOR},
    {"vfmadd213pd (%rax){1to8}, %zmm2, %zmm3", 16, 8, INSTRUCTION_MEMORY},
    {"vaddpd {rn-sae}, %zmm1, %zmm2, %zmm3", 8, 0, INSTRUCTION_VECTOR},
    {"vgatherdpd %ymm0, (%rax,%xmm1,8), %ymm2", 0, 32, INSTRUCTION_MEMORY},
    {"vgatherqps %xmm0, (%rax,%ymm1,4), %xmm2", 0, 16, INSTRUCTION_MEMORY},
    {"vbroadcastsd (%rax), %zmm0", 0, 8, INSTRUCTION_MEMORY},
    {"vextractf128 $1, %ymm0, (%rax)", 0, 16, INSTRUCTION_MEMORY},
    {"movhpd (%rax), %xmm0", 0, 8, INSTRUCTION_MEMORY},
    {"cvtps2pd (%rax), %xmm0", 0, 8, INSTRUCTION_MEMORY},
    {"faddp", 1, 0, INSTRUCTION_SCALAR},
    {"addq $1000, 16(%rsp)", 0, 16, INSTRUCTION_MEMORY},
    {"testw $1, (%rax)", 0, 2, INSTRUCTION_MEMORY},
    {"lea 8(%rax,%rbx), %rcx", 0, 0, INSTRUCTION_OTHER},
    {"nopw 0(%rax,%rax)", 0, 0, INSTRUCTION_OTHER},
    {"movabs $0x1122334455667788, %r9", 0, 0, INSTRUCTION_OTHER},
    {"xorpd %xmm0, %xmm0", 0, 0, INSTRUCTION_OTHER},
};

START_TEST(work_of_assembled_instructions)
{
    for (const struct example *example = examples; example < examples + LENGTH(examples);
         example++) {
        save_file("one.s", text_of("%s\n", example->assembly));
        RUN("as one.s -o one.o && objcopy -O binary -j .text one.o one.bin");
        uint8_t code[X86_LONGEST];
        FILE *file = fopen("one.bin", "r");
        size_t size = fread(code, 1, sizeof code, file);
        fclose(file);
        struct x86_instruction op;
        ck_assert_msg(!x86_decode(code, size - 1, &op), "%s", example->assembly);
        ck_assert_msg(x86_decode(code, size, &op) && op.length == size, "%s", example->assembly);
        struct x86_work work = x86_work_of(&op);
        ck_assert_msg(work.flops == example->flops && work.bytes == example->bytes &&
                          kind_of_last_instruction(code, size) == example->kind,
                      "%s: %u operations, %u bytes", example->assembly, work.flops, work.bytes);
    }
}
END_TEST

/* The maths library has SSE, AVX, FMA and x87 code. objdump joins FWAIT to what follows it. */
START_TEST(lengths_agree_with_objdump)
{
    char *listing = RUN("objdump -d --insn-width=15 $(cc -print-file-name=libm.so.6) | cut -sf2");
    size_t count = 0;
    for (char *line; (line = strsep(&listing, "\n")) && *line; count++) {
        uint8_t code[X86_LONGEST];
        size_t size = 0;
        for (char *at = line; size < sizeof code && *at && *at != ' '; at++)
            code[size++] = (uint8_t)strtoul(at, &at, 16);
        struct x86_instruction op;
        if (size && code[0] != 0x9B && (!x86_decode(code, size, &op) || op.length != size))
            ck_abort_msg("%s", line);
    }
    ck_assert_uint_gt(count, 10000);
}
END_TEST

START_TEST(any_bytes_decode_within_their_size)
{
    uint64_t state = 1;
    size_t valid = 0;
    for (int trial = 0; trial < 200000; trial++) {
        size_t size = 1 + next_random(&state, 20);
        uint8_t *code = malloc(size);
        for (size_t i = 0; i < size; i++)
            code[i] = (uint8_t)next_random(&state, 256);
        struct x86_instruction op;
        if (x86_decode(code, size, &op) && ++valid &&
            (op.length > size || x86_work_of(&op).bytes > 64))
            ck_abort_msg("trial %d", trial);
        free(code);
    }
    ck_assert_uint_gt(valid, 100000);
}
END_TEST

START_TEST(damaged_notes_are_survived)
{
    static const char sound[] = "L\t3\t9\t0\t/a.c\ts\t0\t0\twhy\nA\t1\ta[i]\nA\t1\ta[i]\n\n"
                                "L\t4\t8\t1\t/a.c\tv\t256\t0\t\nL\t20\t21\t0\t/a.c\t?\t0\t0\t\n";
    uint64_t state = 2;
    for (int trial = 0; trial < 2000; trial++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof text);
        for (int change = 0; change < trial % 8; change++)
            text[next_random(&state, sizeof text - 1)] = "\t\n9LA-\xFF"[next_random(&state, 8)];
        struct loop_notes notes = {0};
        loop_notes_add(&notes, text);
        size_t count;
        const struct source_loop *nest =
            loop_notes_find(&notes, &(struct region){.file = "/a.c", .line = 3}, &count);
        ck_assert_uint_le(count, notes.loops.count);
        if (trial % 8 == 0)
            ck_assert(count == 2 && nest->accesses.count == 1 && nest[1].bits == 256);
        loop_notes_free(&notes);
    }
}
END_TEST

void add_tests(void)
{
    bool has_tools = !shell("test $(uname -m) = x86_64").status && have_command("objdump");
    ADD_TEST_IF(has_tools, work_of_assembled_instructions, "it needs binutils for x86-64");
    ADD_TEST_IF(has_tools, lengths_agree_with_objdump, "it needs binutils for x86-64");
    ADD_TEST(any_bytes_decode_within_their_size);
    ADD_TEST(damaged_notes_are_survived);
}
