# CTest gives a test one status, and a Python module may pass some cases and skip others. So <name> stands for the cases
# that ran, and <name>.all_cases, which CTest runs after it, passes only if the module finished and skipped none.
function(percycle_show_skipped_cases name label)
    set(skips_file ${CMAKE_CURRENT_BINARY_DIR}/${name}.skips)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT SKIPS_FILE=${skips_file})
    set_property(TEST ${name} APPEND PROPERTY FIXTURES_REQUIRED ${name})
    # The file is removed once it is read, so that it never speaks for a later run.
    add_test(NAME ${name}.all_cases COMMAND sh -c [[
        skips=$(cat "$0") || skips="skipped: the module did not finish"
        rm -f "$0"
        test -z "$skips" || { printf '%s\n' "$skips"; exit 77; }]] ${skips_file})
    set_tests_properties(${name}.all_cases PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 FIXTURES_CLEANUP ${name})
endfunction()
