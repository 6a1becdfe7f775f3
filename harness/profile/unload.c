#include "harness/profile/unload.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <unwind.h>

struct search {
    int frames_left;
    bool has_found_dlclose;
};

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *state) {
    struct search *search = state;
    uintptr_t function = _Unwind_GetRegionStart(frame);
    search->has_found_dlclose = function == (uintptr_t)dlclose;
    bool is_over = search->has_found_dlclose || function == (uintptr_t)exit || --search->frames_left == 0;
    return is_over ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The C library runs the same handlers in the same order for dlclose() and exit(), so only the stack can tell. */
bool percycle_is_being_unloaded(void) {
    struct search search = {.frames_left = 32};
    _Unwind_Backtrace(look_at_frame, &search);
    return search.has_found_dlclose;
}
