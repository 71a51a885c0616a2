/* Opens the page in this desktop's browser, or gives the ssh command that reaches it from another machine. */
#ifndef LC_UI_SERVE_BROWSER_H
#define LC_UI_SERVE_BROWSER_H

#include "base/error.h"

/* The ssh command to run on the other machine. The caller frees it. */
char *lc_tunnel_command(unsigned port);

/* Whether a browser that is started here would be in front of the user. */
bool lc_has_desktop(void);
/* Other users can read a browser's command line, so it is given a private file that leads to the URL.
   Returns that file's path, which the caller discards and frees. */
char *lc_open_browser(const char *url, lc_error *error);

#endif
