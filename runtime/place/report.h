/* What --display-allocation, --display-map and --report-bindings print. */
#ifndef PLAIT_RUNTIME_PLACE_REPORT_H
#define PLAIT_RUNTIME_PLACE_REPORT_H

#include "runtime/place/place.h"

/* These two write to standard output. */
void plait_report_hosts(const struct plait_hosts *hosts);
void plait_report_map(const struct plait_hosts *hosts, const struct plait_map *map);

/* This one writes to standard error. */
void plait_report_bindings(const struct plait_hosts *hosts, const struct plait_map *map);

#endif
