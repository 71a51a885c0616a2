/* Opens the executable or library that an LC_CODE_FILE record names, even if it has been moved since it was loaded. */
#ifndef LC_RECORD_TRANSPORT_CODE_FILE_H
#define LC_RECORD_TRANSPORT_CODE_FILE_H

#include "wire/records.h"

/* A descriptor for the caller to close; or -1 if the file is gone, or only another build has its name. */
int lc_open_code_file(const lc_wire_code *code);

#endif
