#include "runtime/system/mappings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/format/scan.h"
#include "runtime/system/system.h"

bool profrt_mappings_open(struct prof_mapping_reader *reader)
{
    reader->line = reader->end = reader->text;
    reader->descriptor = profrt_open("/proc/thread-self/maps", O_RDONLY);
    return reader->descriptor >= 0;
}

void profrt_mappings_close(const struct prof_mapping_reader *reader)
{
    profrt_close(reader->descriptor);
}

static char *next_line(struct prof_mapping_reader *reader)
{
    char *newline;
    while (!(newline = memchr(reader->line, '\n', (size_t)(reader->end - reader->line)))) {
        size_t held = (size_t)(reader->end - reader->line);
        reader->line = memmove(reader->text, reader->line, held);
        long got = own_read(reader->descriptor, reader->text + held, sizeof reader->text - held);
        reader->end = reader->text + held + (got > 0 ? got : 0);
        if (got <= 0)
            return NULL;
    }
    char *line = reader->line;
    *newline = '\0';
    reader->line = newline + 1;
    return line;
}

/* line := start "-" end " " permissions " " offset " " major ":" minor " " inode [path] */
bool profrt_mappings_next(struct prof_mapping_reader *reader, struct prof_mapping *mapping)
{
    char *line = next_line(reader);
    if (!line)
        return false;
    scan_cut_suffix(line, DELETED_SUFFIX);
    const char *at = line;
    mapping->start = scan_field(&at, 16);
    mapping->end = scan_field(&at, 16);
    size_t permissions = strcspn(at, " ");
    mapping->is_writable = memchr(at, 'w', permissions);
    mapping->is_code = memchr(at, 'x', permissions);
    mapping->is_shared = memchr(at, 's', permissions);
    at = scan_past(at, " ");
    mapping->offset = scan_field(&at, 16);
    at = scan_past(at, " ");
    mapping->inode = scan_field(&at, 10);
    mapping->path = at + strspn(at, " ");
    return true;
}
