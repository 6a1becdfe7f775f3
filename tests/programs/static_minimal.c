/* It is linked with libpercycle.a and calls nothing but PROFILE, first from the earliest constructor that it may have.
 */
#include <percycle.h>

__attribute__((constructor(101))) static void early(void) {
    PROFILE("early", (void)0);
}

int main(void) {
    PROFILE("main", (void)0);
    return 0;
}
