/* The page's text on either side of its data, each ending in a NUL. embed.cmake writes the definitions. */
#ifndef PERCYCLE_RESULTS_FORMATS_HTML_EMBEDDED_H
#define PERCYCLE_RESULTS_FORMATS_HTML_EMBEDDED_H

extern const unsigned char percycle_page_before_data[], percycle_page_after_data[];

#endif
