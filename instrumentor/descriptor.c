#include "instrumentor/descriptor.h"

#include <stdlib.h>

#include "instrumentor/support.h"

static char *without_separators(char *text)
{
    for (char *at = text; (at = strpbrk(at, "\t\n"));)
        *at = ' ';
    return text;
}

/* Sites come file by file, so the last answer is usually the next. */
const char *absolute_path(const char *file)
{
    static char *asked, *answer;
    if (!asked || strcmp(asked, file) != 0) {
        free(asked);
        free(answer);
        asked = must(strdup(file));
        answer = realpath(file, NULL);
        answer = without_separators(answer ? answer : must(strdup(file)));
    }
    return answer;
}

char *site_descriptor(char kind, const char *name, const char *file, unsigned line,
                      unsigned last_line, const char *compiler)
{
    char *clean_name = without_separators(must(strdup(name)));
    char *descriptor =
        format_text(SITE_DESCRIPTOR_FORMAT "%s%s", kind, clean_name, line, last_line,
                    absolute_path(file), compiler ? "\n" : "", compiler ? compiler : "");
    free(clean_name);
    return descriptor;
}

char *loop_name(const char *routine, unsigned line)
{
    return format_text(SITE_LOOP_PREFIX "%s, line %u", routine, line);
}
