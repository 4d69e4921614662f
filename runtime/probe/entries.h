/* The rarer ways into a site, which only C and C++ need. The rules of probe.h hold here too. */
#ifndef PROF_ENTRIES_H
#define PROF_ENTRIES_H

#include "runtime/probe/probe.h"

/* Entry into a call that has been counted already, such as a constructor's body. */
extern unsigned long __prof_reenter(unsigned long __key, const char *__descriptor) PROF_IMPORTED;

/* A tail call cannot be followed by an exit, so the caller hands its frame to the callee, which
   enters with __prof_take_over and later exits for both. */
extern void __prof_hand_over(unsigned long __frame) PROF_IMPORTED;
extern unsigned long __prof_take_over(unsigned long __key, const char *__descriptor) PROF_IMPORTED;

/* The thread's tail calls to unknown callees that are still on its stack. A longjmp sets it to 0.
 */
extern __thread int __prof_open_tails
    __attribute__((__visibility__("default"), __tls_model__("initial-exec")));

#endif
