#include "analysis/symbols/jit_map.h"

#include <sys/stat.h>

#include "analysis/support/text.h"
#include "analysis/symbols/ranges.h"
#include "instrumentor/support/files.h"
#include "runtime/format/sample_sections.h"

enum {
    DUMP_MAGIC = 0x4A695444,
    DUMP_CODE_LOAD = 0,
    DUMP_RECORD_HEAD = 16,
    CLOCK_SLACK = 60, /* seconds */
};

struct jit_map {
    char *path, *bytes;
    range_list routines; /* a value is where the name is in `bytes`, so the later one wins */
};

bool is_jit_map(const char *path)
{
    return (starts_with(path, PERF_MAP_PREFIX) && ends_with(path, PERF_MAP_SUFFIX)) ||
           (strstr(path, JIT_DUMP_PREFIX) && ends_with(path, JIT_DUMP_SUFFIX));
}

static void add_routine(struct jit_map *map, uint64_t start, uint64_t size, const char *name)
{
    if (size && *name)
        APPEND(map->routines, (struct range){start, start + size, (uint64_t)(name - map->bytes)});
}

/* Each line is START SIZE NAME, with the numbers in hexadecimal. */
static void read_text(struct jit_map *map)
{
    for (char *rest = map->bytes, *line; (line = strsep(&rest, "\r\n"));) {
        uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
        add_routine(map, start, size, line + strspn(line, " \t"));
    }
}

/* The layout is in the kernel's tools/perf/Documentation/jitdump-specification.txt. */
static void read_dump(struct jit_map *map, struct cursor in)
{
    struct {
        uint32_t magic, version, size;
    } file;
    cursor_bytes(&(struct cursor){in.next, in.end, false}, &file, sizeof file);
    if (file.magic != DUMP_MAGIC || file.size > cursor_left(&in))
        return;
    for (in.next += file.size; cursor_left(&in) >= DUMP_RECORD_HEAD;) {
        struct {
            uint32_t type, size;
            uint64_t time;
            uint32_t process, thread;
            uint64_t mapping, start, code_size, number;
        } load;
        memcpy(&load, in.next, DUMP_RECORD_HEAD);
        if (load.size < DUMP_RECORD_HEAD || load.size > cursor_left(&in))
            return;
        struct cursor record = cursor_over(in.next, load.size);
        in.next += load.size;
        cursor_bytes(&record, &load, sizeof load);
        if (load.type == DUMP_CODE_LOAD)
            add_routine(map, load.start, load.code_size, cursor_text(&record));
    }
}

/* The name holds a process's id, which comes round again. */
static bool was_written_during(const struct run *run, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return false;
    double written = (double)status.st_mtime;
    FOR_EACH (process, run->processes)
        if (written + 2 >= process->start &&
            written <= process->start + process->wall + CLOCK_SLACK)
            return true;
    return false;
}

static const struct jit_map *open_map(const struct run *run, const char *path)
{
    static LIST_OF(struct jit_map) maps;
    FOR_EACH (map, maps)
        if (!strcmp(map->path, path))
            return map;
    size_t size;
    struct jit_map *map = APPEND(maps, (struct jit_map){.path = copy_text(path)});
    if (!was_written_during(run, path) || !(map->bytes = read_regular_file(path, &size)))
        return map;
    if (ends_with(path, JIT_DUMP_SUFFIX))
        read_dump(map, cursor_over(map->bytes, size));
    else
        read_text(map);
    ranges_sort(&map->routines);
    return map;
}

const char *jit_routine(const struct run *run, const char *path, uint64_t address)
{
    const struct jit_map *map = open_map(run, path);
    const struct range *routine = ranges_find(&map->routines, address);
    return routine ? map->bytes + routine->value : NULL;
}
