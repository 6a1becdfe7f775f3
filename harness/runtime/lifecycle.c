#include "harness/runtime/lifecycle.h"

#include <dlfcn.h>
#include <string.h>
#include <unwind.h>

struct search {
    int frames_left;
    bool has_found_dlclose;
};

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *state) {
    struct search *search = state;
    /* By name, since a function's address may be that of a stub in a program that is not position-independent. */
    Dl_info function;
    const char *name =
        dladdr((void *)_Unwind_GetRegionStart(frame), &function) && function.dli_sname ? function.dli_sname : "";
    search->has_found_dlclose = strcmp(name, "dlclose") == 0;
    bool is_over = search->has_found_dlclose || strcmp(name, "exit") == 0 || --search->frames_left == 0;
    return is_over ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The C library runs the same handlers in the same order for dlclose() and exit(), so only the stack can tell. */
bool percycle_lifecycle_is_unloading(void) {
    struct search search = {.frames_left = 32};
    _Unwind_Backtrace(look_at_frame, &search);
    return search.has_found_dlclose;
}
