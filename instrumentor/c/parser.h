/* Has libclang parse a text that may have been preprocessed for another compiler. */
#pragma once

#include "instrumentor/c/unit.h"

/* Fills in  `code`, `parsed` and `errors`. Exits if libclang gives up. */
void unit_parse(struct unit *unit);
