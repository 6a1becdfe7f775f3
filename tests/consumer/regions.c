#include <percycle.h>

int main(void) {
    int sum = 0;
    PROFILE("sum", for (int i = 0; i < 100; i++) sum += i, .ops = 100);
    return sum != 4950;
}
