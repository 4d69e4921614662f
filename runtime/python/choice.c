#include "runtime/python/choice.h"

#include <errno.h>
#include <fnmatch.h>

#include "runtime/format/pages.h"
#include "runtime/python/functions.h"
#include "runtime/record/call_patterns.h"
#include "runtime/system/text.h"

struct answer *answers;
static code_deallocator *free_code;

static void on_free_code(python_object *code)
{
    struct answer *answer = answer_for(code);
    if (answer->code == code)
        answer->code = NULL;
    free_code(code);
}

bool choice_start(void)
{
    if ((answers = pages_new(sizeof *answers << ANSWER_BITS)))
        free_code = python_watch_code(on_free_code);
    return answers;
}

/* The whole of a dotted name, or all that follows one of its dots. */
static bool matches_end(const char *pattern, const char *name)
{
    for (; name; name = strchr(name, '.'), name += name != NULL)
        if (!fnmatch(pattern, name, FNM_NOESCAPE))
            return true;
    return false;
}

/* By the file's name, by its module's, or by that of a package that holds it. */
static bool matches_file(const char *pattern, const char *path)
{
    char name[2 * LONGEST_STRING + 1];
    profrt_format(name, sizeof name, "%s", path);
    for (char *at = name; (at = strchr(at, '/'));)
        *at = '.';
    for (char *end = name + strlen(name); end; end = strrchr(name, '.')) {
        *end = '\0';
        if (matches_end(pattern, name))
            return true;
    }
    return false;
}

static bool is_chosen(struct function *function)
{
    bool has_any = false;
    for (struct call_pattern *pattern = profrt_call_patterns(); pattern; pattern = pattern->next)
        if ((!pattern->library || matches_file(pattern->library, function->file)) &&
            matches_end(pattern->function, function_name(function)))
            pattern->has_matched = has_any = true;
    return has_any;
}

struct prof_region *choose_region(python_object *code)
{
    struct function *function = function_of_running((uintptr_t)code);
    if (function && !function->is_hidden && !function->is_judged) {
        int error = errno;
        if (is_chosen(function))
            function->region = profrt_region(KIND_ROUTINE, function_name(function), function->file,
                                             function->first_line, function->first_line);
        function->is_judged = true;
        errno = error;
    }
    *answer_for(code) = (struct answer){code, function ? function->region : NULL};
    return answer_for(code)->region;
}
