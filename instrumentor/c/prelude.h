/* What goes at the top of every rewritten file, squeezed into one line by the build. PRELUDE_CXX is
   0 for C, or else 98 or 14: the oldest C++ that the line must suit. PRELUDE_PORTABLE makes
   ordinary routines of the helpers, for code that cannot take the others: that for another target
   than its file's, or in a C++ module. */
#if !PRELUDE_PORTABLE
/* Never emitted, and not static, because a C99 inline routine may not use static ones. */
#define PROF_FORCED __always_inline__,
#define PROF_LINKAGE extern __inline__ __attribute__((__gnu_inline__, __artificial__))
#elif PRELUDE_CXX
#define PROF_FORCED
#define PROF_LINKAGE __inline__ __attribute__((__unused__))
#else
#define PROF_FORCED
#define PROF_LINKAGE static __inline__ __attribute__((__unused__))
#endif
#define PROF_HELPER __attribute__((PROF_FORCED __nothrow__, __no_instrument_function__))

/* While compiling, a constexpr routine's frames are 0. */
#if PRELUDE_CXX == 14
#define PROF_CONSTEXPR constexpr
#else
#define PROF_CONSTEXPR
#endif

#if PRELUDE_CXX
extern "C" {
#endif

#include "runtime/probe/probe.h"

extern const struct __prof_table __prof_own_table __attribute__((__visibility__("hidden")));

/* A compiler that knows a muted call's frame to be 0 copies the code on the way to the exit, with
   the loads of a loop's bounds. It may then fail to count the loop's trips, or to vectorise it. */
PROF_LINKAGE PROF_HELPER unsigned long __prof_hide(unsigned long __frame)
{
    __asm__("" : "+r"(__frame));
    return __frame;
}

PROF_LINKAGE PROF_HELPER PROF_CONSTEXPR void __prof_leave(const unsigned long *__frame)
{
    if (__builtin_expect(*__frame != 0, 0))
        __prof_exit(*__frame);
}

/* For a routine with tail calls. With the hint, gcc does not see that these need no cleanup. */
PROF_LINKAGE PROF_HELPER PROF_CONSTEXPR void __prof_leave_tail(const unsigned long *__frame)
{
    if (*__frame)
        __prof_exit(*__frame);
}

struct __prof_loop {
    unsigned long __frame, __key;
    const long *__trips;
};

PROF_LINKAGE PROF_HELPER PROF_CONSTEXPR void __prof_cleanup_loop(const struct __prof_loop *__loop)
{
    if (__loop->__frame)
        __prof_exit_loop(__loop->__frame, __loop->__key, *__loop->__trips);
}

#if PRELUDE_CXX
}

/* As a temporary, it holds a frame until the end of the full expression, or until __finish. */
struct __prof_guard {
    mutable unsigned long __frame;

    PROF_HELPER explicit __prof_guard(unsigned long __entered) : __frame(__entered)
    {
    }

    PROF_HELPER ~__prof_guard()
    {
        __prof_leave(&__frame);
    }

    template <class __Scalar> PROF_HELPER __Scalar __finish(__Scalar __result) const
    {
        __prof_leave(&__frame);
        __frame = 0;
        return __result;
    }
};
#endif
