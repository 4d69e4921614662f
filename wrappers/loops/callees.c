#include "wrappers/loops/callees.h"

#include <fnmatch.h>
#include <string.h>

#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

#define MATHEMATICS                                                                               \
    "acos acosh asin asinh atan atan2 atanh cabs cacos carg casin catan cbrt ccos ccosh ceil "    \
    "cexp "                                                                                       \
    "clog conj copysign cos cosh cpow csin csinh csqrt ctan ctanh erf erfc exp exp10 exp2 expm1 " \
    "fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp lgamma llrint llround log "    \
    "log10 "                                                                                      \
    "log1p "                                                                                      \
    "log2 logb lrint lround nearbyint nextafter pow remainder rint round scalbn sin sinh sqrt "   \
    "tan "                                                                                        \
    "tanh tgamma trunc y0 y1 yn"

#define ACCESS(hook, name, where)                                       \
    {                                                                   \
        CALLEE_ACCESS, hook, .target = (name), .hook_register = (where) \
    }
#define MARK(name, where)                                                  \
    {                                                                      \
        CALLEE_MARK, HOOK_MARK, .target = (name), .hook_register = (where) \
    }
#define RENAMED(name)                    \
    {                                    \
        CALLEE_RENAMED, .target = (name) \
    }
#define CALL(hook)                   \
    {                                \
        CALLEE_OTHER, .kind = (hook) \
    }
#define KNOWN(letters)                                   \
    {                                                    \
        CALLEE_OTHER, HOOK_KNOWN, .arguments = (letters) \
    }

/* The names are patterns of the shell's. The first that matches counts. */
static const struct {
    const char *names;
    struct callee callee;
} table[] = {
    {"__tsan_read_range __prof_reads", ACCESS(HOOK_READ, "__prof_access_range", "rdx")},
    {"__tsan_write_range __prof_writes", ACCESS(HOOK_WRITE, "__prof_access_range", "rdx")},
    {"__tsan_*write* __sanitizer_cov_store*", ACCESS(HOOK_WRITE, "__prof_access", "rsi")},
    {"__tsan_*read[0-9]* __sanitizer_cov_load*", ACCESS(HOOK_READ, "__prof_access", "rsi")},
    {"__tsan_func_* __tsan_vptr_* __tsan_ignore_* __tsan_atomic_signal_fence __prof_barrier",
     {.treatment = CALLEE_DROPPED}},
    {"__tsan_init", RENAMED("__prof_hooks_start")},
    {"__tsan_atomic_thread_fence", RENAMED("__prof_atomic_fence")},
    {"__prof_update prof0update", ACCESS(HOOK_MARK, "__prof_update", "rcx")},
    {"prof0updatesection", ACCESS(HOOK_MARK, "__prof_fortran_update", "rdx")},
    {"prof0reads*", ACCESS(HOOK_READ, "__prof_fortran_access", "rsi")},
    {"prof0writes*", ACCESS(HOOK_WRITE, "__prof_fortran_access", "rsi")},
    {"__prof_trip", MARK("__prof_trip", "rsi")},
    {"prof0trip", MARK("__prof_fortran_trip", "rdx")},
    {"prof0watch", RENAMED("__prof_fortran_watch")},
    {"prof0unwatch", RENAMED("__prof_unwatch")},
    {"prof0endnames", RENAMED("__prof_end_names")},
    {"prof0name*", RENAMED("__prof_fortran_name")},

    {"memcpy memmove __memcpy_chk __memmove_chk __tsan_memcpy __tsan_memmove", CALL(HOOK_COPY)},
    {"memset __memset_chk __tsan_memset", CALL(HOOK_FILL)},
    {"memcmp bcmp", CALL(HOOK_COMPARE)},
    {"sincos", KNOWN("88")},
    {"sincosf", KNOWN("44")},
    {"frexp frexp[fl] modff lgamma*_r", KNOWN("4")},
    {"modf", KNOWN("8")},
    {"strlen", KNOWN("s")},
    {"strcmp strcasecmp", KNOWN("ss")},
    {"_gfortran_string_len_trim", KNOWN("-t")},
    {"_gfortran_compare_string _gfortran_string_index _gfortran_string_scan", KNOWN("-t-t")},
    {"_gfortran_matmul_?[0-9]*", KNOWN("Aaa")},
    {"_gfortran_pack", KNOWN("Aaaa")},
    {"_gfortran_reshape_[0-9]* _gfortran_reshape_[rc][0-9]*", KNOWN("Aaaaa")},
    {"_gfortran_cshift0_[48] _gfortran_spread", KNOWN("Aaii")},
    {"_gfortran_eoshift0_[48]", KNOWN("Aaiii")},
    {"_gfortran_m??loc0_?_[ir]*", KNOWN("Aa")},
    {"_gfortran_m??loc1_?_[ir]* _gfortran_m??val_[ir]* _gfortran_sum_* _gfortran_product_* "
     "_gfortran_count_* _gfortran_any_* _gfortran_all_* _gfortran_norm2_*",
     KNOWN("Aai")},
    {"malloc _Zn[wa]m _Zn[wa]mSt11align_val_t _Zn[wa]mRKSt9nothrow_t", CALL(HOOK_ALLOCATING)},
    {"calloc", CALL(HOOK_ALLOCATING_ELEMENTS)},
    {"aligned_alloc memalign", CALL(HOOK_ALLOCATING_ALIGNED)},
    {"realloc", CALL(HOOK_REALLOCATING)},

    {"__prof* prof0* prof_* __tls_get_addr free _Zd[la]Pv* __cxa_guard_* __stack_chk_fail abs labs "
     "llabs "
     "__errno_location __mul[sdx]c3 __div[sdx]c3 __powi[sdx]f2 __*ti3 __popcountdi2 __*_finite "
     "_gfortran_pow_* _gfortran_size[01] _gfortran_selected_* _gfortran_ieee_procedure_* "
     "_gfortran_st_*_done _Unwind_Resume __fpclassify* __is*nan* __isinf* toupper tolower "
     "__ctype_*_loc "
     "_gfortran_erfc_scaled_*",
     {.treatment = CALLEE_HARMLESS}},
    {"*sprintf* *snprintf* *sscanf", CALL(HOOK_UNSEEN)},
    {"*printf *printf_chk *scanf puts putchar fputs fputc putc fwrite fread fgets fgetc getc "
     "getchar fflush "
     "fopen* fclose fseek* perror read write pread* pwrite* open open64 close _gfortran_st_* "
     "_gfortran_transfer_* _ZNS[oi]* _ZSt*basic_[oi]stream* MPI_* mpi_*",
     CALL(HOOK_IO)},
    {"rand random ?rand48 _gfortran_*random_* _gfortran_rand _gfortran_irand strtok",
     CALL(HOOK_STATE)},
};

static bool matches(const char *patterns, const char *name)
{
    for (const char *at = patterns; *at; at += strspn(at, " ")) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "%.*s", (int)strcspn(at, " "), at);
        if (!fnmatch(pattern, name, 0))
            return true;
        at += strlen(pattern);
    }
    return false;
}

static bool is_mathematical(const char *name)
{
    size_t length = strlen(name);
    return is_listed(name, MATHEMATICS) ||
           (length && strchr("fl", name[length - 1]) && is_one_of(name, length - 1, MATHEMATICS));
}

static bool classify_atomic(const char *name, struct callee *callee)
{
    unsigned bits = (unsigned)strtoul(after(name, "__tsan_atomic") ?: "", NULL, 10);
    *callee = (struct callee){CALLEE_OTHER,
                              ends_with(name, "_load") ? HOOK_ATOMIC_READ : HOOK_ATOMIC_WRITE,
                              bits / 8, .target = format_text("__prof%s", after(name, "__tsan"))};
    return bits && bits <= 64;
}

bool classify_callee(const char *name, struct callee *callee)
{
    /* gfortran adds underscores as its flags say. */
    char *bare = copy_text(name);
    if (starts_with(bare, "prof0"))
        bare[strcspn(bare, "_")] = '\0';
    size_t i = 0;
    while (i < COUNT_OF(table) && !matches(table[i].names, bare))
        i++;
    free(bare);
    if (i == COUNT_OF(table)) {
        *callee = (struct callee){is_mathematical(name) ? CALLEE_HARMLESS : CALLEE_OTHER,
                                  .kind = HOOK_UNSEEN};
        return !starts_with(name, "__tsan_") || classify_atomic(name, callee);
    }
    *callee = table[i].callee;
    if (callee->treatment == CALLEE_ACCESS)
        callee->size = (unsigned)strtoul(name + strcspn(name, "123456789"), NULL, 10);
    if (callee->treatment == CALLEE_OTHER)
        callee->target = after(name, "__tsan_");
    return true;
}
