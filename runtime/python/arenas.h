/* Python keeps small objects in arenas that it maps for itself, out of the memory tracker's sight.
   This has it take them from malloc, so each is charged to the line that needed one more. */
#pragma once

/* Before the interpreter starts. */
void arenas_use_malloc(void);
