/* The module _prof, on which prof.py builds. It is also the last of the import system's finders,
   and finds only prof.py. So `import prof` needs no path, and hides no module of the user's. */
#pragma once

#include <stdbool.h>

/* The caller holds the interpreter's lock. False, perhaps with an exception set, if it fails. */
bool module_start(void);
