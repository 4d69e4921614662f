/* A call in a template has no callee until the template is used. Libraries of expression templates
   pass each element through many small templates that call one another so, and a probe in any of
   them would keep the rest from being merged. Such a call is therefore taken to be cheap, unless
   its name shows otherwise; the callee has a probe of its own if it needs one. */
#pragma once

#include "instrumentor/c/unit.h"

/* Is it declared inline, or has it only one statement that does anything? */
bool is_meant_to_merge(const struct unit *unit, const struct routine *routine);

/* `name` is the callee's, in a call that depends on a template's argument. False leaves the call to
   be judged by all the routines of that name. */
bool is_presumed_cheap(const struct unit *unit, const struct routine *caller, struct span name);
