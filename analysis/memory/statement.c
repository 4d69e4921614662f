#include "analysis/memory/statement.h"

#include <string.h>

#include "instrumentor/support/strings.h"

const char *past_brackets(const char *at)
{
    int depth = 0;
    do
        depth += strchr("([{", *at) ? 1 : strchr(")]}", *at) ? -1 : 0;
    while (*at && *++at && depth > 0);
    return at;
}

void add_variable(text_list *names, const char *start, const char *end)
{
    char *name = NEW_ARRAY(char, end - start), *out = name;
    while (start < end) {
        if (*start == '(' || *start == '[')
            start = past_brackets(start);
        else if (!isspace((unsigned char)*start++))
            *out++ = start[-1];
    }
    const char *bare = after(name, "this->") ?: name;
    if (is_name_character(*bare) && !isdigit((unsigned char)*bare))
        APPEND(*names, copy_text(bare));
    free(name);
}

char *common_root(const text_list *names)
{
    size_t length = names->count ? name_length(*names->items) : 0;
    FOR_EACH (name, *names)
        if (name_length(*name) != length || strncmp(*name, *names->items, length) != 0)
            return NULL;
    return length ? must(strndup(*names->items, length)) : NULL;
}

char *statement_answer(enum statement_kind kind, text_list *names)
{
    char *answer;
    FILE *out = must(open_memstream(&answer, &(size_t){0}));
    fputc(kind == STATEMENT_NAMES && !names->count ? STATEMENT_UNKNOWN : (int)kind, out);
    bool is_one = kind != STATEMENT_TEMPORARY; /* as in `allocate(t(1)%u(n), t(2)%u(n))` */
    FOR_EACH (name, *names)
        is_one &= !strcmp(*name, *names->items);
    FOR_EACH (name, *names)
        if (!is_one || name == names->items)
            fprintf(out, "%s%s", name > names->items ? ", " : "", *name);
    fclose(out);
    text_list_free(names);
    return answer;
}

size_t count_names(const char *names)
{
    size_t count = 1;
    for (; (names = strstr(names, ", ")); names++)
        count++;
    return count;
}

char *name_at(const char *names, size_t position)
{
    if (position >= count_names(names))
        return NULL;
    while (position--)
        names = strstr(names, ", ") + strlen(", ");
    return must(strndup(names, strcspn(names, ",")));
}
