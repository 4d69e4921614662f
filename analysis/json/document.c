#include "analysis/json/document.h"

#include <string.h>

struct json_document json_begin(FILE *out)
{
    if (out)
        fputc('{', out);
    return (struct json_document){out, .kept = out ? NULL : must(json_object())};
}

json_t *json_end(struct json_document *document)
{
    if (document->out)
        fputs("\n}\n", document->out);
    return document->kept;
}

void json_put(struct json_document *document, json_t *members)
{
    if (!document->out) {
        json_object_update_new(document->kept, members);
        return;
    }
    char *text = json_encode(members, JSON_INDENT(2) | JSON_EMBED);
    if (*text)
        fprintf(document->out, "%s%.*s", document->members++ ? "," : "", (int)strlen(text) - 1,
                text);
    free(text);
}

void json_begin_list(struct json_document *document, const char *name)
{
    document->elements = 0;
    if (document->out)
        fprintf(document->out, "%s\n  \"%s\": [", document->members++ ? "," : "", name);
    else
        JSON_ADD(document->kept, {name, document->list = must(json_array())});
}

void json_put_element(struct json_document *document, json_t *element)
{
    if (!document->out) {
        json_array_append_new(document->list, element);
        return;
    }
    char *text = json_encode(element, JSON_INDENT(2)), *rest = text;
    fputs_unlocked(document->elements++ ? "," : "", document->out);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        fputs_unlocked("\n    ", document->out);
        fputs_unlocked(line, document->out);
    }
    free(text);
}

void json_end_list(struct json_document *document)
{
    if (document->out)
        fputs(document->elements ? "\n  ]" : "]", document->out);
}
