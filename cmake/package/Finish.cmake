# CPack runs this on the staged files.

# Debian names the licence `copyright`, and compresses man pages.
if(CPACK_GENERATOR STREQUAL "DEB")
    file(GLOB_RECURSE licence "${CPACK_TEMPORARY_DIRECTORY}/LICENSE")
    cmake_path(REPLACE_FILENAME licence copyright OUTPUT_VARIABLE copyright)
    file(COPY_FILE "${licence}" "${copyright}")

    file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/percycle*.[17]")
    execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()

# The packager's umask must not lock other users out.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
