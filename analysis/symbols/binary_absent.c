/* Stands in for binary.c in a build without elfutils. No binary opens, so the rest is not reached.
 */
#include "analysis/symbols/binary.h"

struct binary *binary_of_run(const struct run *run, struct code_module module, const char **reason)
{
    (void)run, (void)module;
    *reason = "cannot be read by a prof that was built without elfutils";
    return NULL;
}

bool binary_frames(struct binary *binary, uint64_t offset, frame_list *frames)
{
    (void)binary, (void)offset, (void)frames;
    return false;
}

char *binary_callee(struct binary *binary, uint64_t offset)
{
    (void)binary, (void)offset;
    return NULL;
}

char *binary_variables(struct binary *binary)
{
    (void)binary;
    return NULL;
}

const char *binary_why_no_lines(struct binary *binary)
{
    (void)binary;
    return "";
}

uint64_t binary_find_routine(struct binary *binary, const char *symbol)
{
    (void)binary, (void)symbol;
    return 0;
}

struct cursor binary_section(struct binary *binary, const char *name)
{
    (void)binary, (void)name;
    return (struct cursor){0};
}

struct cursor binary_bytes_at(struct binary *binary, uint64_t offset)
{
    (void)binary, (void)offset;
    return (struct cursor){0};
}

const char *binary_producer(struct binary *binary, const char *file)
{
    (void)binary, (void)file;
    return NULL;
}
