#include "test/support/json_output.h"

#include <stdlib.h>
#include <string.h>

#include "test/support/testing.h"

json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(root, "not JSON at line %d: %s", error.line, error.text);
    return root;
}

json_t *json_at(json_t *root, const char *path)
{
    json_t *value = root;
    for (char *rest = text_of("%s", path), *step; (step = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
    ck_assert_msg(value, "there is no %s in %.3000s", path, json_dumps(root, JSON_COMPACT));
    return value;
}

const char *text_at(json_t *root, const char *path)
{
    ck_assert_msg(json_is_string(json_at(root, path)), "%s is not text", path);
    return json_string_value(json_at(root, path));
}

double number_at(json_t *root, const char *path)
{
    ck_assert_msg(json_is_number(json_at(root, path)), "%s is not a number", path);
    return json_number_value(json_at(root, path));
}

size_t length_at(json_t *root, const char *path)
{
    ck_assert_msg(json_is_array(json_at(root, path)), "%s is not a list", path);
    return json_array_size(json_at(root, path));
}
