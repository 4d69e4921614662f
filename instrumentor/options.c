#include "instrumentor/options.h"

#include <stddef.h>
#include <string.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

#define FIELD(name) offsetof(struct probe_options, name)

static const struct option {
    const char *name;
    const char *value; /* NULL for a switch */
    size_t field;
    const char *meaning;
} table[] = {
    {"all", NULL, FIELD(all), "start and stop every routine, however small"},
    {"select", "FILE", FIELD(select_file), "probe what a selection file says"},
    {"loops", NULL, FIELD(loops), "time outer loops and count their trips"},
    {"dependences", NULL, FIELD(dependences), "find which loops could run in parallel; slow"},
    {"calls", "PATTERNS", FIELD(call_patterns), "time the calls of routines that match"},
    {"instances", "PATTERNS", FIELD(instance_patterns),
     "tell apart all instances of the templates that match"},
    {"compiler-probes", NULL, FIELD(compiler_probes),
     "use -finstrument-functions; rewrite nothing"},
    {"off", NULL, FIELD(off), "add no probes, but still link the runtime"},
    {"keep", NULL, FIELD(keep), "keep each rewritten file in the current directory"},
    {"verbose", NULL, FIELD(verbose), "show the commands that run, and why"},
    {"help", NULL, FIELD(help), "show this text"},
};

/* Returns NULL, or what is wrong with it. */
static const char *apply(struct probe_options *options, const char *word)
{
    const char *name = after(word, PROBE_OPTION_PREFIX) ?: "";
    size_t length = strcspn(name, "=");
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        if (!is_one_of(name, length, option->name))
            continue;
        void *field = (char *)options + option->field;
        if (!option->value) {
            *(bool *)field = true;
            return name[length] ? "takes no value" : NULL;
        }
        if (!name[length] || !name[length + 1])
            return "needs a value after '='";
        const char **value = field, *given = name + length + 1;
        *value = *value && !strcmp(option->value, "PATTERNS") ? format_text("%s,%s", *value, given)
                                                              : given;
        return NULL;
    }
    return "is not an option of the wrappers; --prof-help lists them";
}

void probe_options_apply(struct probe_options *options, const char *word)
{
    const char *problem = apply(options, word);
    if (problem)
        fail_usage("%s %s", word, problem);
    options->loops |= options->dependences;
}

void probe_options_print_help(FILE *out)
{
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        int width = fprintf(out, "  " PROBE_OPTION_PREFIX "%s%s%s", option->name,
                            option->value ? "=" : "", option->value ? option->value : "");
        fprintf(out, "%*s%s\n", 28 - width, "", option->meaning);
    }
}
