/* A stripped extension of Python still has tables that tell the interpreter its functions' names.
 */
#pragma once

#include <gelf.h>

#include "analysis/symbols/ranges.h"

/* Adds the first byte of each such function. Its value is the address of its name. */
void find_python_methods(Elf *elf, range_list *methods);
