#include "instrumentor/edits.h"

#include <stdlib.h>

void edit_insert(edit_list *edits, size_t offset, char *text)
{
    struct edit edit = {offset, edits->count, text, EDIT_PLAIN, offset};
    APPEND(*edits, edit);
}

void edit_wrap(edit_list *edits, size_t start, size_t end, char *opening, char *closing)
{
    size_t order = edits->count;
    APPEND(*edits, (struct edit){start, order, opening, EDIT_OPENS, end});
    APPEND(*edits, (struct edit){end, order, closing, EDIT_CLOSES, start});
}

static int by_position(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->role != b->role)
        return a->role < b->role ? -1 : 1;
    if (a->partner != b->partner)
        return a->partner > b->partner ? -1 : 1;
    return (a->order < b->order) != (a->role == EDIT_CLOSES) ? -1 : 1;
}

void edits_apply(edit_list *edits, const char *text, size_t size, FILE *out)
{
    size_t done = 0;
    if (edits->count)
        qsort(edits->items, edits->count, sizeof *edits->items, by_position);
    FOR_EACH (edit, *edits) {
        fwrite(text + done, 1, edit->offset - done, out);
        done = edit->offset;
        fputs(edit->text, out);
        free(edit->text);
    }
    fwrite(text + done, 1, size - done, out);
    free(edits->items);
    *edits = (edit_list){0};
}
