#include "instrumentor/support/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "instrumentor/support/errors.h"

void *must(void *allocation)
{
    if (!allocation)
        fail("out of memory");
    return allocation;
}

void *enlarge(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    *capacity = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    return must(reallocarray(items, *capacity, item_size));
}

char *copy_text(const char *text)
{
    return must(strdup(text));
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    if (vasprintf(&text, format, values) < 0)
        text = NULL;
    va_end(values);
    return must(text);
}

void text_list_free(text_list *texts)
{
    FOR_EACH (text, *texts)
        free(*text);
    free(texts->items);
}
