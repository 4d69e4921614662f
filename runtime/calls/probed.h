/* Which routines of a module have probes of their own, and would be counted twice if patched. */
#pragma once

#include "runtime/calls/library.h"
#include "runtime/calls/names.h"
#include "runtime/system/module.h"

/* Finds the descriptors that a module's probes have left in it. */
void note_probed_routines(const struct library *library, const struct prof_module *module);

bool has_probe(const struct prof_module *module, const struct source_name *name);
