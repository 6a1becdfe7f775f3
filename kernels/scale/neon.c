#include "kernels/vector/neon.h"

#include "kernels/scale/body.h"
