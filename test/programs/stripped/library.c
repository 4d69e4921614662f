/* Is stripped, so only the two exported functions keep their names. */
static volatile double sink;

static __attribute__((noinline)) void codelet(void)
{
    for (int i = 0; i < 100000; i++)
        sink += i;
}

static void (*volatile plan)(void) = codelet;

/* A jump, so it leaves no frame. */
void execute_plan(void)
{
    plan();
}

#ifdef __x86_64__
/* As a kernel of BLAS is written: with no unwinding rules, a stack of its own that holds old return
   addresses, and no frame pointer. */
__asm__(".text\n"
        "kernel: sub $40, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp); mov %rsp, %rbx\n"
        "        sub $8192, %rsp; and $-4096, %rsp; mov $1, %ebp; mov $200000, %ecx\n"
        "1:      test %ecx, %ecx; jne 2f; jmp 3f\n"
        "2:      sqrtsd %xmm0, %xmm0; dec %ecx; jmp 1b\n"
        "3:      mov %rbx, %rsp; mov (%rsp), %rbx; mov 8(%rsp), %rbp; add $40, %rsp; ret\n");
__attribute__((visibility("hidden"))) void kernel(void);

/* This one has rules, but they are wrong. */
__asm__("edge: .cfi_startproc; push $0; mov $200000, %ecx\n"
        "1:    sqrtsd %xmm0, %xmm0; dec %ecx; jne 1b; pop %rcx; ret; .cfi_endproc\n");
__attribute__((visibility("hidden"))) void edge(void);
#else
#define edge codelet
#define kernel codelet
#endif

void multiply(void)
{
    kernel();
    edge();
    sink = 0;
}
