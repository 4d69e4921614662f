/* Finds which of many literal texts occur within a text, in a time that hardly depends on how many
   there are. A generated list may hold half a million patterns; only those whose literal part
   occurs in a name need to be tried on it. Letter case does not count. Nothing here allocates. */
#pragma once

#include <stddef.h>

struct literal {
    const char *text; /* not terminated */
    size_t length;
    const void *owner;
};

struct literal_list {
    struct literal *items;
    size_t count;
};

/* Before any search. */
void literals_sort(struct literal_list *list);

/* Visits the owner of a literal for each place where it occurs, and that of an empty one once. */
typedef void literal_visitor(const void *owner, void *data);
void literals_find(const struct literal_list *list, const char *text, literal_visitor *visit,
                   void *data);
