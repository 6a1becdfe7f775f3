# The language and the warnings of percycle's own code. They are set per target, and never reach a user's.
function(percycle_own_code target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS ON)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE=1)
    target_include_directories(${target} PRIVATE ${percycle_SOURCE_DIR} ${percycle_SOURCE_DIR}/harness/include)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${PERCYCLE_WERROR}>:-Werror>)
endfunction()
