/* The text about sites that probes leave in binaries and profiles; see runtime/probe/site.h. */
#pragma once

#define SITE_DESCRIPTOR_FORMAT "%c%s\t%u\t%u\t%s"

/* A loop is named "Loop: ROUTINE, line N", and the event that counts its trips
   "Loop trips: ROUTINE, line N". */
#define SITE_LOOP_PREFIX "Loop: "
#define SITE_TRIPS_PREFIX "Loop trips: "

/* ELF sections that list descriptors: of the routines that are only counted, and of those that
   have no probe. They are not loaded. */
#define SITE_COUNTED_SECTION ".prof_counted"
#define SITE_UNPROBED_SECTION ".prof_unprobed"

/* In a descriptor, the marks of a template's instance; see runtime/probe/site.h. */
enum {
    INSTANCE_NUMBER = 1,
    INSTANCE_TRUTH,
    INSTANCE_ARGUMENT, /* on both sides of a parameter's name */
    INSTANCE_PATTERN,
    MOST_INSTANCE_VALUES = 6
};

/* Bits. A field holds its value plus half of its range. */
static inline unsigned instance_field_width(unsigned long value_count)
{
    return value_count ? 60 / (unsigned)value_count : 60;
}
