cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/gpu/AmdgpuCompiler.cmake")

set(PERCYCLE_AMDGPU_TARGETS "gfx906;gfx908;gfx90a;gfx942;gfx950;gfx1030;gfx1100;gfx1201" CACHE STRING
    "The AMD GPUs for which percycle_add_gpu_program makes code objects")

# Sets <result> to the code objects of <source>, which are made in <folder>.
function(percycle_add_code_objects result folder source gpus version options)
    percycle_usable_amdgpu_targets(gpus "${gpus}" ${version})
    if(gpus)
        percycle_find_amdgpu_compiler(clang lld)
    endif()
    set(prelude "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpu/prelude.h")
    cmake_path(GET source FILENAME name)
    set(objects "")
    file(RELATIVE_PATH subfolder "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
    foreach(gpu IN LISTS gpus)
        string(REPLACE "+" "_on" stem "${gpu}")
        string(MAKE_C_IDENTIFIER "${stem}" stem)
        set(stem "${folder}/${stem}")
        percycle_amdgpu_commands(compile link "${clang}" "${lld}" "${source}" "${stem}" ${gpu} ${version})
        set(includes DEPFILE "${stem}.d")
        if(CMAKE_GENERATOR MATCHES "Makefiles" AND subfolder MATCHES " ")
            set(includes IMPLICIT_DEPENDS C "${source}") # there, CMake writes a broken rule for a DEPFILE
        endif()
        add_custom_command(OUTPUT "${stem}.hsaco"
            COMMAND ${compile} -include "${prelude}" -MD -MF "${stem}.d" -MT "${stem}.hsaco" ${options}
            COMMAND ${link}
            DEPENDS "${source}" "${prelude}" ${includes} BYPRODUCTS "${stem}.o"
            COMMENT "Building ${name} for ${gpu}" VERBATIM)
        list(APPEND objects "${stem}.hsaco")
    endforeach()
    set(${result} "${objects}" PARENT_SCOPE)
endfunction()

# percycle_add_gpu_program(<target> <symbol> <file.cl> [TARGETS <gfx>...] [OPTIONS <flag>...] [CODE_OBJECT_VERSION 4|5])
#
# Adds to <target> a source that defines `const percycle_gpu_program <symbol>`: the text of <file.cl> for OpenCL, and a
# code object for HSA on each of TARGETS (default: PERCYCLE_AMDGPU_TARGETS; an empty list makes none). Both compilers
# get OPTIONS.
function(percycle_add_gpu_program target symbol source)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" CODE_OBJECT_VERSION "TARGETS;OPTIONS")
    if(NOT DEFINED arg_TARGETS AND NOT "TARGETS" IN_LIST arg_KEYWORDS_MISSING_VALUES)
        set(arg_TARGETS "${PERCYCLE_AMDGPU_TARGETS}")
    endif()
    if(NOT DEFINED arg_CODE_OBJECT_VERSION)
        set(arg_CODE_OBJECT_VERSION 4)
    endif()
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "percycle_add_gpu_program takes one file, and does not know '${arg_UNPARSED_ARGUMENTS}'")
    elseif(NOT symbol MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "percycle_add_gpu_program: the symbol '${symbol}' is not a C identifier")
    elseif(NOT arg_CODE_OBJECT_VERSION MATCHES "^[45]$")
        message(FATAL_ERROR "percycle_add_gpu_program: CODE_OBJECT_VERSION is 4 or 5, not '${arg_CODE_OBJECT_VERSION}'")
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.gpu/${symbol}")
    percycle_add_code_objects(objects "${folder}" "${source}" "${arg_TARGETS}" ${arg_CODE_OBJECT_VERSION} "${arg_OPTIONS}")

    # An OpenCL compiler takes its options as one line. A file carries it, since a command cannot hold every character.
    list(TRANSFORM arg_OPTIONS REPLACE "^(-[DI]|)(.* .*)$" "\\1\"\\2\"")
    list(JOIN arg_OPTIONS " " options)
    file(GENERATE OUTPUT "${folder}/options" CONTENT "${options}")

    set(generated "${folder}/${symbol}.c")
    if(NOT CMAKE_C_COMPILER_LOADED)
        string(APPEND generated pp)
    endif()
    set(embed "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpu/Embed.cmake")
    add_custom_command(OUTPUT "${generated}"
        COMMAND "${CMAKE_COMMAND}" "-Doutput=${generated}" -Dsymbol=${symbol} "-Dsource=${source}"
                "-Doptions=${folder}/options" "-Dobjects=${objects}" -P "${embed}"
        DEPENDS "${source}" "${folder}/options" "${embed}" ${objects}
        COMMENT "Embedding the GPU program ${symbol}" VERBATIM)
    target_sources(${target} PRIVATE "${generated}")
    target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:percycle::percycle,INTERFACE_INCLUDE_DIRECTORIES>)

    # A custom command serves only the targets of its own directory.
    get_target_property(home ${target} SOURCE_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
        add_custom_target(${target}.${symbol} DEPENDS "${generated}")
        add_dependencies(${target} ${target}.${symbol})
        set_source_files_properties("${generated}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
    endif()
endfunction()
