file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ../counters/*.c ../results/*.c *.c)
list(FILTER library_sources EXCLUDE REGEX "/harness/(cli/[^/]*|run/main\\.c)$")
if(NOT PERCYCLE_HAS_HSA)
    list(FILTER library_sources EXCLUDE REGEX "/harness/gpu/hsa/[^/]*$")
endif()
if(NOT PERCYCLE_HAS_OPENCL)
    list(FILTER library_sources EXCLUDE REGEX "/harness/gpu/opencl/[^/]*$")
endif()
include(../results/html/embed.cmake)
percycle_embed_page(${CMAKE_CURRENT_BINARY_DIR}/embedded_page.c)
list(APPEND library_sources ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.c)
set(public_headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(percycle_objects OBJECT ${library_sources})
percycle_own_code(percycle_objects)
set_target_properties(percycle_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
# Exceptions must close the region of percycle_profile(). A parent project with no build type still gets a fast wrapper,
# and its -ffast-math must not reach code in which NaN means "not measured".
target_compile_options(percycle_objects PRIVATE -fexceptions -fno-fast-math -UPERCYCLE_DISABLE $<$<CONFIG:>:-O2>)
target_link_libraries(percycle_objects PRIVATE percycle_dependencies)

add_library(percycle SHARED $<TARGET_OBJECTS:percycle_objects>)
add_library(percycle::percycle ALIAS percycle)
set_target_properties(percycle PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/percycle.map)
target_include_directories(percycle PUBLIC ${public_headers})
target_link_libraries(percycle PRIVATE percycle_dependencies)
# nodelete: the rows must outlive a plug-in that is unloaded. now: no symbol is looked up inside a region.
target_link_options(percycle PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/percycle.map LINKER:-z,nodelete LINKER:-z,now)

add_library(percycle_static STATIC $<TARGET_OBJECTS:percycle_objects>)
add_library(percycle::static ALIAS percycle_static)
set_target_properties(percycle_static PROPERTIES OUTPUT_NAME percycle EXPORT_NAME static)
target_include_directories(percycle_static PUBLIC ${public_headers})
target_link_libraries(percycle_static PUBLIC
    $<BUILD_INTERFACE:percycle_dependencies> "$<INSTALL_INTERFACE:pfm;hwloc;json-c;m;dl;-pthread>")

add_library(percycle_main STATIC run/main.c)
add_library(percycle::main ALIAS percycle_main)
percycle_own_code(percycle_main)
set_target_properties(percycle_main PROPERTIES OUTPUT_NAME percycle-main EXPORT_NAME main POSITION_INDEPENDENT_CODE ON)
target_link_libraries(percycle_main PUBLIC percycle)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(percycle_cli ${cli_sources})
add_executable(percycle::cli ALIAS percycle_cli)
percycle_own_code(percycle_cli)
set_target_properties(percycle_cli PROPERTIES OUTPUT_NAME percycle EXPORT_NAME cli)
target_compile_options(percycle_cli PRIVATE -fno-fast-math -UPERCYCLE_DISABLE)
target_link_libraries(percycle_cli PRIVATE percycle_static)
