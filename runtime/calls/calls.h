/* Entry to a patched function, and exit from it. */
#pragma once

#include <unwind.h>

#include "runtime/calls/function.h"
#include "runtime/calls/registers.h"

/* A function's entry counts down at counts_of_nobody[index] + counts_distance, and comes to the
   runtime if the result is negative; see probe/probe.h. */
extern long long counts_of_nobody[MOST_FUNCTIONS];
extern __thread uintptr_t counts_distance;

/* Set by the part, for a function with ROLE_LOADER. */
extern void (*libraries_changed)(void *unused);

/* Did some call go untimed because the stubs or a thread's stack of calls ran out? */
extern bool calls_lacked_room;

void calls_thread_ends(void);

/* The rest is for the assembly. */
struct destination {
    uintptr_t body;
    uintptr_t stub; /* through which to call it; 0 to jump */
};

struct destination calls_enter(struct function *function, struct entry_registers *registers);
void calls_leave(uintptr_t stack, uintptr_t result);

/* The stubs' personality routine. */
_Unwind_Reason_Code calls_unwind(int version, _Unwind_Action actions);

void calls_entry(void);
