#include "harness/runtime/out_file.h"

#include "base/path.h"
#include "harness/runtime/rank.h"

bool percycle_out_file_format(const struct document_type *type, const char *pattern, enum format *format,
                              struct problem *problem) {
    const char *extension = percycle_path_extension(pattern);
    if (extension && percycle_path_has_field(extension, "phr")) {
        *format = FORMAT_TABLE;
        return true;
    }
    return percycle_output_format_by_extension(type, pattern, format, problem);
}

bool percycle_out_file_check(const struct document_type *type, const char *pattern, char path[static PATH_MAX],
                             struct problem *problem) {
    enum format format;
    return percycle_path_expand(path, pattern, percycle_rank(), false, problem) &&
           percycle_output_check_writable(path, problem) && percycle_out_file_format(type, pattern, &format, problem);
}
