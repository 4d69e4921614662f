#include "instrumentor/c/library_calls.h"

#include <stdlib.h>
#include <string.h>

/* A few instructions, or they vectorise, or they end the program. */
#define CHEAP_CALLS                                                                          \
    "abs labs llabs abort __assert_fail __errno_location __ctype_b_loc __ctype_tolower_loc " \
    "__ctype_toupper_loc tolower toupper isalpha isalnum isdigit isspace isupper islower "   \
    "isxdigit isnan isinf isfinite signbit htonl htons ntohl ntohs"
#define CHEAP_MATH                                                                                \
    "acos asin atan atan2 cabs cbrt ceil cimag conj copysign cos cosh creal exp exp2 fabs floor " \
    "fma fmax fmin fmod frexp hypot ldexp log log10 log2 lrint lround nearbyint pow rint round "  \
    "sin sinh sqrt tan tanh trunc erf erfc expm1 log1p"
#define CHEAP_CXX                                                                                  \
    "size length empty capacity data c_str at front back top begin end cbegin cend rbegin rend "   \
    "get get_if index value value_or has_value extent stride rows cols coeff coeffRef first last " \
    "subspan move forward addressof as_const ref cref swap exchange min max clamp lowest epsilon " \
    "infinity quiet_NaN real imag norm make_pair make_tuple tie forward_as_tuple next prev "       \
    "distance load store fetch_add fetch_sub bit_cast popcount countl_zero countr_zero terminate " \
    "advance declval eof to_int_type to_char_type"

/* Every operator and constructor of these is cheap. */
#define LIGHT_TYPES \
    "complex iterator pair tuple array span string_view optional _ptr reference duration atomic"

/* These search, allocate or call through a pointer, even in an accessor. */
#define HEAVY_TYPES "map _Map_base function stream distribution engine valarray future regex"

enum {
    LARGEST_CHEAP_COPY = 64
};

bool is_cheap_c_name(const char *name)
{
    if (starts_with(name, "__builtin_"))
        return !starts_with(name, "__builtin_mem") && !starts_with(name, "__builtin_str") &&
               !starts_with(name, "__builtin___") && !ends_with(name, "jmp") &&
               !strstr(name, "printf");
    size_t length = strlen(name);
    return starts_with(name, "__atomic_") || starts_with(name, "__c11_atomic_") ||
           starts_with(name, "__sync_") || starts_with(name, "_mm") ||
           is_one_of(name, length, CHEAP_CALLS " " CHEAP_MATH) ||
           (length && strchr("fl", name[length - 1]) && is_one_of(name, length - 1, CHEAP_MATH));
}

bool is_cheap_name(const char *name)
{
    return is_cheap_c_name(name) || is_listed(name, CHEAP_CXX);
}

/* The portable way to load or store an unaligned value. */
static bool is_small_copy(CXCursor call, const char *name)
{
    if (!is_listed(name, "memcpy memset __builtin_memcpy __builtin_memset"))
        return false;
    unsigned long long size;
    return evaluate_integer(clang_Cursor_getArgument(call, 2), &size) && size <= LARGEST_CHEAP_COPY;
}

/* Does the name of the class, less its template arguments, hold one of the words? */
static bool class_is_like(CXCursor type, const char *words)
{
    char *name = spelling_of(type);
    bool found = false;
    for (size_t length; *words && !found; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        found = memmem(name, strlen(name), words, length);
    }
    free(name);
    return found;
}

static CXCursor class_of_argument(CXCursor call, unsigned index)
{
    CXType type = clang_getCursorType(clang_Cursor_getArgument(call, index));
    return clang_getTypeDeclaration(clang_getCanonicalType(type));
}

static bool is_cheap_cxx_call(CXCursor call, CXCursor callee, const char *name)
{
    enum CXCursorKind kind = clang_getCursorKind(callee);
    bool is_member = kind != CXCursor_FunctionDecl;
    CXCursor owner = is_member ? clang_getCursorSemanticParent(callee) : class_of_argument(call, 0);
    if (class_is_like(owner, "iterator"))
        return true;
    if (class_is_like(owner, HEAVY_TYPES))
        return is_listed(name, "size empty begin end move forward");
    if (kind == CXCursor_ConversionFunction || is_listed(name, "operator[] operator() operator->"))
        return true;
    if (kind == CXCursor_Constructor || starts_with(name, "operator"))
        return class_is_like(owner, LIGHT_TYPES) || clang_isPODType(clang_getCursorType(owner)) ||
               (!is_member && class_is_like(class_of_argument(call, 1), "complex"));
    return is_cheap_name(name);
}

bool is_cheap_library_call(CXCursor call, CXCursor callee)
{
    char *name = spelling_of(callee);
    bool is_c = clang_getCursorKind(callee) == CXCursor_FunctionDecl &&
                clang_getCursorLanguage(callee) == CXLanguage_C;
    bool is_cheap =
        is_cheap_c_name(name) || is_small_copy(call, name) ||
        (is_c && clang_Cursor_getStorageClass(callee) == CX_SC_Static) ||
        (clang_getCursorKind(clang_getCursorSemanticParent(callee)) != CXCursor_TranslationUnit &&
         is_cheap_cxx_call(call, callee, name));
    free(name);
    return is_cheap;
}
