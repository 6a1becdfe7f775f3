/* Exceptions and pthread_exit() out of every form of region, and regions in a static object. */
#include <percycle.h>
#include <pthread.h>

namespace {

struct Static {
    Static() noexcept {
        PROFILE("constructor", (void)0);
    }
    ~Static() {
        PROFILE("destructor", (void)0);
    }
} object;

void throw_from_scope(void *) {
    PROFILE_SCOPE("scope", 0, 1);
    throw 1;
}

void *exit_from_region(void *) {
    PROFILE("exiting", pthread_exit(nullptr));
    return nullptr;
}

} // namespace

int main() {
    for (int i = 0; i < 1000; i++) {
        try {
            PROFILE("macro", percycle_profile("functor", throw_from_scope, nullptr, percycle_work{}));
        } catch (int) {
            PROFILE("caught", (void)0);
        }
    }
    pthread_t thread;
    return pthread_create(&thread, nullptr, exit_from_region, nullptr) || pthread_join(thread, nullptr);
}
