/* The probes of whole routines, and the prelude that all probes need. */
#pragma once

#include "instrumentor/c/unit.h"

void insert_probes(struct unit *unit);

/* Last, once it is known whether the file has any site. */
void insert_prelude(struct unit *unit);
