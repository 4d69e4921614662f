/* What goes at the top of every rewritten file, squeezed into one line by the build. PRELUDE_CXX is
   0 for C, or else 98 or 14: the oldest C++ that the line must suit. For PRELUDE_PORTABLE, see
   PROF_PORTABLE in probe.h; its value is a storage class. */
#if PRELUDE_PORTABLE && PRELUDE_CXX
#define PROF_PORTABLE
#elif PRELUDE_PORTABLE
#define PROF_PORTABLE static
#endif

#if PRELUDE_CXX
extern "C" {
#endif

#include "runtime/probe/entries.h"

/* While compiling, a constexpr routine's frames are 0. */
#if PRELUDE_CXX == 14
#define PROF_CONSTEXPR constexpr
#else
#define PROF_CONSTEXPR
#endif

/* For a frame that may have been left already, and is then 0. */
PROF_INLINED PROF_CONSTEXPR void __prof_cleanup_open(const unsigned long *__frame)
{
    if (*__frame)
        __prof_exit(*__frame);
}

PROF_INLINED PROF_CONSTEXPR void __prof_cleanup_open_inline(const unsigned long *__frame)
{
    if (*__frame)
        __prof_cleanup_inline(__frame);
}

#define PROF_MOST_OPEN_TAILS 256
#define PROF_OPEN_TAIL 2UL /* a bit of the frame */

/* Before a tail call to an unknown callee: counts it as open, or exits if too many are. */
PROF_INLINED int __prof_is_deep(unsigned long *__frame)
{
    if (__builtin_expect(__prof_open_tails < PROF_MOST_OPEN_TAILS, 1)) {
        __prof_open_tails++;
        *__frame |= PROF_OPEN_TAIL;
        return 0;
    }
    __prof_exit(*__frame);
    return 1;
}

PROF_INLINED unsigned long __prof_close_tail(unsigned long __frame)
{
    if (__frame & PROF_OPEN_TAIL)
        __prof_open_tails--;
    return __frame & ~PROF_OPEN_TAIL;
}

PROF_INLINED void __prof_cleanup_tail(const unsigned long *__frame)
{
    if (*__frame)
        __prof_exit(__prof_close_tail(*__frame));
}

PROF_INLINED void __prof_cleanup_tail_inline(const unsigned long *__frame)
{
    if (*__frame) {
        unsigned long __closed = __prof_close_tail(*__frame);
        __prof_cleanup_inline(&__closed);
    }
}

struct __prof_loop {
    unsigned long __frame, __key;
    const long *__trips;
};

PROF_INLINED PROF_CONSTEXPR void __prof_cleanup_loop(const struct __prof_loop *__loop)
{
    if (__loop->__frame)
        __prof_exit_loop(__loop->__frame, __loop->__key, *__loop->__trips);
}

#if PRELUDE_CXX
}

#define PROF_MEMBER __attribute__((PROF_FORCED __nothrow__, __no_instrument_function__))

/* As a temporary, it holds a frame until the end of the full expression, or until __finish. */
struct __prof_guard {
    unsigned long __frame;

    PROF_MEMBER explicit __prof_guard(unsigned long __entered) : __frame(__entered)
    {
    }

    PROF_MEMBER ~__prof_guard()
    {
        if ((unsigned long)__prof_current != (__frame & ~1UL))
            __prof_exit(__frame);
    }

    template <class __Scalar> PROF_MEMBER __Scalar __finish(__Scalar __result) const
    {
        __prof_exit(__frame);
        return __result;
    }
};
#endif
