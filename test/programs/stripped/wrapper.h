void execute_plan(void);
void multiply(void);

static __attribute__((noinline)) void wrapped_multiply(void)
{
    multiply();
    __asm__ volatile("");
}
