/* Code that runs straight on from one access's hook to another's is written twice. The copy in line
   has no hooks, and one test at its start leads to the copy that has them. */
#pragma once

#include <stdio.h>

/* Starts zeroed. */
struct stretch {
    FILE *hooked, *pending; /* the second has the lines since the last hook */
    char *hooked_text, *pending_text;
    size_t hooked_size, pending_size;
    unsigned number; /* of its labels; 0 while there is no stretch */
};

/* The caller has written the test, which leads to .Lprof_detourNUMBER. */
void stretch_begin(struct stretch *stretch, unsigned number);

/* Where to write one more hook's call. */
FILE *stretch_for_hook(FILE *out, struct stretch *stretch);

/* Where to write a line of the compiler's that is no call. A label or a directive ends the stretch.
 */
FILE *stretch_for_line(FILE *out, struct stretch *stretch, const char *line);

void stretch_end(FILE *out, struct stretch *stretch);
