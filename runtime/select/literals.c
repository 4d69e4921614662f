#include "runtime/select/literals.h"

#include <stdlib.h>

#include "runtime/format/search.h"

/* The same in every locale, since a program may change its own after the list is sorted. */
static int folded(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

/* 0 past the end. */
static int character_at(const struct literal *literal, size_t place)
{
    return place < literal->length ? folded(literal->text[place]) : 0;
}

static int by_text(const void *left, const void *right)
{
    size_t place = 0;
    while (character_at(left, place) && character_at(left, place) == character_at(right, place))
        place++;
    return character_at(left, place) - character_at(right, place);
}

void literals_sort(struct literal_list *list)
{
    qsort(list->items, list->count, sizeof *list->items, by_text);
}

/* Of literals that agree before `place`, those with the character there. */
static struct literal_list narrow(struct literal_list list, size_t place, int character)
{
    size_t first = COUNT_WHILE(i, list.count, character_at(&list.items[i], place) < character);
    size_t end = COUNT_WHILE(i, list.count, character_at(&list.items[i], place) <= character);
    return (struct literal_list){list.items + first, end - first};
}

static void visit_those_of_length(struct literal_list list, size_t length, literal_visitor *visit,
                                  void *data)
{
    for (size_t i = 0; i < list.count && list.items[i].length == length; i++)
        visit(list.items[i].owner, data);
}

void literals_find(const struct literal_list *list, const char *text, literal_visitor *visit,
                   void *data)
{
    visit_those_of_length(*list, 0, visit, data);
    for (; *text; text++) {
        struct literal_list left = *list;
        for (size_t place = 0; left.count && text[place]; place++) {
            left = narrow(left, place, folded(text[place]));
            visit_those_of_length(left, place + 1, visit, data);
        }
    }
}
