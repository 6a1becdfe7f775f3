#include <percycle.h>

void work_in_plugin(void);

void work_in_plugin(void) {
    char label[] = "plug-in"; /* no row may point into the plug-in */
    PROFILE(label, PROFILE("literal", percycle_metric("size", 1)), .ops = 1);
}

__attribute__((constructor)) static void on_load(void) {
    PROFILE("loading", (void)0);
}

__attribute__((destructor)) static void on_unload(void) {
    PROFILE("unloading", (void)0);
}
