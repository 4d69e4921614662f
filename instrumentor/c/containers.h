/* How arrays and the standard containers keep their elements. */
#pragma once

#include "instrumentor/c/unit.h"

/* Of the name at `offset`; of a reference, what it refers to. */
CXType type_at(const struct unit *unit, size_t offset);

CXType element_of(CXType type);

/* In place, and not behind a pointer. */
bool holds_its_elements(CXType type);

/* A std::vector that has data(). */
bool is_vector(CXType type);
bool is_complex(CXType type);

enum container {
    CONTAINER_UNKNOWN,
    CONTAINER_CONTIGUOUS,
    CONTAINER_LINKED
};

/* The kind of the container, or of the iterator's, whose name is at `offset`. */
enum container container_at(const struct unit *unit, size_t offset);
