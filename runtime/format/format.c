/* File and block headers, and their checksum: the CRC-32 of zlib, which the core cannot link. */
#include "runtime/format/format.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum {
    SLICES = 8
};
static uint32_t table[SLICES][256];
static atomic_bool table_ready;

/* Racing callers store the same values, so no lock is needed, even in a signal handler. */
static void fill_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320U : 0);
        table[0][byte] = crc;
    }
    for (int slice = 1; slice < SLICES; slice++) {
        for (int byte = 0; byte < 256; byte++) {
            uint32_t previous = table[slice - 1][byte];
            table[slice][byte] = (previous >> 8) ^ table[0][previous & 0xFF];
        }
    }
    table_ready = true;
}

uint32_t format_checksum(const void *bytes, size_t size)
{
    if (!table_ready)
        fill_table();
    const unsigned char *next = bytes;
    uint32_t crc = ~0U;
    for (; size >= SLICES; size -= SLICES, next += SLICES) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        word ^= crc;
        crc = 0;
#pragma GCC unroll 8
        for (int slice = 0; slice < SLICES; slice++)
            crc ^= table[SLICES - 1 - slice][(word >> (8 * slice)) & 0xFF];
    }
    while (size--)
        crc = (crc >> 8) ^ table[0][(crc ^ *next++) & 0xFF];
    return ~crc;
}

struct file_header format_file_header(void)
{
    return (struct file_header){FORMAT_MAGIC, FORMAT_VERSION};
}

struct block_header format_block_header(enum block_type type, const void *payload, size_t size)
{
    struct block_header header = {.mark = BLOCK_MARK, .type = type, .size = size};
    if (type != BLOCK_PADDING)
        header.payload_checksum = format_checksum(payload, size);
    header.header_checksum =
        format_checksum(&header, offsetof(struct block_header, header_checksum));
    return header;
}
