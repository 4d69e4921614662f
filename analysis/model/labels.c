#include "analysis/model/labels.h"

#include "analysis/support/text.h"

enum {
    PLACE_FORMS = 4
};

struct source_names {
    size_t count;
    const char *names[];
};

static const char attachment_key;

/* A call site is always shown with its place, and a name in brackets stands for no code. */
static bool takes_label(const struct region *region)
{
    return region->kind != KIND_ROOT && region->kind != KIND_EVENT && region->kind != KIND_CALL &&
           (*region->name != '(' || strstr(region->name, ")::"));
}

/* Of namesakes, the lowest does not say its kind. Analyses know a library's calls by name. */
static unsigned rank_of(enum region_kind kind)
{
    bool is_users = kind == KIND_TIMER || kind == KIND_PHASE || kind == KIND_KOKKOS;
    return kind + KIND_COUNT * (kind == KIND_SAMPLE ? 2U : is_users);
}

/* The forms are a.c, a.c:12, src/a.c:12 and the whole path. The caller frees it. */
static char *place_text(const struct region *region, int form)
{
    const char *file = form < 2 ? basename(region->file) : region->file;
    const char *last = form == 2 ? strrchr(file, '/') : NULL;
    const char *before = last ? memrchr(file, '/', (size_t)(last - file)) : NULL;
    file = before ? before + 1 : file;
    return form && region->line ? format_text("%s:%u", file, region->line) : copy_text(file);
}

/* How often each key has come. */
struct tally {
    struct index positions;
    LIST_OF(uint32_t) counts;
};

static uint32_t *count_of(struct tally *tally, uint64_t key)
{
    uint32_t at = index_add(&tally->positions, key, tally->counts.count);
    return at == tally->counts.count ? APPEND(tally->counts, 0U) : &tally->counts.items[at];
}

static uint64_t place_key(uint64_t kin, const struct region *region, int form)
{
    char *place = place_text(region, form);
    uint64_t key = hash_text(hash_number(kin, (uint64_t)form + 1), place);
    free(place);
    return key;
}

/* `kin` is the key of the region's name and kind. */
static char *distinct_place(struct tally *tally, uint64_t kin, const struct region *region)
{
    for (int form = 0; *region->file && form < PLACE_FORMS; form++)
        if (*count_of(tally, place_key(kin, region, form)) == 1)
            return place_text(region, form);
    return format_text("#%u", ++*count_of(tally, hash_number(kin, 0)));
}

static char *label_of(struct tally *tally, uint64_t name, const struct region *region)
{
    bool says_kind = false;
    for (enum region_kind kind = 0; kind < KIND_COUNT; kind++)
        says_kind |= rank_of(kind) < rank_of(region->kind) &&
                     index_find(&tally->positions, hash_number(name, kind)) != NONE;
    uint64_t kin = hash_number(name, region->kind);
    char *place = *count_of(tally, kin) > 1 ? distinct_place(tally, kin, region) : NULL;
    char *label = says_kind || place
                      ? format_text("%s (%s%s%s)", region->name,
                                    says_kind ? region_kind_name(region->kind) : "",
                                    says_kind && place ? ", " : "", place ? place : "")
                      : NULL;
    free(place);
    return label;
}

void label_regions(struct region *regions, size_t count, text_list *texts)
{
    struct tally tally = {0};
    uint64_t *names = NEW_ARRAY(uint64_t, count); /* as they are shown; 0 for one that is alone */
    for (size_t i = 0; i < count; i++) {
        if (takes_label(&regions[i])) {
            char *shown = short_name(regions[i].name);
            ++*count_of(&tally, names[i] = hash_text(1, shown));
            free(shown);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!names[i] || *count_of(&tally, names[i]) == 1) {
            names[i] = 0;
            continue;
        }
        uint64_t kin = hash_number(names[i], regions[i].kind);
        ++*count_of(&tally, kin);
        for (int form = 0; form < PLACE_FORMS; form++)
            ++*count_of(&tally, place_key(kin, &regions[i], form));
    }
    for (size_t i = 0; i < count; i++) {
        char *label = names[i] ? label_of(&tally, names[i], &regions[i]) : NULL;
        if (label)
            regions[i].name = *APPEND(*texts, label);
    }
    index_free(&tally.positions);
    free(tally.counts.items);
    free(names);
}

void label_run(struct run *run)
{
    size_t count = run->regions.count;
    struct source_names *source =
        run_own(run, must(malloc(sizeof *source + count * sizeof *source->names)));
    for (source->count = 0; source->count < count; source->count++)
        source->names[source->count] = run->regions.items[source->count].name;
    run_attach(run, &attachment_key, source);
    text_list texts = {0};
    label_regions(run->regions.items, count, &texts);
    FOR_EACH (text, texts)
        run_own(run, *text);
    free(texts.items);
}

struct region unlabelled_region(const struct run *run, uint32_t region)
{
    const struct source_names *source = run_attachment(run, &attachment_key);
    struct region plain = run->regions.items[region];
    if (source && region < source->count)
        plain.name = source->names[region];
    return plain;
}

const char *name_before_place(const struct run *run, uint32_t region)
{
    struct region plain = unlabelled_region(run, region);
    const char *name = run->regions.items[region].name;
    bool says_file = *plain.file && starts_with(name, plain.name) &&
                     strstr(name + strlen(plain.name), basename(plain.file));
    return says_file ? plain.name : name;
}
