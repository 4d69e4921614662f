/* The reader of prof's own format, in three layers: files, process records and threads. */
#pragma once

#include "analysis/readers/open.h"

/* Adds the processes in a file's bytes, which must live as long as the run. */
void native_read_bytes(struct run *run, const char *name, const unsigned char *bytes, size_t size);

bool native_header_is_sound(const struct block_header *header);
void native_read_regions(struct run *run, struct cursor *in, struct glossary *glossary);

/* Each returns false, or NULL, for a damaged payload. */
const struct glossary *native_read_shared(struct run *run, struct cursor payload);
bool native_read_process(struct run *run, struct cursor payload, const struct glossary *shared);

/* Once every file is read: keeps each process's latest record, sorts them, and lists the threads.
 */
void native_finish(struct run *run);

bool native_describe_thread(struct thread *thread);
bool native_load_thread(struct run *run, const struct thread *thread, struct profile *profile);
