#include "instrumentor/fortran/loop_notes.h"

void note_loop_nest(const struct plan *plan, const struct statement *loop)
{
    (void)plan, (void)loop;
}
