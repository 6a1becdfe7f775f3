#include "kernels/vector/neon.h"

#include "kernels/saxpy/body.h"
