#include <iostream>
#include <vector>

struct alignas(64) wide {
    char bytes[640];
};

static void *volatile kept;
static volatile size_t too_much = 1UL << 60;
static std::vector<char> until_the_end(9000);

static void build()
{
    delete static_cast<long *>(kept = new long);
    delete[] static_cast<char *>(kept = new char[1000]);
    delete static_cast<wide *>(kept = new wide);
}

static void leak()
{
    kept = new int[25];
}

int main()
{
    try {
        kept = new char[too_much];
    } catch (const std::bad_alloc &) {
        std::cout << "done" << std::endl;
    }
    build();
    leak();
}
