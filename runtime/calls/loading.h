/* Patches the chosen functions of each library, as it is loaded. */
#pragma once

/* For the libraries that are there now, and all that come later. */
void patch_libraries(void);
