#include "kernels/vector/neon.h"

#include "kernels/triad/body.h"
