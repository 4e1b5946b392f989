/* The files in page/, which the build joins into one. */
#ifndef PROFPYTHON_REPORT_HTML_PAGE_H
#define PROFPYTHON_REPORT_HTML_PAGE_H

#include "profiler/format/record.h"

#define HTML_PAGE_PAYLOAD_MARK "@PAYLOAD@"

/* The page holds HTML_PAGE_PAYLOAD_MARK once. */
struct record_bytes html_page(void);

#endif
