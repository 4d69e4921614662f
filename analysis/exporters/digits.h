/* Numbers without printf, which would take most of the time of a large export. */
#pragma once

#include <stdint.h>
#include <stdio.h>

void put_whole(FILE *out, uint64_t number);

/* Rounded to nine places, so that a time keeps its nanoseconds. Takes 0 to 1e18. */
void put_decimal(FILE *out, double amount);
