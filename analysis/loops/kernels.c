#include "analysis/loops/kernels.h"

#ifdef __x86_64__

#define VECTORS                                                                              \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory"
#define FOR(numbers, code) ".irp n, " numbers "\n" code "\n.endr\n"
#define EVEN "0, 2, 4, 6, 8, 10, 12"
#define ODD "1, 3, 5, 7, 9, 11, 13"
#define ZERO_ALL FOR(EVEN ", " ODD ", 14, 15", "xorps %%xmm\\n, %%xmm\\n")

/* Fourteen independent chains hide the latency. */
enum {
    CHAINS = 14
};

#define REPEAT(before, even, odd, after)                                                \
    __asm__ volatile(before "1:" FOR(EVEN, even) FOR(ODD, odd) "dec %0; jnz 1b\n" after \
                     : "+r"(rounds)::VECTORS)
#define FUSED(type, r) "vfmadd231" type " %%" r "14, %%" r "15, %%" r "\\n"
#define REPEAT_FUSED(type, r) REPEAT("vzeroall\n", FUSED(type, r), FUSED(type, r), "vzeroupper")

unsigned kernel_widths(void)
{
    return __builtin_cpu_supports("avx512f") ? 4 : __builtin_cpu_supports("avx") ? 3 : 2;
}

static void run_unfused(unsigned width, size_t rounds)
{
    if (width == 0)
        REPEAT(ZERO_ALL, "addsd %%xmm14, %%xmm\\n", "mulsd %%xmm15, %%xmm\\n", "");
    else if (width == 1)
        REPEAT(ZERO_ALL, "addpd %%xmm14, %%xmm\\n", "mulpd %%xmm15, %%xmm\\n", "");
    else
        REPEAT("vzeroall\n", "vaddpd %%ymm14, %%ymm\\n, %%ymm\\n",
               "vmulpd %%ymm15, %%ymm\\n, %%ymm\\n", "vzeroupper");
}

double run_arithmetic(unsigned width, size_t rounds)
{
    double instructions = (double)rounds * CHAINS;
    if (!__builtin_cpu_supports("fma")) {
        run_unfused(width, rounds);
        return instructions * (1 << width);
    }
    if (width == 0)
        REPEAT_FUSED("sd", "xmm");
    else if (width == 1)
        REPEAT_FUSED("pd", "xmm");
    else if (width == 2)
        REPEAT_FUSED("pd", "ymm");
    else
        REPEAT_FUSED("pd", "zmm");
    return instructions * (2 << width);
}

/* The index runs from minus the size up to 0, four vectors at a time. */
#define SWEEP(before, bytes, code, after)                                                          \
    __asm__ volatile(before "1:" FOR("0, 1, 2, 3", code) "add $4 * " #bytes ", %0; jnz 1b\n" after \
                     : "+r"(at)                                                                    \
                     : "r"(arrays[0] + size), "r"(arrays[1] + size), "r"(arrays[2] + size)         \
                     : VECTORS)
#define AT(array, bytes) #bytes " * \\n(%" #array ", %0)"
#define TRIAD(r, bytes)                                                        \
    "vmulpd " AT(3, bytes) ", %%" r "15, %%" r "\\n\n"                         \
                           "vaddpd " AT(2, bytes) ", %%" r "\\n, %%" r "\\n\n" \
                                                  "vmovapd %%" r "\\n, " AT(1, bytes)
#define READING(move, r, bytes)                                                        \
    move " " AT(1, bytes) ", %%" r "\\n\n" move " " AT(2, bytes) ", %%" r "\\n\n" move \
                                                                 " " AT(3, bytes) ", %%" r "\\n"

double run_triad(char *const arrays[3], size_t size)
{
    size_t at = -size;
    if (kernel_widths() == 4)
        SWEEP("vzeroall\n", 64, TRIAD("zmm", 64), "vzeroupper");
    else if (kernel_widths() == 3)
        SWEEP("vzeroall\n", 32, TRIAD("ymm", 32), "vzeroupper");
    else
        SWEEP(ZERO_ALL, 16,
              "movapd " AT(3, 16) ", %%xmm\\n\nmulpd %%xmm15, %%xmm\\n\n"
                                  "addpd " AT(2, 16) ", %%xmm\\n\nmovapd %%xmm\\n, " AT(1, 16),
              "");
    return 3.0 * (double)size;
}

double run_reading(char *const arrays[3], size_t size)
{
    size_t at = -size;
    if (kernel_widths() == 4)
        SWEEP("", 64, READING("vmovapd", "zmm", 64), "vzeroupper");
    else if (kernel_widths() == 3)
        SWEEP("", 32, READING("vmovapd", "ymm", 32), "vzeroupper");
    else
        SWEEP("", 16, READING("movapd", "xmm", 16), "");
    return 3.0 * (double)size;
}

#else

unsigned kernel_widths(void)
{
    return 0;
}

double run_arithmetic(unsigned width, size_t rounds)
{
    (void)width, (void)rounds;
    return 0;
}

double run_triad(char *const arrays[3], size_t size)
{
    (void)arrays, (void)size;
    return 0;
}

double run_reading(char *const arrays[3], size_t size)
{
    return run_triad(arrays, size);
}

#endif
