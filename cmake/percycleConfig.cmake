include("${CMAKE_CURRENT_LIST_DIR}/percycleTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PercycleAddBench.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PercycleAddGpuProgram.cmake")
