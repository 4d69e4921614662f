/* How a process's record names the code of Java and Julia; see doc/format/jit.md. */
#pragma once

#define SECTION_JIT_PLACES "jit-places"

/* Modules in which an address is the number of a place in that section. */
#define JAVA_MODULE "[java]"
#define JULIA_MODULE "[julia]"

/* Rows for a virtual machine's own work. */
#define ROW_OF_COLLECTOR "(garbage collection)"
#define ROW_OF_COMPILER "(compilation)"
#define ROW_OF_JAVA "(Java runtime)"
#define ROW_OF_JULIA "(Julia runtime)"
