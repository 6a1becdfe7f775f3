# percycle_embed_page(OUTPUT): folds page.html, its style sheets and its scripts into the C file OUTPUT.
#
# The text goes into plain arrays, which need no relocation, and which stay on disk until a page is written.

function(percycle_c_array result name text)
    string(HEX "${text}" hex)
    string(REPEAT "." 64 line)
    string(REGEX REPLACE "(${line})" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
    set(${result} "const unsigned char ${name}[] = {\n${bytes}0};\n" PARENT_SCOPE)
endfunction()

function(percycle_embed_page output)
    set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    file(GLOB styles CONFIGURE_DEPENDS ${folder}/*.css)
    file(GLOB scripts CONFIGURE_DEPENDS ${folder}/*.js)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/page.html ${styles} ${scripts})
    file(READ ${folder}/page.html page)

    foreach(path IN LISTS styles)
        cmake_path(GET path FILENAME name)
        file(READ ${path} style)
        string(REPLACE "<link rel=\"stylesheet\" href=\"${name}\" />" "<style>\n${style}</style>" page "${page}")
    endforeach()

    # The modules become one, so their top-level names must differ. Only main.js runs anything, and it goes last.
    list(REMOVE_ITEM scripts ${folder}/main.js)
    set(script "")
    foreach(path IN LISTS scripts ITEMS ${folder}/main.js)
        file(READ ${path} module)
        string(REGEX REPLACE "\nimport [^;]*;" "" module "${module}")
        string(APPEND script "${module}")
    endforeach()
    string(REPLACE " src=\"main.js\">" ">\n${script}" page "${page}")

    string(REGEX MATCH "^(.*<template id=\"columns\">)(.*type=\"application/json\">)(.*)$" _ "${page}")
    percycle_c_array(first percycle_page_before_columns "${CMAKE_MATCH_1}")
    percycle_c_array(middle percycle_page_before_data "${CMAKE_MATCH_2}")
    percycle_c_array(last percycle_page_after_data "${CMAKE_MATCH_3}")
    file(CONFIGURE OUTPUT ${output} @ONLY
        CONTENT "#include \"results/formats/html/html.h\"\n\n@first@\n@middle@\n@last@")
endfunction()
