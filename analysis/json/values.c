#include "analysis/json/values.h"

#include <math.h>
#include <string.h>

#include "instrumentor/support/files.h"

enum {
    DIGITS = 15 /* all that survive a round trip, so 0.1 stays 0.1 */
};

/* Of the character at `text`, or 0 if it is not UTF-8. */
static size_t character_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    size_t length = strnlen(text, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
    json_t *character = json_stringn(text, length);
    length = character ? length : 0;
    json_decref(character);
    return length;
}

json_t *json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    char *mended = NEW_ARRAY(char, 4 * strlen(text)), *out = mended;
    while (*text) {
        size_t length = character_length(text);
        if (length)
            out = mempcpy(out, text, length);
        else
            out += sprintf(out, "\\x%02x", (unsigned char)*text++);
        text += length;
    }
    value = must(json_string(mended));
    free(mended);
    return value;
}

json_t *json_text_taken(char *text)
{
    json_t *value = json_text(text);
    free(text);
    return value;
}

json_t *json_figure(double value)
{
    return !isfinite(value)                              ? json_null()
           : fabs(value) < 9e18 && value == trunc(value) ? must(json_integer((json_int_t)value))
                                                         : must(json_real(value));
}

json_t *json_add_members(json_t *object, const struct json_member *members)
{
    for (const struct json_member *member = members; member->name; member++) {
        if (!member->value)
            continue;
        if (!json_object_set(object, member->name, member->value)) {
            json_decref(member->value);
            continue;
        }
        json_t *name = json_text(member->name);
        json_object_set_new_nocheck(object, json_string_value(name), member->value);
        json_decref(name);
    }
    return object;
}

json_t *json_figures(const double *values, size_t count)
{
    json_t *array = must(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_figure(values[i]));
    return array;
}

char *json_encode(json_t *value, size_t layout)
{
    char *text = must(json_dumps(value, layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS)));
    json_decref(value);
    return text;
}

char *json_quoted(const char *text)
{
    return json_encode(json_text(text), 0);
}

void json_save(const char *path, json_t *value)
{
    char *text = json_encode(value, JSON_INDENT(2));
    replace_file(path, text, strlen(text));
    free(text);
}

static void dump(FILE *out, json_t *value, size_t layout)
{
    char *text = json_encode(value, layout);
    fputs(text, out);
    free(text);
}

void json_print(FILE *out, json_t *value)
{
    dump(out, value, JSON_INDENT(2));
    fputc('\n', out);
}

void json_print_compact(FILE *out, json_t *value)
{
    dump(out, value, JSON_COMPACT);
}

void json_print_members(FILE *out, json_t *object)
{
    dump(out, object, JSON_COMPACT | JSON_EMBED);
}
