/* The text that goes into the user's file. None of it adds a line. */
#pragma once

#include "instrumentor/c/unit.h"

void insert_probes(struct unit *unit);
