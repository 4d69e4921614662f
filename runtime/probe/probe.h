/* What probes call and read, in any language. The build squeezes this file into one line, which the
   instrumentor puts at the top of every C and C++ file. So it must be valid from C89 to C++20, and
   use only reserved names.

   Each routine has a count of its own for each thread, and one of two probes:

       only counted:      ++count;
       started, stopped:  frame = --count < 0 ? __prof_start(&count, key, descriptor) : 0;
                          ...
                          if (frame) __prof_exit(frame);

   A compiler takes the first for a sum, so it merges the routine into a loop and vectorises it as
   it would have. The runtime mutes the second by making the count very large. */
#ifndef PROF_PROBE_H
#define PROF_PROBE_H

#define PROF_IMPORTED __attribute__((__visibility__("default"), __nothrow__, __leaf__))

__extension__ typedef long long __prof_count;

/* A library that dlopen loads has room for only a few fast thread-local variables. So its counts
   lie in a table, of which each thread has a copy, this many counts away. Entry 0 stays 0. */
#define PROF_MOST_TABLES 96

struct __prof_table {
    long __number;       /* its entry; 0 until it is added */
    long __start, __end; /* how far from these two fields its ends are, in bytes */
};

#ifndef PROF_OWNS_OFFSETS /* to a probe they are constant, so that they are read outside a loop */
extern __thread const long __prof_offsets[PROF_MOST_TABLES]
    __attribute__((__visibility__("default"), __tls_model__("initial-exec")));
#endif

extern void __prof_add_table(const struct __prof_table *__table) PROF_IMPORTED;
extern void __prof_remove_table(const struct __prof_table *__table) PROF_IMPORTED;

/* Entry returns a frame, for the matching exit: the caller's node, with bit 0 set if the call is
   timed. Restoring it is all that exit has to do, which also heals the path after a longjmp. */
extern unsigned long __prof_start(__prof_count *__count, unsigned long __key,
                                  const char *__descriptor) PROF_IMPORTED;
extern void __prof_exit(unsigned long __frame) PROF_IMPORTED;

/* The two halves of the probe with their tests, for code that must gain no branch. */
extern unsigned long __prof_count_and_start(__prof_count *__count, unsigned long __key,
                                            const char *__descriptor) PROF_IMPORTED;
extern void __prof_stop(const unsigned long *__frame) PROF_IMPORTED;

/* Entry for a site that has no count, and so is never muted. */
extern unsigned long __prof_enter(unsigned long __key, const char *__descriptor) PROF_IMPORTED;

/* Entry into a call that has been counted already, such as a constructor's body. */
extern unsigned long __prof_reenter(unsigned long __key, const char *__descriptor) PROF_IMPORTED;

/* Entry for a dynamic timer or phase: each call is a region of its own, NAME[N]. */
extern unsigned long __prof_enter_dynamic(unsigned long __key,
                                          const char *__descriptor) PROF_IMPORTED;

/* Exit from the loop that was entered with `__key`. Negative trips are unknown. */
extern void __prof_exit_loop(unsigned long __frame, unsigned long __key,
                             long __trips) PROF_IMPORTED;

/* A tail call cannot be followed by an exit, so the caller hands its frame to the callee, which
   enters with __prof_take_over and later exits for both. `__count` may be null. A muted callee need
   not call, unless a giver's frame is waiting. */
extern __thread const void *volatile __prof_giver
    __attribute__((__visibility__("default"), __tls_model__("initial-exec")));
extern void __prof_hand_over(unsigned long __frame) PROF_IMPORTED;
extern unsigned long __prof_take_over(__prof_count *__count, unsigned long __key,
                                      const char *__descriptor) PROF_IMPORTED;

/* Before a tail call to an unknown callee. Returns the frame to exit from afterwards; or, once many
   such calls are on the stack, exits now and returns 0. */
extern unsigned long __prof_before_tail_call(unsigned long __frame) PROF_IMPORTED;

/* The current node, and the way back to it after setjmp or swapcontext has returned `__result`. */
extern unsigned long __prof_here(void) PROF_IMPORTED;
extern int __prof_resume(int __result, unsigned long __node) PROF_IMPORTED;

/* In an exception's handler: ends the routines that it has passed through with no cleanup. */
extern void __prof_caught(void) PROF_IMPORTED;

#endif
