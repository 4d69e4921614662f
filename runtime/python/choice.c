#include "runtime/python/choice.h"

#include <fnmatch.h>

#include "runtime/python/functions.h"
#include "runtime/record/call_patterns.h"
#include "runtime/system/text.h"

/* Each code object keeps its answer: its region, or this. */
static char not_chosen;
static ssize_t extra;

bool choice_start(void)
{
    return (extra = python.new_extra(NULL)) >= 0;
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
    bool is_chosen = false;
    for (struct call_pattern *pattern = profrt_call_patterns(); pattern; pattern = pattern->next)
        if ((!pattern->library || matches_file(pattern->library, function->file)) &&
            matches_end(pattern->function, function_name(function)))
            is_chosen = pattern->has_matched = true;
    return is_chosen;
}

__attribute__((noinline)) static void *choose(python_object *code)
{
    profrt_begin_work();
    struct function *function = function_of_running((uintptr_t)code);
    void *answer = NULL;
    if (function && !function->is_hidden && is_chosen(function))
        answer = profrt_region(KIND_ROUTINE, function_name(function), function->file,
                               function->first_line, function->first_line);
    python.set_extra(code, extra, answer ? answer : &not_chosen);
    profrt_end_work();
    return answer;
}

struct prof_region *chosen_region(python_object *code)
{
    void *answer;
    python.get_extra(code, extra, &answer);
    return !answer ? choose(code) : answer == &not_chosen ? NULL : answer;
}
