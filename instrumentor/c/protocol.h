/* Between the compile driver and instrument-c: the exit statuses that are no failure. */
#pragma once

enum {
    /* A success, but the code may earn warnings about its layout, which only the original can give.
     */
    STATUS_LAYOUT_IN_DOUBT = 3,
    /* Preprocess it again with -dD, and add --with-macros; see pragma_macros.h. */
    STATUS_NEEDS_MACROS = 4
};
