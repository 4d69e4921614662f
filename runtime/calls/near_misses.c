#include "runtime/calls/near_misses.h"

#include <ctype.h>
#include <stdlib.h>

#include "runtime/calls/choice.h"
#include "runtime/calls/names.h"
#include "runtime/format/scan.h"
#include "runtime/system/text.h"

enum {
    MOST_NAMED = 3,
    LONGEST_WORD = 63,
    LONGEST_SHOWN = 100,
    COST_OF_MISTAKE = 1000, /* beside 1 for each character by which a name is longer */
};

struct search {
    const struct call_pattern *pattern;
    bool seeks_library;
    size_t length, most_mistakes;
    uint64_t places[256]; /* for each character, a bit for each of its places in the word */
    struct miss {
        size_t cost;
        char name[LONGEST_SHOWN];
    } nearest[MOST_NAMED + 1];
};

/* The fewest edits that make the word a part of the text, by Myers's bit-parallel method. */
static size_t mistakes_in(const struct search *search, const char *text)
{
    uint64_t rises = UINT64_MAX, falls = 0, last = (uint64_t)1 << (search->length - 1);
    size_t distance = search->length, least = distance;
    for (; *text; text++) {
        uint64_t equal = search->places[(unsigned char)*text], down = equal | falls;
        uint64_t across = (((equal & rises) + rises) ^ rises) | equal;
        uint64_t more = falls | ~(across | rises), less = rises & across;
        distance += !!(more & last) - !!(less & last);
        least = distance < least ? distance : least;
        rises = less << 1 | ~(down | more << 1);
        falls = more << 1 & down;
    }
    return least;
}

static void offer(struct search *search, const char *name, size_t mistakes)
{
    const char *last = strchr(name, ':') ? strrchr(name, ':') + 1 : name;
    struct miss miss = {.cost = 1 + mistakes * COST_OF_MISTAKE +
                                (size_t)labs((long)strlen(last) - (long)search->length)};
    profrt_format(miss.name, sizeof miss.name, "%s", name);
    size_t at = 0;
    for (; at < MOST_NAMED && search->nearest[at].cost && search->nearest[at].cost <= miss.cost;
         at++)
        if (!strcmp(search->nearest[at].name, miss.name))
            return;
    memmove(&search->nearest[at + (at < MOST_NAMED)], &search->nearest[at],
            (MOST_NAMED - at) * sizeof miss);
    search->nearest[at] = miss;
}

static int is_reached(struct dl_phdr_info *info, size_t size, void *pattern)
{
    (void)size;
    return pattern_reaches(pattern, info);
}

static int look_in(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    static struct source_name name;
    struct search *search = data;
    if (is_off_limits(info->dlpi_name))
        return 0;
    if (search->seeks_library) {
        size_t mistakes = mistakes_in(search, basename(info->dlpi_name));
        if (mistakes <= search->most_mistakes)
            offer(search, basename(info->dlpi_name), mistakes);
        return 0;
    }
    if (!pattern_reaches(search->pattern, info))
        return 0;
    struct library library;
    library_open(&library, info);
    FOR_EACH_SYMBOL (symbol, &library) {
        size_t mistakes = mistakes_in(search, symbol->name),
               worst = search->nearest[MOST_NAMED - 1].cost;
        if (mistakes > search->most_mistakes || (worst && mistakes * COST_OF_MISTAKE > worst) ||
            !is_whole_function(symbol->name))
            continue;
        name_symbol(&name, symbol->name, library.is_fortran);
        /* Not if the word is only in a parameter's type. */
        if (mistakes_in(search, name.stem) <= mistakes)
            offer(search, name.stem, mistakes);
    }
    library_close(&library);
    return 0;
}

char *find_near_misses(char *text, size_t capacity, const struct call_pattern *pattern)
{
    static struct search search;
    search = (struct search){.pattern = pattern,
                             .seeks_library = !dl_iterate_phdr(is_reached, (void *)pattern)};
    struct word word = word_of_pattern(search.seeks_library ? pattern->library : pattern->function);
    search.length = word.length < LONGEST_WORD ? word.length : LONGEST_WORD;
    search.most_mistakes = search.length < 4 ? 0 : search.length < 6 ? 1 : 2 + search.length / 12;
    for (size_t i = 0; i < search.length; i++) {
        search.places[tolower((unsigned char)word.text[i])] |= (uint64_t)1 << i;
        search.places[toupper((unsigned char)word.text[i])] |= (uint64_t)1 << i;
    }
    if (search.length)
        dl_iterate_phdr(look_in, &search);
    *text = '\0';
    for (size_t i = 0;
         i < MOST_NAMED && search.nearest[i].cost &&
         search.nearest[i].cost / COST_OF_MISTAKE == search.nearest->cost / COST_OF_MISTAKE;
         i++)
        profrt_format(strchr(text, '\0'), capacity - strlen(text), "%s%s", i ? ", " : "",
                      search.nearest[i].name);
    return text;
}
