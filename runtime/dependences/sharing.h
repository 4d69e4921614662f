/* Finds false sharing: threads that write different bytes of one cache line. */
#pragma once

#include "runtime/dependences/records.h"
#include "runtime/record/record.h"

/* Odd while the writes of all threads are being looked at. */
extern atomic_uint profrt_sharing_window __attribute__((visibility("hidden")));

void profrt_show_shared_write(uintptr_t address, size_t size, const struct hook *hook);

/* These are hooks of the part. */
void profrt_sharing_thread_starts(struct prof_thread *thread);
int64_t profrt_sharing_turn(void);
void profrt_forget_sharing(void);
void profrt_encode_sharing(struct writer *out);
