#include "instrumentor/descriptor.h"

#include <stdlib.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"
#include "runtime/probe/fortran.h"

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

/* As with the compiler, the last map that fits wins. */
static char *recorded_path(const char *file)
{
    const char *path = absolute_path(file);
    char *recorded = must(strdup(path));
    for (const char *map = getenv(PREFIX_MAPS_VARIABLE); map && *map;) {
        size_t length = strcspn(map, "\n"), old = strcspn(map, "=\n");
        /* The map may name the directory by way of a link, as the compiler was given it. */
        const char *spelling = !strncmp(path, map, old)   ? path
                               : !strncmp(file, map, old) ? file
                                                          : NULL;
        if (old < length && spelling) {
            free(recorded);
            recorded = without_separators(
                format_text("%.*s%s", (int)(length - old - 1), map + old + 1, spelling + old));
        }
        map += length + !!map[length];
    }
    return recorded;
}

char *site_descriptor(char kind, const char *name, const char *file, unsigned line,
                      unsigned last_line, const char *compiler)
{
    char *clean_name = without_separators(must(strdup(name)));
    char *path = recorded_path(file);
    char *descriptor = format_text(SITE_DESCRIPTOR_FORMAT "%s%s", kind, clean_name, line, last_line,
                                   path, compiler ? "\n" : "", compiler ? compiler : "");
    free(clean_name);
    free(path);
    return descriptor;
}

void write_listed_descriptor(FILE *out, const char *descriptor)
{
    fputs(".string \"", out);
    for (const unsigned char *at = (const unsigned char *)descriptor; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            fprintf(out, "\\%03o", *at);
        else
            putc(*at, out);
    }
    fputs("\"\n", out);
}

char *spell_for_fortran(const char *text)
{
    char *spelled = must(malloc(3 * strlen(text) + 2)), *out = spelled;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (fortran_site_keeps(*at))
            *out++ = (char)*at;
        else
            out += sprintf(out, "%c%02x", FORTRAN_SITE_ESCAPE, *at);
    }
    sprintf(out, "%c", FORTRAN_SITE_END);
    return spelled;
}

char *loop_name(const char *routine, unsigned line)
{
    return format_text(SITE_LOOP_PREFIX "%s, line %u", routine, line);
}
