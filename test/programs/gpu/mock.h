/* A pretend CUDA. Its device takes exactly the time that it is told to, and nothing waits for it.
 */
#pragma once

#include <stddef.h>

/* Times are in microseconds. Every kernel has 40 blocks of 256 threads, with 64 registers each. */
void mock_launch(const char *kernel, unsigned stream, unsigned time);
void mock_driver_launch(const char *kernel, unsigned stream, unsigned time);
void mock_graph_launch(const char *kernel, unsigned count, unsigned time);
void mock_unfinished_launch(const char *kernel);

/* To the device from pageable memory, from it to pinned memory, or to a peer: 'h', 'd' or 'p'. */
void mock_copy(char direction, size_t bytes, unsigned time);
void mock_memset(size_t bytes);
void mock_allocate(size_t bytes);
void mock_release(size_t bytes);
void mock_synchronise(void);
void mock_drop(size_t records);
