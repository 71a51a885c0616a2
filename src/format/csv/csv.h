/* A table with a row for each line, thread and metric. docs/formats.md lists its columns. */
#ifndef LC_FORMAT_CSV_CSV_H
#define LC_FORMAT_CSV_CSV_H

#include <stdio.h>

#include "query/selection.h"

/* The selection must have kept its rows. */
void lc_write_csv(FILE *stream, const lc_selection *selection);

#endif
