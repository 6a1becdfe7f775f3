#include "kernels/vector/neon.h"

#include "kernels/read/body.h"
