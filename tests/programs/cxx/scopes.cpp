// Zones in the places that only C++ has.
#include <hilprof/host.h>

#include <stdexcept>
#include <string>
#include <thread>

namespace {

struct resource {
    const char *name;
    explicit resource(const char *given) : name(given) {
        HP_NAMED_ZONE((std::string("open ") + name).c_str());
    }
    ~resource() {
        HP_NAMED_ZONE((std::string("close ") + name).c_str());
    }
};

resource before_main("static");

template <typename T> T twice(T value) {
    HP_FUNCTION_ZONE();
    return value + value;
}

void fail() {
    HP_ZONE("thrown through");
    throw std::runtime_error("expected");
}

} // namespace

int main() {
    std::thread([] {
        hp_host_thread("worker");
        thread_local resource own("thread-local");
        HP_ZONE("lambda");
    }).join();
    try {
        fail();
    } catch (const std::runtime_error &) {
        HP_ZONE("caught");
    }
    return twice(1) == 2 && twice(0.25) < 1 ? 0 : 1;
}
