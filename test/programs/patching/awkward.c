/* x86-64 functions whose first instructions are hard to move, and one that shows every register.
   The output is as in habits.c. */
#include <stdio.h>

#define FUNCTION(name, code)                                                                   \
    __asm__(".text; .p2align 4; .type " #name ", @function; " #name ": " code "; .size " #name \
            ", . - " #name)
#define EACH_REGISTER(code)                                                               \
    ".set n, 0; .irp r, rax,rbx,rcx,rdx,rsi,rdi,rbp,r8,r9,r10,r11,r12,r13,r14,r15; " code \
    "; .set n, n + 8; .endr;"
#define EACH_VECTOR(code) ".irp v, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; " code "; .endr;"

enum {
    WORDS = 16 + 16 * 4,
    CALLS = 300 /* so that some take the runtime's slow path */
};

unsigned long given[WORDS], seen[WORDS], returned[WORDS], datum = 42;

/* It adds 1 to every general register, and sets the carry flag. */
FUNCTION(custom, EACH_REGISTER("mov %\\r, seen + n(%rip); inc %\\r")
                     EACH_VECTOR("vmovdqu %ymm\\v, seen + 128 + 32 * \\v(%rip)") "stc; ret");
FUNCTION(calls_custom, ".irp r, rbx,rbp,r12,r13,r14,r15; push %\\r; .endr;" EACH_REGISTER(
                           "mov given + n(%rip), %\\r")
                           EACH_VECTOR("vmovdqu given + 128 + 32 * \\v(%rip), "
                                       "%ymm\\v") "clc; call custom; setc returned "
                                                  "+ 120(%rip);" EACH_REGISTER("mov "
                                                                               "%\\r"
                                                                               ", "
                                                                               "retu"
                                                                               "rned"
                                                                               " + "
                                                                               "n(%"
                                                                               "rip"
                                                                               ")")
                                                      EACH_VECTOR("vmovdqu %ymm\\v, "
                                                                  "returned + 128 + 32 * "
                                                                  "\\v(%rip)") ".irp r, "
                                                                               "r15,r14,r13,"
                                                                               "r12,rbp,rbx;"
                                                                               " pop %\\r; "
                                                                               ".endr; "
                                                                               "vzeroupper; "
                                                                               "ret");

FUNCTION(tiny, "ret");
FUNCTION(relative, "mov datum(%rip), %rax; ret");
FUNCTION(branches, "test %edi, %edi; jz 1f; mov $7, %eax; ret; 1: mov $9, %eax; ret");
FUNCTION(loops_at_start, "1: inc %rsi; dec %edi; jnz 1b; mov %rsi, %rax; ret");
FUNCTION(loops_from_afar,
         "xor %eax, %eax; 1: add %edi, %eax; .fill 200, 1, 0x90; dec %edi; jnz 1b; ret");
FUNCTION(calls_at_once, "push %rbx; call relative; pop %rbx; inc %rax; ret");
FUNCTION(padded_before, "mov $1, %eax; ret");
/* Its call returns to the fourth byte, so it needs the padding near it. */
FUNCTION(calls_pointer, "push %rbx; call *%rdi; pop %rbx; add $2, %rax; ret");
/* Its neighbour leaves it two bytes. */
__asm__(".p2align 4; .skip 14, 0x90; .type squeezed, @function; squeezed: ret; .size squeezed, 1");
/* These cannot be patched. */
FUNCTION(
    switches_to_start,
    "1: dec %edi; lea 3f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax; 4: "
    "mov $5, %eax; ret; .pushsection .rodata; .p2align 2; 3: .long 4b - 3b, 1b - 3b; .popsection");
FUNCTION(shares_tail, "nop; 2: lea 1(%rdi), %rax; ret");
FUNCTION(enters_tail, "add $100, %rdi; jmp 2b");
FUNCTION(holds_data, "mov 1f(%rip), %eax; ret; 1: .byte 6, 6, 0, 0");

void calls_custom(void), tiny(void), squeezed(void);
long relative(void), branches(int), loops_at_start(int, long), loops_from_afar(int),
    calls_at_once(void), calls_pointer(long (*)(void)), shares_tail(long), enters_tail(long),
    holds_data(void), switches_to_start(int);

int main(void)
{
    unsigned long hash = 0;
    int avx_calls = __builtin_cpu_supports("avx") ? CALLS : 0;
    for (int call = 0; call < avx_calls; call++) {
        for (int i = 0; i < WORDS; i++)
            given[i] = 0x9E3779B97F4A7C15 * (unsigned long)(call * WORDS + i);
        calls_custom();
        for (int i = 0; i < WORDS; i++)
            hash = (hash * 31 + seen[i]) * 31 + returned[i];
    }
    tiny();
    squeezed();
    printf("%ld\n", switches_to_start(2));
    printf("%lx %ld %ld %ld %ld %ld\n", hash, relative(), branches(0), branches(1),
           loops_at_start(10, 5), loops_from_afar(10));
    printf("%ld %ld %ld %ld %ld\n", calls_at_once(), calls_pointer(relative), shares_tail(1),
           enters_tail(1), holds_data());
    printf("--\ncustom %d\ntiny 1\nsqueezed 1\nrelative 3\nbranches 2\nloops_at_start "
           "1\nloops_from_afar "
           "1\ncalls_at_once 1\n"
           "calls_pointer 1\nenters_tail 1\nshares_tail 0\nholds_data 0\nswitches_to_start 0\n",
           avx_calls);
}
