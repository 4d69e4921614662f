/* A file of TAU's XML is a series of documents, at times with zero bytes between them:

       <profile_xml>
         <thread id node context thread> <metadata> <attribute> <name/> <value/> ...
         <definitions thread> <metric id> <name/>; <event id> <name/> <group/>; <userevent id>
   <name/> <profile thread> <interval_data metrics/> <atomic_data/>

   Definitions for the thread "*" hold for all. A thread's later profile replaces an earlier one.
   Means and totals are in other elements, and are skipped. A damaged document costs only itself. */
#include <errno.h>
#include <expat.h>
#include <math.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"
#include "instrumentor/support/files.h"

enum {
    CHUNK_SIZE = 1 << 16,
    EVENT_FIGURES = 5,
    DEEPEST = 8, /* elements further in are only parts of a value */
};

/* clang-format off */
#define ELEMENTS(X) X(thread) X(definitions) X(profile) X(attribute) X(metric) X(event) \
    X(userevent) X(name) X(value) X(group) X(interval_data) X(atomic_data)
/* clang-format on */

enum element {
#define X(name) IN_##name,
    ELEMENTS(X)
#undef X
    IN_OTHER
};

struct definition {
    char *name, *groups;
    uint32_t label; /* NONE until a thread has figures for it */
};

struct metric_record {
    const char *metric;
    double longest;
    char *bytes;
    size_t size;
};

struct xml_thread {
    struct tau_place place;
    fact_list facts; /* it owns their texts */
    LIST_OF(struct metric_record) records;
};

typedef LIST_OF(char) characters;

struct reading {
    struct tau_labels *labels;
    LIST_OF(struct definition) definitions;
    LIST_OF(struct xml_thread) threads;
    struct index definition_by_key, thread_by_key;
    struct writer record;

    /* Of the document that is being parsed. */
    XML_Parser parser;
    const char *problem;
    enum element open[DEEPEST];
    size_t depth;
    bool has_ended;
    uint64_t scope; /* a hash of the thread's id */
    double id;
    characters texts[IN_OTHER], metrics;
};

static const char *attribute_of(const XML_Char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(*attributes, name))
            return attributes[1];
    return "";
}

static void give_up(struct reading *reading, const char *problem)
{
    reading->problem = reading->problem ?: problem;
    XML_StopParser(reading->parser, XML_FALSE);
}

static char *text_in(characters *text)
{
    RESERVE(*text, text->count + 1);
    text->items[text->count] = '\0';
    return text->items;
}

/* Names may be of any bytes, so they are read as Latin-1, and this undoes what that does to them.
 */
static void add_bytes(characters *text, const XML_Char *more, size_t size)
{
    RESERVE(*text, text->count + size);
    for (size_t i = 0; i < size; i++) {
        bool is_widened = ((unsigned char)more[i] & 0xFE) == 0xC2 && i + 1 < size;
        text->items[text->count++] =
            is_widened ? (char)((unsigned char)more[i] << 6 | (more[i + 1] & 0x3F)) : more[i];
        i += is_widened;
    }
}

static uint64_t definition_key(uint64_t scope, enum element kind, double id)
{
    return hash_number(hash_number(scope, kind), id >= 0 && id < UINT32_MAX ? (uint64_t)id : NONE);
}

static struct definition *find_definition(struct reading *reading, enum element kind, double id)
{
    uint32_t at = index_find(&reading->definition_by_key, definition_key(reading->scope, kind, id));
    if (at == NONE)
        at = index_find(&reading->definition_by_key, definition_key(hash_text(1, "*"), kind, id));
    if (at == NONE)
        give_up(reading, "a figure is for something that has no name");
    return at == NONE ? NULL : &reading->definitions.items[at];
}

static void add_definition(struct reading *reading, enum element kind)
{
    size_t count = reading->definitions.count;
    if (reading->texts[IN_name].count > TAU_LONGEST_NAME)
        give_up(reading, "a name is longer than 1 MB");
    else if (index_add(&reading->definition_by_key,
                       definition_key(reading->scope, kind, reading->id), count) == count)
        APPEND(reading->definitions,
               (struct definition){
                   copy_text(text_in(&reading->texts[IN_name])),
                   kind == IN_event ? copy_text(text_in(&reading->texts[IN_group])) : NULL, NONE});
}

static struct xml_thread *current_thread(struct reading *reading)
{
    uint32_t at = index_find(&reading->thread_by_key, reading->scope);
    return at == NONE ? NULL : &reading->threads.items[at];
}

/* A program that never set its node has -1. */
static uint32_t number_in(const XML_Char **attributes, const char *name)
{
    long number = strtol(attribute_of(attributes, name), NULL, 10);
    return number < 0 ? 0 : number < TAU_MOST_NODES ? (uint32_t)number : NONE;
}

static void begin_thread(struct reading *reading, const XML_Char **attributes)
{
    struct tau_place place = {number_in(attributes, "node"), number_in(attributes, "context"),
                              number_in(attributes, "thread")};
    size_t count = reading->threads.count;
    if (place.node == NONE || place.context == NONE || place.thread == NONE)
        give_up(reading, "a thread's number is out of range");
    else if (index_add(&reading->thread_by_key, reading->scope, count) == count)
        APPEND(reading->threads, (struct xml_thread){.place = place});
}

/* The first thread of a merged profile has its metadata twice, and the second time there is more.
 */
static void add_fact(struct reading *reading)
{
    struct xml_thread *thread = current_thread(reading);
    const char *name = text_in(&reading->texts[IN_name]);
    if (!thread)
        return;
    for (size_t i = 0; thread->records.count && i < thread->facts.count; i++)
        if (!strcmp(thread->facts.items[i].name, name))
            return;
    APPEND(thread->facts,
           (struct fact){copy_text(name), copy_text(text_in(&reading->texts[IN_value]))});
}

typedef LIST_OF(double) figure_list;

/* Rows of `width` figures each. It changes the text. */
static figure_list read_table(struct reading *reading, characters *text, size_t width)
{
    figure_list figures = {0};
    char *at = text_in(text);
    for (size_t i = 0; i < text->count; i++)
        at[i] = at[i] == '\n' || at[i] == '\t' ? ' ' : at[i];
    while (at && *at) {
        while (at[0] == ' ' && at[1] == ' ')
            at++;
        if (!at[1])
            break;
        at = tau_read_figures(at, APPEND(figures, 0.0), 1);
    }
    if (!at || figures.count % width)
        give_up(reading, "a row of figures is not whole");
    figures.count -= figures.count % width;
    return figures;
}

static uint32_t label_of(struct reading *reading, enum element kind, double id)
{
    struct definition *definition = find_definition(reading, kind, id);
    if (definition && definition->label == NONE)
        definition->label = tau_intern(reading->labels, definition->name, definition->groups);
    return definition ? definition->label : NONE;
}

/* A timer's row is its id, its two counts, and two amounts for each metric. */
static struct metric_record make_record(struct reading *reading, const figure_list *timers,
                                        size_t width, size_t metric, const figure_list *events)
{
    struct metric_record made = {0};
    struct writer *record = &reading->record;
    bool is_in_range = true;
    record->size = 0;
    format_put_number(record, timers->count / width);
    for (size_t at = 0; at < timers->count && !reading->problem; at += width) {
        const double *row = timers->items + at, *amounts = row + 3 + 2 * metric;
        is_in_range &= tau_put_timer(record, label_of(reading, IN_event, row[0]),
                                     (const double[]){row[1], row[2], amounts[0], amounts[1]});
        made.longest = fmax(made.longest, amounts[1]);
    }
    for (size_t at = 0; at < events->count && !reading->problem; at += 1 + EVENT_FIGURES)
        if (events->items[at + 1] != 0)
            is_in_range &= tau_put_event(record, label_of(reading, IN_userevent, events->items[at]),
                                         events->items + at + 1);
    if (!is_in_range)
        give_up(reading, "a figure is out of range");
    made.size = record->size;
    made.bytes = memcpy(must(record->failed ? NULL : malloc(made.size)), record->bytes, made.size);
    return made;
}

static void free_records(struct xml_thread *thread)
{
    FOR_EACH (record, thread->records)
        free(record->bytes);
    free(thread->records.items);
}

static void add_profile(struct reading *reading)
{
    struct xml_thread *thread = current_thread(reading), made = {0};
    if (!thread) {
        give_up(reading, "a profile is of no thread");
        return;
    }
    figure_list metrics = read_table(reading, &reading->metrics, 1);
    if (!metrics.count || metrics.count > MAX_RUN_METRICS)
        give_up(reading, "a profile has no metric, or over 32");
    size_t width = 3 + 2 * metrics.count;
    figure_list timers = read_table(reading, &reading->texts[IN_interval_data], width);
    figure_list events = read_table(reading, &reading->texts[IN_atomic_data], 1 + EVENT_FIGURES);
    for (size_t m = 0; m < metrics.count && !reading->problem; m++) {
        const struct definition *metric = find_definition(reading, IN_metric, metrics.items[m]);
        APPEND(made.records, make_record(reading, &timers, width, m, &events))->metric =
            metric ? metric->name : "";
    }
    free_records(reading->problem ? &made : thread);
    if (!reading->problem)
        thread->records = made.records;
    free(metrics.items);
    free(timers.items);
    free(events.items);
}

static enum element element_named(const XML_Char *name)
{
#define X(known)               \
    if (!strcmp(name, #known)) \
        return IN_##known;
    ELEMENTS(X)
#undef X
    return IN_OTHER;
}

static enum element innermost(const struct reading *reading)
{
    return reading->depth && reading->depth <= DEEPEST ? reading->open[reading->depth - 1]
                                                       : IN_OTHER;
}

static void begin_element(void *data, const XML_Char *name, const XML_Char **attributes)
{
    struct reading *reading = data;
    bool is_in_value = innermost(reading) == IN_value || reading->depth >= DEEPEST;
    enum element element = is_in_value ? IN_OTHER : element_named(name);
    if (reading->depth++ < DEEPEST)
        reading->open[reading->depth - 1] = is_in_value ? IN_value : element;
    if (element == IN_OTHER)
        return;
    reading->texts[element].count = 0;
    if (element == IN_thread || element == IN_definitions || element == IN_profile)
        reading->scope =
            hash_text(1, attribute_of(attributes, element == IN_thread ? "id" : "thread"));
    if (element == IN_thread)
        begin_thread(reading, attributes);
    if (element == IN_metric || element == IN_event || element == IN_userevent ||
        element == IN_attribute) {
        reading->id = strtod(attribute_of(attributes, "id"), NULL);
        reading->texts[IN_name].count = reading->texts[IN_group].count =
            reading->texts[IN_value].count = 0;
    }
    if (element == IN_profile)
        reading->texts[IN_interval_data].count = reading->texts[IN_atomic_data].count =
            reading->metrics.count = 0;
    if (element == IN_interval_data || element == IN_atomic_data)
        APPEND(reading->texts[element], ' ');
    if (element == IN_interval_data) {
        const char *metrics = attribute_of(attributes, "metrics");
        APPEND(reading->metrics, ' ');
        add_bytes(&reading->metrics, metrics, strlen(metrics));
    }
}

static void add_text(void *data, const XML_Char *text, int size)
{
    struct reading *reading = data;
    enum element element = innermost(reading);
    if (element >= IN_name && element < IN_OTHER)
        add_bytes(&reading->texts[element], text, (size_t)size);
}

static void end_element(void *data, const XML_Char *name)
{
    (void)name;
    struct reading *reading = data;
    enum element element = innermost(reading);
    if (element == IN_metric || element == IN_event || element == IN_userevent)
        add_definition(reading, element);
    else if (element == IN_attribute)
        add_fact(reading);
    else if (element == IN_profile)
        add_profile(reading);
    if (!--reading->depth) {
        reading->has_ended = true;
        XML_StopParser(reading->parser, XML_FALSE);
    }
}

/* Returns the line at which it stopped, and sets `problem`. */
static size_t parse_document(struct reading *reading, const char *text, size_t size)
{
    XML_Parser parser = reading->parser;
    XML_ParserReset(parser, "ISO-8859-1");
    XML_SetUserData(parser, reading);
    XML_SetElementHandler(parser, begin_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    reading->problem = NULL;
    reading->depth = reading->has_ended = false;
    size_t fed = 0;
    for (bool goes_on = true; goes_on && fed < size;) {
        size_t chunk = size - fed < CHUNK_SIZE ? size - fed : CHUNK_SIZE;
        goes_on = XML_Parse(parser, text + fed, (int)chunk, fed + chunk == size) == XML_STATUS_OK;
        fed += chunk;
    }
    enum XML_Error error = XML_GetErrorCode(parser);
    if (!reading->has_ended && !reading->problem)
        reading->problem = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN ||
                                   error == XML_ERROR_UNCLOSED_CDATA_SECTION
                               ? "it is cut short"
                               : XML_ErrorString(error);
    return (size_t)XML_GetCurrentLineNumber(parser);
}

static size_t count_lines(const char *from, const char *to)
{
    size_t count = 0;
    while ((from = memchr(from, '\n', (size_t)(to - from))) && ++count)
        from++;
    return count;
}

static void read_xml_file(struct reading *reading, struct run *run, const char *path)
{
    size_t size, lines_before = 0;
    char *text = read_regular_file(path, &size);
    if (!text) {
        APPEND(run->damage, format_text("%s cannot be read: %s.", path, strerror(errno)));
        return;
    }
    /* TAU writes control characters as they are, though XML forbids them. */
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' && text[i] != '\n' && text[i] != '\r' && text[i] != '\t')
            text[i] = ' ';
    const char *counted = text;
    for (const char *start = strstr(text, TAU_XML_BLOCK), *next; start; start = next) {
        next = memmem(start + 1, (size_t)(text + size - start - 1), TAU_XML_BLOCK,
                      strlen(TAU_XML_BLOCK));
        size_t line = parse_document(reading, start, (size_t)((next ?: text + size) - start));
        if (!reading->problem)
            continue;
        lines_before += count_lines(counted, start);
        counted = start;
        APPEND(run->damage, format_text("A part of %s is left out: at line %zu, %s.", path,
                                        lines_before + line, reading->problem));
    }
    free(text);
}

static int by_place(const void *left, const void *right)
{
    return tau_compare_places(((const struct xml_thread *)left)->place,
                              ((const struct xml_thread *)right)->place);
}

static int by_metric(const void *left, const void *right)
{
    const struct metric_record *a = left, *b = right;
    return COMPARE(tau_metric_order(a->metric), tau_metric_order(b->metric))
               ?: strcmp(a->metric, b->metric);
}

void tau_read_xml(struct run *run, const text_list *paths)
{
    struct reading reading = {run_own(run, NEW_ARRAY(struct tau_labels, 1)),
                              .parser = must(XML_ParserCreate(NULL))};
    FOR_EACH (path, *paths)
        read_xml_file(&reading, run, *path);
    SORT(reading.threads, by_place);
    FOR_EACH (thread, reading.threads) {
        SORT(thread->records, by_metric);
        FOR_EACH (record, thread->records)
            tau_add_record(
                run, reading.labels,
                &(struct tau_record){thread->place, record->metric, record->metric, record->longest,
                                     cursor_over(record->bytes, record->size), thread->facts});
        free_records(thread);
        FOR_EACH (fact, thread->facts) {
            free((char *)fact->name);
            free((char *)fact->value);
        }
        free(thread->facts.items);
    }
    tau_finish(run, reading.labels,
               reading.threads.count ? reading.threads.items[reading.threads.count - 1].place.node
                                     : 0);
    if (!run->threads.count && !run->damage.count)
        APPEND(run->damage,
               format_text("%s has no thread's profile; with TAU_SUMMARY, TAU keeps only means.",
                           paths->items[0]));
    FOR_EACH (definition, reading.definitions) {
        free(definition->name);
        free(definition->groups);
    }
    for (size_t i = 0; i < COUNT_OF(reading.texts); i++)
        free(reading.texts[i].items);
    free(reading.metrics.items);
    free(reading.definitions.items);
    free(reading.threads.items);
    index_free(&reading.definition_by_key);
    index_free(&reading.thread_by_key);
    format_writer_free(&reading.record);
    XML_ParserFree(reading.parser);
}
