// member_load MILLISECONDS: nearly all the time of `scaled` is the cache miss of the member, on the line marked below.
// The line before it also reads memory, which is always in the cache.
#include <cstdlib>
#include <ctime>
#include <vector>

struct Item {
    long scale = 3;
    char padding[120] = {};

    __attribute__((noinline)) long scaled(const long *weights) const {
        long weight = weights[1];
        return weight * scale; // member
    }
};

int main(int argc, char **argv) {
    const std::vector<Item> items(1 << 19);
    const long weights[] = {1, argc};
    volatile unsigned long at = 0;
    clock_t end = clock() + (argc > 1 ? strtol(argv[1], nullptr, 10) : 1000) * (CLOCKS_PER_SEC / 1000);
    while (clock() < end)
        for (int i = 0; i < 10000; i++) at = at * 5 + items[at % items.size()].scaled(weights) % 2 * 2 + 1;
    return 0;
}
