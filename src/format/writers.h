/* The writers of formats in text. All but the last need a selection that kept its rows. Each leaves the stream's errors
   to the caller. docs/formats.md says what each file holds. */
#ifndef LC_FORMAT_WRITERS_H
#define LC_FORMAT_WRITERS_H

#include <stdio.h>

#include "query/selection.h"

void lc_write_speedscope(FILE *stream, const lc_selection *selection);
void lc_write_trace(FILE *stream, const lc_selection *selection);
void lc_write_callgrind(FILE *stream, const lc_selection *selection);
void lc_write_csv(FILE *stream, const lc_selection *selection);
void lc_write_svg(FILE *stream, const lc_selection *selection);

#endif
