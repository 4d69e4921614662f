/* The letters for arguments:

     m n k  a dimension                 .  one that does not matter
     s      the side, which makes k the order of the square matrix
     w      LAPACK's length of workspace, which is -1 in a call that only asks for it
     W      the same, where the routine for complex numbers has it one place earlier
     r      the number of dimensions in the next argument, which is
     a      an array of lengths, or  g G  of FFTW's 32-bit or 64-bit descriptions
     h      the number of transforms    H  the number of descriptions of loops, which follow
     p P    a plan to execute, or its address    x  a plan to destroy

   The operations are the usual counts, as in LAPACK Working Note 41, to the leading order. */
#include "runtime/calls/signatures.h"

#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/select/pattern.h"
#include "runtime/system/arena.h"

#define LEAST (m < n ? m : n)
#define MOST (m < n ? n : m)

/* X(names without the letter for the type, arguments, operations) */
#define VECTOR_ROUTINES(X)                                           \
    X(axpy, "axpy dot dotu dotc dotu_sub dotc_sub nrm2", "n", 2 * n) \
    X(scal, "scal asum", "n", n)                                     \
    X(rot, "rot", "n", 6 * n)                                        \
    X(copy, "copy swap", "n", 0)

#define MATRIX_ROUTINES(X)                                                                       \
    X(gemv, "gemv", ".mn", 2 * m * n)                                                            \
    X(ger, "ger geru gerc", "mn", 2 * m * n)                                                     \
    X(symv, "symv hemv spmv hpmv syr2 her2", ".n", 2 * n * n)                                    \
    X(syr, "syr her", ".n", n *n)                                                                \
    X(trmv, "trmv trsv tpmv tpsv", "...n", n *n)                                                 \
    X(gemm, "gemm gemm3m", "..mnk", 2 * m * n * k)                                               \
    X(symm, "symm hemm", "s.mn", 2 * m * n * k)                                                  \
    X(syrk, "syrk herk", "..nk", n *(n + 1) * k)                                                 \
    X(syr2k, "syr2k her2k", "..nk", 2 * n * n * k)                                               \
    X(trmm, "trmm trsm", "s...mn", m *n *k)                                                      \
    X(getrf, "getrf", "mn", MOST *LEAST *LEAST - LEAST * LEAST * LEAST / 3)                      \
    X(getrs, "getrs potrs sytrs hetrs", ".nk", 2 * n * n * k)                                    \
    X(trtrs, "trtrs", "...nk", n *n *k)                                                          \
    X(gesv, "gesv", "nk", 2 * n * n * n / 3 + 2 * n * n * k)                                     \
    X(getri, "getri", "n....w", 4 * n * n * n / 3)                                               \
    X(potrf, "potrf", ".n", n *n *n / 3)                                                         \
    X(sytrf, "sytrf hetrf", ".n....w", n *n *n / 3)                                              \
    X(posv, "posv", ".nk", n *n *n / 3 + 2 * n * n * k)                                          \
    X(sysv, "sysv hesv", ".nk......w", n *n *n / 3 + 2 * n * n * k)                              \
    X(potri, "potri", ".n", 2 * n * n * n / 3)                                                   \
    X(trtri, "trtri", "..n", n *n *n / 3)                                                        \
    X(gtsv, "gtsv", "nk", 3 * n + 5 * n * k)                                                     \
    X(geqrf, "geqrf gelqf", "mn....w", 2 * MOST * LEAST * LEAST - 2 * LEAST * LEAST * LEAST / 3) \
    X(orgqr, "orgqr ungqr", "mnk....w", 4 * m * n * k - 2 * (m + n) * k * k + 4 * k * k * k / 3) \
    X(gels, "gels", ".mnk.....w",                                                                \
      2 * MOST * LEAST * LEAST - 2 * LEAST * LEAST * LEAST / 3 + 4 * m * n * k)                  \
    X(sytrd, "sytrd hetrd", ".n......w", 4 * n * n * n / 3)                                      \
    X(syev, "syev heev syevd heevd", "..n....w", 0)                                              \
    X(syevr, "syevr heevr", "...n.............w", 0)                                             \
    X(sygv, "sygv hegv sygvd hegvd", "...n......w", 0)                                           \
    X(geev, "geev", "..n.........W", 0)                                                          \
    X(geevx, "geevx", "....n...............W", 0)                                                \
    X(gesvd, "gesvd", "..mn........w", 0)                                                        \
    X(gesdd, "gesdd", ".mn........w", 0)

/* X(names after fftw_, arguments). A * stands for dft, dft_r2c, dft_c2r, split_dft... or r2r. */
#define TRANSFORMS(X)           \
    X("execute execute_*", "p") \
    X("destroy_plan", "x")      \
    X("plan_*_1d", "m")         \
    X("plan_*_2d", "mn")        \
    X("plan_*_3d", "mnk")       \
    X("plan_many_*", "rah")     \
    X("plan_guru_*", "rgH")     \
    X("plan_guru64_*", "rGH")   \
    X("plan_dft plan_dft_r2c plan_dft_c2r plan_r2r", "ra")

#define X(name, names, arguments, formula)               \
    static int64_t name(int64_t m, int64_t n, int64_t k) \
    {                                                    \
        (void)m, (void)n, (void)k;                       \
        return formula;                                  \
    }
VECTOR_ROUTINES(X)
MATRIX_ROUTINES(X)
#undef X

struct row {
    const char *names, *arguments;
    int64_t (*operations)(int64_t m, int64_t n, int64_t k);
};

#define ROUTINE(name, names, arguments, formula) {names, arguments, name},
#define TRANSFORM(names, arguments) {names, arguments, NULL},
static const struct row vectors[] = {VECTOR_ROUTINES(ROUTINE){0}};
static const struct row matrices[] = {MATRIX_ROUTINES(ROUTINE){0}};
static const struct row transforms[] = {TRANSFORMS(TRANSFORM){0}};

static const struct row *find_row(const struct row *row, const char *name)
{
    for (; row->names; row++) {
        for (const char *at = row->names; *at; at += strspn(at, " ")) {
            char pattern[32] = "";
            size_t length = strcspn(at, " ");
            if ((*at == *name) && wildcard_matches(memcpy(pattern, at, length), name, '*', false))
                return row;
            at += length;
        }
    }
    return NULL;
}

static bool skip(const char **text, const char *prefix)
{
    bool has_it = scan_has_prefix(*text, prefix);
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

static const struct row *find_transform(const char *name, struct signature *signature)
{
    bool is_fortran =
        strchr("dsl", *name) && skip(&name, (char[]){*name, 'f', 'f', 't', 'w', '_', '\0'});
    if (!is_fortran && !skip(&name, "fftw_") && !skip(&name, "fftwf_") && !skip(&name, "fftwl_"))
        return NULL;
    *signature = (struct signature){.is_by_value = true,
                                    .is_of_plan = true,
                                    .is_complex = !strstr(name, "r2") && !strstr(name, "2r")};
    /* Fortran's planners call C's. */
    static const struct row by_reference = {.arguments = "P"};
    return !is_fortran                        ? find_row(transforms, name)
           : scan_has_prefix(name, "execute") ? &by_reference
                                              : NULL;
}

/* Builds for 64-bit integers add to the names. Only the low half of an integer is ever read. */
static const struct row *find_routine(char *name, const char *library, struct signature *signature)
{
    const char *rest = name;
    skip(&rest, "scipy_");
    signature->is_by_value = skip(&rest, "cblas_") || skip(&rest, "LAPACKE_");
    bool has_underscore = scan_cut_suffix(name, "_");
    if (scan_cut_suffix(name, "64"))
        scan_cut_suffix(name, "_");
    if (!*rest || !strchr("sdcz", *rest) || (!signature->is_by_value && !has_underscore))
        return NULL;
    signature->is_complex = *rest == 'c' || *rest == 'z';
    const struct row *row = find_row(vectors, rest + 1);
    /* Intel's convention returns a complex number through a hidden first argument. */
    if (row && signature->is_complex && !signature->is_by_value && strstr(rest, "dot") &&
        strstr(library, "libmkl_") && !strstr(library, "libmkl_gf"))
        signature->first = 1;
    if (row)
        return row;
    signature->first = signature->is_by_value; /* the layout comes first */
    return find_row(matrices, rest + 1);
}

const struct signature *find_signature(const char *symbol, const char *library)
{
    char name[40];
    if (strlen(symbol) >= sizeof name)
        return NULL;
    memcpy(name, symbol, strlen(symbol) + 1);
    struct signature found = {0}, *kept;
    const struct row *row = find_transform(name, &found) ?: find_routine(name, library, &found);
    if (!row || !(kept = profrt_allocate(sizeof *kept)))
        return NULL;
    found.arguments = row->arguments;
    found.operations = row->operations;
    found.has_only_dimensions =
        !found.is_of_plan && !row->arguments[strspn(row->arguments, ".mnk")];
    for (size_t i = 0; i < sizeof found.dimension_numbers; i++)
        found.dimension_numbers[i] =
            (uint8_t)(found.first + (strchrnul(row->arguments, "mnk"[i]) - row->arguments));
    return memcpy(kept, &found, sizeof found);
}
