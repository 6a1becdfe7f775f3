# The language and the warnings of percycle's own code. They are set per target, and never reach a user's.
function(percycle_own_code target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS ON)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE=1)
    target_include_directories(${target} PRIVATE ${percycle_SOURCE_DIR} ${percycle_SOURCE_DIR}/harness/include)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${PERCYCLE_WERROR}>:-Werror>)
    # Valgrind before 3.20, which --count runs, cannot read the DWARF 5 that clang writes.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:C,Clang>:-fdebug-default-version=4>)
endfunction()

# Keeps `percycle ab` from taking the programs in this folder for the build's benchmarks.
function(percycle_hide_from_ab folder)
    file(WRITE ${folder}/.percycle-ignore "")
endfunction()
