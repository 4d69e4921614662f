/* Each rank adds its children's names to its own and passes them up, so rank 0 has those of all.
   Names that do not fit stay in the records of the ranks that have them. */
#include "runtime/mpi/part/names.h"

#include "runtime/format/cursor.h"
#include "runtime/mpi/part/team.h"
#include "runtime/output/encode.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/metadata.h"

enum {
    MOST_BYTES = 16 << 20
};

/* Static, so that a rank short of memory can still take part. Untouched pages cost nothing. */
static union {
    unsigned char bytes[MOST_BYTES];
    uint64_t keys[MOST_BYTES / sizeof(uint64_t)];
} message;

struct names {
    struct writer list;
    struct prof_map by_key; /* to this rank's region, or else to `foreign` */
    struct prof_region foreign;
};

static void add_name(struct names *names, const struct prof_region *region, struct prof_region *own)
{
    struct writer *list = &names->list;
    size_t size = list->size;
    if (profrt_map_find(&names->by_key, region->key))
        return;
    format_put_bytes(list, &region->key, sizeof region->key);
    profrt_encode_region(list, region, NULL);
    if (list->failed || list->size > MOST_BYTES)
        list->size = size;
    profrt_map_add(&names->by_key, region->key, own ? own : &names->foreign);
}

static bool read_name(struct cursor *in, struct prof_region *region)
{
    cursor_bytes(in, &region->key, sizeof region->key);
    region->kind = (enum region_kind)(cursor_number(in) >> 1);
    region->name = cursor_text(in);
    region->file = cursor_text(in);
    region->line = (uint32_t)cursor_number(in);
    region->last_line = (uint32_t)cursor_number(in);
    return !in->failed;
}

/* Leaves the keys in `message`, and returns their count. */
static uint32_t put_shared_block(struct writer *out, const struct writer *list)
{
    size_t block = format_begin_block(out), section = format_begin_section(out, SECTION_REGIONS);
    uint32_t count = 0;
    struct prof_region region;
    const char *file = NULL;
    for (struct cursor in = cursor_over(list->bytes, list->size); read_name(&in, &region);
         file = region.file) {
        profrt_encode_region(out, &region, file);
        message.keys[count++] = region.key;
    }
    format_end_section(out, section);
    profrt_metadata_encode(out, METADATA_OF_JOB);
    format_end_block(out, block, BLOCK_SHARED);
    return count;
}

uint32_t profrt_mpi_share_names(struct writer *out)
{
    struct names names = {0};
    profrt_counts_collect(); /* which names the routines that are only counted */
    profrt_begin_work();
    for (struct prof_region *region = profrt_regions; region; region = region->next)
        add_name(&names, region, region);
    profrt_end_work();
    FOR_EACH_CHILD (child) {
        size_t size = profrt_mpi_receive_from(child, message.bytes, MOST_BYTES);
        struct prof_region region;
        profrt_begin_work();
        for (struct cursor in = cursor_over(message.bytes, size); read_name(&in, &region);)
            add_name(&names, &region, NULL);
        profrt_end_work();
    }
    uint32_t count = 0;
    if (profrt_process.rank)
        profrt_mpi_send_to(parent_rank(), names.list.bytes, names.list.size);
    else
        count = put_shared_block(out, &names.list);
    format_writer_free(&names.list);

    profrt_mpi_broadcast(&count, sizeof count);
    profrt_mpi_broadcast(message.keys, count * sizeof *message.keys);
    for (uint32_t i = 0; i < count; i++) {
        struct prof_region *region = profrt_map_find(&names.by_key, message.keys[i]);
        if (region)
            region->shared_number = i + 1;
    }
    return count;
}
