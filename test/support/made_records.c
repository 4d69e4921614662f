#include "test/support/made_records.h"

#include <err.h>

void put_numbers(struct writer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        format_put_number(out, numbers[i]);
}

void put_region(struct writer *out, enum region_kind kind, const char *name, unsigned line)
{
    format_put_number(out, (uint64_t)kind << 1);
    format_put_text(out, name);
    format_put_text(out, line ? "model.c" : "");
    PUT_NUMBERS(out, line, line ? line + 8 : 0);
}

void put_pair(struct writer *out, const char *tag, const char *name, const char *value)
{
    size_t section = format_begin_section(out, tag);
    format_put_text(out, name);
    format_put_text(out, value);
    format_end_section(out, section);
}

uint64_t put_node(struct writer *out, uint64_t distance, uint64_t region, uint64_t calls,
                  uint64_t time)
{
    PUT_NUMBERS(out, distance << 4, region, calls, time);
    return time;
}

void put_event(struct writer *out, uint64_t region, uint64_t node, uint64_t count, double value)
{
    PUT_NUMBERS(out, region, node + 1, count);
    double reals[] = {value, value, value * (double)count, 0};
    format_put_bytes(out, reals, sizeof reals);
}

FILE *begin_job_file(const char *directory, struct writer *out)
{
    shell("mkdir -p '%s'", directory);
    FILE *file = fopen(text_of("%s/job" FORMAT_SUFFIX, directory), "wb");
    if (!file)
        err(1, "%s", directory);
    format_put_file_header(out);
    return file;
}

void flush_job_file(FILE *file, struct writer *out)
{
    fwrite(out->bytes, 1, out->size, file);
    out->size = 0;
}

double end_job_file(FILE *file, struct writer *out)
{
    format_end_block(out, format_begin_block(out), BLOCK_END);
    flush_job_file(file, out);
    double size = (double)ftello(file);
    if (ferror(file) || fclose(file) || out->failed)
        err(1, "cannot write a job's file");
    format_writer_free(out);
    return size;
}
