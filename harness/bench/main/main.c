/* The whole of `percycle::main`. */
#include <percycle.h>

int main(int argc, char **argv) {
    return percycle_main(argc, argv);
}
