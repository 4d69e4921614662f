/* An untimed node is armed while probes count its calls by themselves: through its __counted_key,
   or through a shortcut in its caller. A pause disarms them all, and each is armed again at its
   next call, so a pause costs no more than the calls since the last one. */
#pragma once

#include "runtime/core/tree.h"

/* For nodes of the calling thread. It does nothing during a pause. `caller` may be NULL. */
void profrt_arm(struct prof_node *caller, struct prof_node *node);

/* Call under profrt_lock. */
void profrt_disarm_all(void);
