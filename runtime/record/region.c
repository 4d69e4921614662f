#include "runtime/record/region.h"

#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/probe/site.h"
#include "runtime/record/metadata.h"
#include "runtime/record/parts.h"
#include "runtime/system/arena.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"
#include "runtime/system/text.h"

struct prof_region *_Atomic profrt_regions;

static struct prof_region *_Atomic *tail = &profrt_regions;
static struct prof_map by_key, files;

static const char kind_letters[KIND_COUNT] = {
#define X(constant, name, letter) letter,
    REGION_KINDS(X)
#undef X
};

static const char *intern_file(const char *file)
{
    uint64_t key = site_key(file);
    char *copy = profrt_map_find(&files, key);
    if (!copy && (copy = profrt_copy_text(file, strcspn(file, "\n"))))
        profrt_map_add(&files, key, copy);
    return copy;
}

/* Adds a copy of `wanted`, whose name need not be terminated. */
static struct prof_region *add(const struct prof_region *wanted, size_t name_length)
{
    profrt_lock();
    struct prof_region *region = profrt_map_find(&by_key, wanted->key);
    if (!region && (region = profrt_allocate(sizeof *region))) {
        *region = *wanted;
        region->index = (uint32_t)by_key.count;
        region->name = profrt_copy_text(wanted->name, name_length);
        region->file = intern_file(wanted->file);
        if (region->name && region->file) {
            FOR_EACH_PART (part, excludes)
                region->excluded |= part->excludes(region);
        }
        if (region->name && region->file && profrt_map_add(&by_key, region->key, region)) {
            *tail = region;
            tail = &region->next;
        } else {
            region = NULL;
        }
    }
    profrt_unlock();
    return region;
}

struct prof_region *profrt_region(enum region_kind kind, const char *name, const char *file,
                                  uint32_t line, uint32_t last_line)
{
    /* The key is that of the descriptor, hashed piece by piece. */
    char lines[32], letter[] = {kind_letters[kind], '\0'};
    profrt_format(lines, sizeof lines, "\t%u\t%u\t", line, last_line);
    uint64_t hash = site_hash_text(site_hash_text(SITE_HASH_START, letter), name);
    uint64_t key = site_finish_key(site_hash_text(site_hash_text(hash, lines), file));
    struct prof_region *region = profrt_map_find(&by_key, key);
    if (region)
        return region;
    struct prof_region wanted = {
        .key = key, .kind = kind, .name = name, .file = file, .line = line, .last_line = last_line};
    return add(&wanted, strlen(name));
}

struct prof_region *profrt_region_like(const struct prof_region *model, const char *name,
                                       uint64_t key)
{
    struct prof_region wanted = {.key = key,
                                 .kind = model->kind,
                                 .name = name,
                                 .file = model->file,
                                 .line = model->line,
                                 .last_line = model->last_line};
    return add(&wanted, strlen(name));
}

/* Reads TAB digits. */
static uint32_t read_line_number(const char **at)
{
    *at += **at == '\t';
    return (uint32_t)scan_digits(at, 10);
}

struct prof_region *profrt_region_of_descriptor(const char *descriptor)
{
    struct prof_region wanted = {.key = site_key(descriptor), .name = descriptor + 1};
    struct prof_region *region = profrt_map_find(&by_key, wanted.key);
    if (region)
        return region;
    const char *letter = memchr(kind_letters, *descriptor, KIND_COUNT);
    wanted.kind = letter ? (enum region_kind)(letter - kind_letters) : KIND_ROUTINE;
    size_t name_length = strcspn(wanted.name, "\t");
    const char *at = wanted.name + name_length;
    wanted.line = read_line_number(&at);
    wanted.last_line = read_line_number(&at);
    wanted.file = at + (*at == '\t');
    static atomic_flag compiler_known = ATOMIC_FLAG_INIT;
    const char *compiler = strchr(wanted.file, '\n');
    if (compiler && *++compiler != INSTANCE_PATTERN && !atomic_flag_test_and_set(&compiler_known))
        profrt_metadata_set("compiler", profrt_copy_text(compiler, strcspn(compiler, "\n")) ?: "",
                            METADATA_OF_JOB);
    return add(&wanted, name_length);
}
