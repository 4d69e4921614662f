/* The names of the events that memory and I/O tracking record; see doc/format/tracking.md. */
#pragma once

#define EVENT_HEAP_ALLOCATE "Heap allocate (bytes)"
#define EVENT_HEAP_FREE "Heap free (bytes)"
#define EVENT_HEAP_LEAK "Heap leak (bytes)"
#define EVENT_HEAP_HELD "Heap held at high-water mark (bytes)"
#define EVENT_HEAP_TOUCHED "Heap touched at high-water mark (bytes)"
#define EVENT_HEAP_HIGH_WATER "Heap high-water mark (bytes)"
#define EVENT_MAP_STEM "Memory mapped"
#define EVENT_MAP EVENT_MAP_STEM " (bytes)"
#define EVENT_MAP_HELD EVENT_MAP_STEM " at peak (bytes)"
#define EVENT_MAP_TOUCHED EVENT_MAP_STEM " and touched at peak (bytes)"

#define SECTION_RESIDENT "resident"

/* A fact of a process that looked for leaks: how many blocks it found. */
#define FACT_LEAKED_BLOCKS "leaked blocks"

/* Each is followed by EVENT_FILE_OPENING, the file's path and ">". */
#define EVENT_BYTES_READ "Bytes read"
#define EVENT_BYTES_WRITTEN "Bytes written"
#define EVENT_READ_SECONDS "Read time (s)"
#define EVENT_WRITE_SECONDS "Write time (s)"
#define EVENT_OTHER_SECONDS "Other I/O time (s)"
#define EVENT_READ_BANDWIDTH "Read bandwidth (MB/s)"
#define EVENT_WRITE_BANDWIDTH "Write bandwidth (MB/s)"
#define EVENT_FILE_OPENING " <file="
