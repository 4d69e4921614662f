/* Puts Python's frames in place of the interpreter's own, in every stack that is unwound. */
#pragma once

/* While the runtime starts. */
void stacks_start(void);

/* Once the interpreter has started, and holding its lock. */
void stacks_find_collector(void);
