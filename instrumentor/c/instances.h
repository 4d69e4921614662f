/* Tells a template's instances apart, at no cost to a call: by their values, as in Solver<2>::step,
   or where --prof-instances asks, by all of their arguments. See runtime/probe/site.h. */
#pragma once

#include "instrumentor/c/sites.h"

/* If so, its probe has no count, since a count serves all the instances. */
bool wants_every_instance(const struct unit *unit, const struct routine *routine);

/* The same by a pattern other than "*", so that a count alone will not do. */
bool names_instances(const struct unit *unit, const struct routine *routine);

/* Makes the site's arguments those of the instance, if the routine has any to tell apart. */
void tell_instances_apart(const struct unit *unit, const struct routine *routine,
                          struct site *site);
