#include "kernels/vector/neon.h"

#include "kernels/write/body.h"
