/* The text about sites that probes leave in binaries and profiles; see runtime/probe/site.h. */
#pragma once

#define SITE_DESCRIPTOR_FORMAT "%c%s\t%u\t%u\t%s"

/* A loop is named "Loop: ROUTINE, line N", and the event that counts its trips
   "Loop trips: ROUTINE, line N". */
#define SITE_LOOP_PREFIX "Loop: "
#define SITE_TRIPS_PREFIX "Loop trips: "

/* These follow the name of a template that has a probe only in some of its instances. */
#define SITE_OF_LARGE " [large instances]"
#define SITE_OF_SMALL " [small instances]"

/* The ELF section that lists, as descriptors, the trivial routines that got no probe. */
#define SITE_UNPROBED_SECTION ".prof_unprobed"
