#include "instrumentor/c/loop_notes.h"

void note_loop_nest(const struct unit *unit, const statement_list *statements, size_t index)
{
    (void)unit, (void)statements, (void)index;
}
