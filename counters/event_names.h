/* Event names, through libpfm4. */
#ifndef PERCYCLE_COUNTERS_EVENT_NAMES_H
#define PERCYCLE_COUNTERS_EVENT_NAMES_H

#include "counters/event.h"

/* Appends the events of a comma-separated list, once each. A bad name is left out, the rest are kept, and the result is
 * false with the first cause in `why`. */
bool percycle_events_parse(struct event_list *list, const char *names, char why[static PERCYCLE_REASON_SIZE]);

/* Appends instructions and branch misses, unless the list holds them or is full. */
void percycle_events_add_defaults(struct event_list *list);

/* Finds the real name that is fewest edits away from `typed`. */
void percycle_nearest_event(const char *typed, char name[static PERCYCLE_EVENT_NAME_SIZE]);

/* Calls `visit` for every name that libpfm4 knows on this CPU, unit masks included. */
void percycle_events_visit(void (*visit)(const char *name, const char *description, void *state), void *state);

#endif
