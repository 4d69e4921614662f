#include "runtime/record/call_patterns.h"

#include <string.h>

#include "runtime/record/settings.h"
#include "runtime/system/arena.h"
#include "runtime/system/lock.h"

#define SPACES " \t\r\n"

bool profrt_selection_has_includes;

/* A comma among parameters or template arguments separates nothing. */
static size_t pattern_length(const char *text)
{
    const char *at = text;
    for (int depth = 0; *at && *at != '\n' && (depth > 0 || *at != ','); at++) {
        if (!strncmp(at, "operator", strlen("operator")))
            at += strlen("operator") + strspn(at + strlen("operator"), "<>=-") - 1;
        else
            depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }
    while (at > text && strchr(SPACES, at[-1]))
        at--;
    return (size_t)(at - text);
}

static struct call_pattern *new_pattern(const char *text, size_t length)
{
    struct call_pattern *pattern = profrt_allocate(sizeof *pattern);
    if (!pattern || !(pattern->text = pattern->function = profrt_copy_text(text, length)))
        return NULL;
    const char *colon = strchr(pattern->text, ':');
    if (colon && colon[1] != ':') {
        pattern->library = profrt_copy_text(text, (size_t)(colon - pattern->text));
        pattern->function = colon[1] ? colon + 1 : "*";
    }
    return pattern;
}

struct call_pattern *profrt_call_patterns(void)
{
    static struct call_pattern *first;
    profrt_lock();
    struct call_pattern **tail = &first;
    for (const char *at = first ? "" : profrt_settings.calls; *(at += strspn(at, "," SPACES));) {
        size_t length = pattern_length(at);
        if ((*tail = new_pattern(at, length)))
            tail = &(*tail)->next;
        at += length;
    }
    profrt_unlock();
    return first;
}
