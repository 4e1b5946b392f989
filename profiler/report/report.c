#include "profiler/report/report.h"

#include "profiler/report/json_report.h"
#include "profiler/report/text/text_report.h"

static const struct report_format formats[] = {
    {.name = "text", .extension = ".txt", .write = text_report_write},
    {.name = "json", .extension = ".json", .write = json_report_write},
};

const struct report_format *report_format_at(size_t index) {
  return index < sizeof(formats) / sizeof(formats[0]) ? &formats[index] : NULL;
}
