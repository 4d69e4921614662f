/* The probe. The build squeezes this file into one line, which the instrumentor puts at the top of
   every C and C++ file. So it must be valid from C89 to C++20, and use only reserved names. */
#ifndef PROF_PROBE_H
#define PROF_PROBE_H

#define PROF_IMPORTED __attribute__((__visibility__("default"), __nothrow__))

#ifndef PROF_PORTABLE
/* Never emitted, and not static, because a C99 inline routine may not use static ones. */
#define PROF_FORCED __always_inline__,
#define PROF_LINKAGE extern __inline__ __attribute__((__gnu_inline__, __artificial__))
#else
/* Ordinary routines in plain C, for code that cannot take the others: that for another target than
   its file's, or in a C++ module. */
#define PROF_FORCED
#define PROF_LINKAGE PROF_PORTABLE __inline__ __attribute__((__unused__))
#endif
#define PROF_INLINED \
    PROF_LINKAGE __attribute__((PROF_FORCED __nothrow__, __no_instrument_function__))

#define PROF_SHORTCUTS 32

/* A call that only counts, kept in the caller's node at a place fixed by the site's key. The
   address of the count is thus known early, which is most of what the probe's speed depends on. */
struct __prof_shortcut {
    unsigned __tag; /* the upper half of the key; 0 when unused */
    int __distance; /* to the callee's node, in words */
    unsigned long __calls;
};

/* The head of a node of a thread's calling-context tree. */
struct __prof_node {
    struct __prof_shortcut __shortcuts[PROF_SHORTCUTS];
    unsigned long __counted_key; /* the site's key once it has stopped reading the clock, else 0 */
    unsigned long __calls;       /* apart from those made through shortcuts */
    /* A signal handler may enlarge the table, so the mask is read before it. */
    volatile unsigned long __mask;
    struct __prof_node **volatile __children;
};

extern __thread struct __prof_node *volatile __prof_current
    __attribute__((__visibility__("default"), __tls_model__("initial-exec")));

/* Entry returns a frame, for the matching exit: the caller's node, with bit 0 set if the call is
   timed. Restoring it is all that exit has to do, which also heals the path after a longjmp. */
extern unsigned long __prof_enter(unsigned long __key, const char *__descriptor) PROF_IMPORTED;
extern void __prof_exit(unsigned long __frame) PROF_IMPORTED;

/* Entry for a dynamic timer or phase: each call is a region of its own, NAME[N]. */
extern unsigned long __prof_enter_dynamic(unsigned long __key,
                                          const char *__descriptor) PROF_IMPORTED;

/* Exit from the loop that was entered with `__key`. Negative trips are unknown. */
extern void __prof_exit_loop(unsigned long __frame, unsigned long __key,
                             long __trips) PROF_IMPORTED;

/* Makes `__node` current again, after setjmp or swapcontext has returned `__result`. */
extern int __prof_resume(int __result, struct __prof_node *__node) PROF_IMPORTED;

/* The same as entry and exit, with the counted call done in place. The key must be a constant. */
#if defined(__x86_64__) && !defined(PROF_PORTABLE)
/* The C further down, as assembly, which compilers get through in half the time. They also spend
   less time and code on a call that they take to be this rare. */
#define PROF_RARELY(condition) __builtin_expect_with_probability(condition, 0, 0.998)

PROF_INLINED unsigned long __prof_enter_inline(unsigned long __key, const char *__descriptor)
{
    unsigned long __parent, __place, __child;
    char __missed;
    __asm__ __volatile__ __inline__(
        "mov __prof_current@gottpoff(%%rip), %1; mov %%fs:(%1), %0;"
        "cmpl %4, %c5(%0); jne 1f;"
        "incq 8+%c5(%0); movslq 4+%c5(%0), %2; lea (%0,%2,8), %2; mov %2, %%fs:(%1);"
        "xor %k1, %k1; 1:"
        : "=&r"(__parent), "=&r"(__place), "=&r"(__child), "=@ccne"(__missed)
        : "n"(__key >> 32), "n"(__key % PROF_SHORTCUTS * sizeof(struct __prof_shortcut)));
    return PROF_RARELY(__missed) ? __prof_enter(__key, __descriptor) : __parent;
}

PROF_INLINED void __prof_cleanup_inline(const unsigned long *__frame)
{
    unsigned long __place;
    char __is_timed;
    __asm__ __volatile__ __inline__("test $1, %b2; jne 1f;"
                                    "mov __prof_current@gottpoff(%%rip), %0; mov %2, %%fs:(%0); 1:"
                                    : "=&r"(__place), "=@ccne"(__is_timed)
                                    : "r"(*__frame));
    if (PROF_RARELY(__is_timed))
        __prof_exit(*__frame);
}
#else
PROF_INLINED unsigned long __prof_enter_inline(unsigned long __key, const char *__descriptor)
{
    struct __prof_node *__parent = __prof_current;
    struct __prof_shortcut *__shortcut = &__parent->__shortcuts[__key % PROF_SHORTCUTS];
    if (__builtin_expect(__shortcut->__tag != (unsigned)(__key >> 32), 0))
        return __prof_enter(__key, __descriptor);
    __shortcut->__calls++;
    __prof_current = (struct __prof_node *)((unsigned long *)__parent + __shortcut->__distance);
    return (unsigned long)__parent;
}

PROF_INLINED void __prof_cleanup_inline(const unsigned long *__frame)
{
    if (__builtin_expect((long)(*__frame & 1), 0))
        __prof_exit(*__frame);
    else
        __prof_current = (struct __prof_node *)*__frame;
}
#endif

PROF_INLINED void __prof_cleanup(const unsigned long *__frame)
{
    __prof_exit(*__frame);
}

#endif
