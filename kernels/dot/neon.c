#include "kernels/vector/neon.h"

#include "kernels/dot/body.h"
