/* The page's text, cut where its columns and its data go. Each part ends in a NUL. embed.cmake defines them. */
#ifndef PERCYCLE_RESULTS_FORMATS_HTML_HTML_H
#define PERCYCLE_RESULTS_FORMATS_HTML_HTML_H

extern const unsigned char percycle_page_before_columns[], percycle_page_before_data[], percycle_page_after_data[];

#endif
