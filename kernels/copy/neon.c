#include "kernels/vector/neon.h"

#include "kernels/copy/body.h"
