#include "runtime/jit/java_names.h"

#include <stdbool.h>
#include <string.h>

#include "runtime/system/text.h"

static void append(char *name, const char *text, size_t length)
{
    size_t used = strlen(name);
    profrt_format(name + used, LONGEST_JAVA_NAME - used, "%.*s", (int)length, text);
}

/* A class that the JVM makes, as for a lambda, has an address after its name. */
static size_t class_length(const char **class)
{
    *class += **class == 'L' && strchr(*class, ';');
    size_t length = strcspn(*class, ";.+");
    const char *address = strstr(*class, "/0x");
    return address && address < *class + length ? (size_t)(address - *class) : length;
}

/* Without its package. Returns what follows the type. */
static const char *append_type(char *name, const char *type)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const words[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    const char *end = type + (*type == 'L' ? strcspn(type, ";") : 0);
    const char *letter = *type ? strchr(letters, *type) : NULL;
    const char *slash = memrchr(type, '/', (size_t)(end - type)), *start = (slash ?: type) + 1;
    if (letter)
        append(name, words[letter - letters], strlen(words[letter - letters]));
    else if (end > type)
        append(name, start, (size_t)(end - start));
    while (dimensions--)
        append(name, "[]", 2);
    return end + (*end != '\0');
}

char *java_method_name(char name[LONGEST_JAVA_NAME], const char *class, const char *method,
                       const char *signature)
{
    size_t length = class_length(&class);
    profrt_format(name, LONGEST_JAVA_NAME, "%.*s.%s(", (int)length, class, method);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    for (const char *type = signature + (*signature == '('); *type && *type != ')';) {
        type = append_type(name, type);
        append(name, ", ", *type && *type != ')' ? 2 : 0);
    }
    append(name, ")", 1);
    return name;
}

char *java_file_name(char file[LONGEST_JAVA_NAME], const char *class, const char *source)
{
    size_t length = class_length(&class);
    const char *slash = *source ? memrchr(class, '/', length) : NULL;
    return profrt_format(file, LONGEST_JAVA_NAME, "%.*s%s", slash ? (int)(slash + 1 - class) : 0,
                         class, source);
}
