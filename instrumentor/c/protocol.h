/* Between the compile driver and instrument-c. */
#pragma once

/* An exit status that is a success, and adds that the code may earn warnings about its layout,
   which only a compile of the original can give. */
enum {
    STATUS_LAYOUT_IN_DOUBT = 3
};
