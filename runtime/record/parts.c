#include "runtime/record/parts.h"

struct prof_part *_Atomic profrt_parts[MAX_PARTS + 1];

void profrt_start_part(struct prof_part *part)
{
    static atomic_uint slots, started;
    part->slot = slots++;
    if (part->slot < MAX_PARTS && (!part->start || part->start()))
        profrt_parts[started++] = part;
}
