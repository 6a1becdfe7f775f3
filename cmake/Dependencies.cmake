# Defines the imported target percycle_dependency::<name>, or stops with the package to install.
function(percycle_find_dependency name header package)
    find_path(PERCYCLE_${name}_INCLUDE_DIR ${header})
    find_library(PERCYCLE_${name}_LIBRARY ${name})
    mark_as_advanced(PERCYCLE_${name}_INCLUDE_DIR PERCYCLE_${name}_LIBRARY)
    if(NOT PERCYCLE_${name}_INCLUDE_DIR OR NOT PERCYCLE_${name}_LIBRARY)
        message(FATAL_ERROR "percycle needs lib${name} and <${header}>. On Debian or Ubuntu: apt-get install ${package}")
    endif()
    add_library(percycle_dependency::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(percycle_dependency::${name} PROPERTIES
        IMPORTED_LOCATION "${PERCYCLE_${name}_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${PERCYCLE_${name}_INCLUDE_DIR}")
endfunction()

percycle_find_dependency(pfm perfmon/pfmlib.h libpfm4-dev)
percycle_find_dependency(hwloc hwloc.h libhwloc-dev)
percycle_find_dependency(json-c json-c/json.h libjson-c-dev)

add_library(percycle_dependencies INTERFACE)
target_link_libraries(percycle_dependencies INTERFACE
    percycle_dependency::pfm percycle_dependency::hwloc percycle_dependency::json-c m ${CMAKE_DL_LIBS} -pthread)
