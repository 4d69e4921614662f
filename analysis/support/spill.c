#include "analysis/support/spill.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"

enum {
    MOST_WITHOUT_FILE = 16 << 20,
    BLOCK = 1 << 20
};

/* Unlike tmpfile, it honours TMPDIR: a login node's /tmp is often small. */
static FILE *open_temporary(void)
{
    char *path = format_text("%s/prof-spill-XXXXXX", temporary_directory());
    int file = mkstemp(path);
    if (file < 0)
        fail("cannot create %s: %s; set TMPDIR", path, strerror(errno));
    unlink(path);
    free(path);
    return must(fdopen(file, "w+"));
}

void spill_flush(struct spill *spill)
{
    if (!spill->file)
        spill->file = open_temporary();
    if (spill->latest.count &&
        (fseeko(spill->file, (off_t)spill->in_file, SEEK_SET) ||
         !fwrite(spill->latest.items, spill->latest.count, 1, spill->file) || fflush(spill->file)))
        fail("cannot write a temporary file: %s; set TMPDIR", strerror(errno));
    spill->in_file += spill->latest.count;
    spill->latest.count = 0;
}

void spill_append(struct spill *spill, const void *bytes, size_t size)
{
    if (!size)
        return;
    if (spill->latest.count + size > (spill->file ? BLOCK : MOST_WITHOUT_FILE))
        spill_flush(spill);
    RESERVE(spill->latest, spill->latest.count + size);
    memcpy(spill->latest.items + spill->latest.count, bytes, size);
    spill->latest.count += size;
}

void spill_read(const struct spill *spill, uint64_t offset, void *bytes, size_t size)
{
    size_t filed = offset >= spill->in_file         ? 0
                   : spill->in_file - offset < size ? spill->in_file - offset
                                                    : size;
    if (offset > spill_size(spill) || size > spill_size(spill) - offset ||
        (filed && pread(fileno(spill->file), bytes, filed, (off_t)offset) != (ssize_t)filed))
        fail("cannot read back a temporary file");
    if (filed < size)
        memcpy((char *)bytes + filed, spill->latest.items + (offset + filed - spill->in_file),
               size - filed);
}

bool spill_pop(struct spill *spill, void *bytes, size_t size)
{
    if (size > spill->latest.count) {
        if (size > spill_size(spill))
            return false;
        size_t more = spill->in_file < BLOCK + size ? spill->in_file : BLOCK + size;
        RESERVE(spill->latest, spill->latest.count + more);
        memmove(spill->latest.items + more, spill->latest.items, spill->latest.count);
        spill_read(spill, spill->in_file - more, spill->latest.items, more);
        spill->in_file -= more;
        spill->latest.count += more;
    }
    spill->latest.count -= size;
    if (size)
        memcpy(bytes, spill->latest.items + spill->latest.count, size);
    return true;
}

void spill_free(struct spill *spill)
{
    if (spill->file)
        fclose(spill->file);
    free(spill->latest.items);
    *spill = (struct spill){0};
}
