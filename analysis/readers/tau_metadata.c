/* The attributes on a TAU profile's second line. */
#include <math.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"

#define CDATA "<![CDATA["

static const struct {
    const char *ours, *theirs;
} fact_names[] = {{"command", "Command Line"},
                  {"executable", "Executable"},
                  {"directory", "CWD"},
                  {"host", "Hostname"},
                  {"cpu", "CPU Type"}};

const char *tau_fact_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fact_names); i++)
        if (!strcmp(name, fact_names[i].ours))
            return fact_names[i].theirs;
    return name;
}

static const char *our_fact_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fact_names); i++)
        if (!strcmp(name, fact_names[i].theirs))
            return fact_names[i].ours;
    return name;
}

/* Moves past one character, or the entity for one. */
static char read_character(char **text)
{
    static const char *const entities[] = {"&&amp;", "<&lt;", ">&gt;", "\"&quot;", "'&apos;"};
    char *at = (*text)++;
    if (*at != '&')
        return *at;
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (starts_with(at, entities[i] + 1)) {
            *text = at + strlen(entities[i] + 1);
            return entities[i][0];
        }
    }
    if (at[1] != '#')
        return *at;
    char *end;
    long code = at[2] == 'x' ? strtol(at + 3, &end, 16) : strtol(at + 2, &end, 10);
    if (*end != ';' || code <= 0 || code > 0x7F)
        return *at;
    *text = end + 1;
    return (char)code;
}

/* The next such element's text, unescaped in place. NULL if there is none. */
static char *read_element(char **xml, const char *tag)
{
    char *text = strstr(*xml, tag);
    if (!text)
        return NULL;
    char *in = text += strlen(tag), *out = text;
    while (*in && !(*in == '<' && in[1] == '/')) {
        if (*in != '<' || !starts_with(in, CDATA)) {
            *out++ = read_character(&in);
            continue;
        }
        for (in += strlen(CDATA); *in && !starts_with(in, "]]>");)
            *out++ = *in++;
        in += *in ? strlen("]]>") : 0;
    }
    *xml = in + (*in != '\0');
    *out = '\0';
    return text;
}

static double figure_in(const char *value, double most)
{
    double figure = strtod(value, NULL);
    return figure >= 0 ? fmin(figure, most) : 0;
}

fact_list tau_parse_metadata(char *xml)
{
    fact_list facts = {0};
    for (const char *name, *value;
         (name = read_element(&xml, "<name>")) && (value = read_element(&xml, "<value>"));)
        APPEND(facts, (struct fact){name, value});
    return facts;
}

void tau_take_facts(struct run *run, struct process *process, const fact_list *facts)
{
    const struct glossary *job = run->processes.items[0].shared;
    struct glossary *first = job ? NULL : run_own(run, NEW_ARRAY(struct glossary, 1));
    size_t i = 0;
    FOR_EACH (fact, *facts) {
        const char *name = fact->name, *value = fact->value;
        struct figure bytes;
        if (!strcmp(name, "Metric Name"))
            continue;
        if (!strcmp(name, "pid"))
            process->id = (int)figure_in(value, 2e9);
        if (!strcmp(name, "Starting Timestamp"))
            process->start = figure_in(value, 1e17) / MICROSECONDS;
        if (!strcmp(name, "Memory Size") && ends_with(value, "kB")) {
            snprintf(bytes.text, sizeof bytes.text, "%.0f", figure_in(value, 1e15) * 1024);
            name = "node memory";
            value = bytes.text;
        }
        name = our_fact_name(name);
        const struct fact *usual = job && i < job->facts.count ? &job->facts.items[i++] : NULL;
        bool has_usual_name = usual && !strcmp(usual->name, name);
        if (has_usual_name && !strcmp(usual->value, value))
            continue;
        struct glossary *glossary = first ? first : &process->own;
        APPEND(glossary->facts,
               (struct fact){has_usual_name ? usual->name : run_own(run, copy_text(name)),
                             run_own(run, copy_text(value))});
    }
    process->shared = job ? job : first;
    if (first)
        run_own(run, first->facts.items);
}
