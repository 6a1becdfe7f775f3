# Run at build time. Writes `output`, which is both C and C++, to define `symbol` from the files `source`, `options` and
# `objects`.
cmake_minimum_required(VERSION 3.21)

# Appends to `code` an array of these bytes, and a zero.
function(append_array name hex)
    string(REPEAT "." 64 line)
    string(REGEX REPLACE "${line}" "\\0\n" hex "${hex}00")
    string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${hex}")
    set(code "${code}static const unsigned char ${symbol}_${name}[] = {\n${bytes}};\n" PARENT_SCOPE)
endfunction()

set(code "/* Made by percycle_add_gpu_program. */\n#include <percycle/gpu_program.h>\n\n")

cmake_path(GET source FILENAME name)
string(HEX "${name}" hex)
append_array(name "${hex}")

file(READ "${source}" hex HEX)
if(hex MATCHES "^(fffe|feff)")
    message(FATAL_ERROR "${source} is UTF-16. Save it as UTF-8.")
elseif(hex MATCHES "^efbbbf")
    # Some OpenCL compilers put text of their own before the source, and then stumble on its byte order mark.
    string(SUBSTRING "${hex}" 6 -1 hex)
endif()
append_array(source "${hex}")

file(READ "${options}" hex HEX)
append_array(options "${hex}")

set(count 0)
set(entries "")
foreach(object IN LISTS objects)
    file(READ "${object}" hex HEX)
    append_array(object_${count} "${hex}")
    string(APPEND entries "    {${symbol}_object_${count}, sizeof ${symbol}_object_${count} - 1},\n")
    math(EXPR count "${count} + 1")
endforeach()
set(table NULL)
if(count GREATER 0)
    set(table ${symbol}_objects)
    string(APPEND code "static const percycle_gpu_object ${table}[] = {\n${entries}};\n")
endif()

file(WRITE "${output}" "${code}
#ifdef __cplusplus
extern \"C\" const percycle_gpu_program ${symbol};
#else
extern const percycle_gpu_program ${symbol};
#endif
const percycle_gpu_program ${symbol} = {
    (const char *)${symbol}_name, (const char *)${symbol}_source, (const char *)${symbol}_options, ${table}, ${count}};
")
