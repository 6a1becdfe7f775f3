# Each target is a libFuzzer program with PERCYCLE_FUZZ, and otherwise a test that replays the files in inputs/.
option(PERCYCLE_FUZZ "Build tests/fuzz with libFuzzer, ASan and UBSan; it needs clang" OFF)
if(PERCYCLE_FUZZ)
    target_compile_options(percycle_scripted PUBLIC
        -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
    target_link_options(percycle_scripted PUBLIC -fsanitize=fuzzer,address,undefined)
endif()

add_custom_target(fuzz)
function(percycle_add_fuzz_target name)
    add_executable(fuzz_${name} ${name}.c ${ARGN} $<$<NOT:$<BOOL:${PERCYCLE_FUZZ}>>:replay.c>)
    percycle_own_code(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE percycle_scripted)
    add_dependencies(fuzz fuzz_${name})
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${inputs} ${more_inputs})
    set_tests_properties(fuzz.${name} PROPERTIES LABELS unit TIMEOUT 120)
endfunction()

percycle_add_fuzz_target(axes)
percycle_add_fuzz_target(results writers.c ${PROJECT_SOURCE_DIR}/harness/cli/result_files.c)
percycle_add_fuzz_target(protocol writers.c)
target_link_options(fuzz_protocol PRIVATE LINKER:--wrap=percycle_serve LINKER:--wrap=percycle_await_message)

if(TARGET hsa_programs)
    # Whole code objects are built, and not kept in inputs/.
    foreach(version IN ITEMS 4 5)
        set(folder ${CMAKE_CURRENT_BINARY_DIR}/built/code_objects/${version})
        file(MAKE_DIRECTORY ${folder})
        percycle_add_code_objects(objects ${folder} ${PROJECT_SOURCE_DIR}/tests/hsa/kernels.cl gfx90a ${version} "")
        list(APPEND more_inputs ${objects})
    endforeach()
    percycle_add_fuzz_target(code_objects ${more_inputs})
endif()
