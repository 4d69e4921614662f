#pragma once

/* Makes a directory to write into, and those above it. Exits with the cause if it cannot. */
void make_directory(const char *path);
