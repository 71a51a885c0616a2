/* The recorder's side of asking Julia's inference: it says which lines are hot. The agent sends its findings back as
   records. docs/lint.md has the whole exchange. */
#ifndef LC_RUNTIMES_JULIA_RECORD_LINT_H
#define LC_RUNTIMES_JULIA_RECORD_LINT_H

#include "base/error.h"
#include "model/profile.h"
#include "wire/session.h"

/* Has each Julia that joins the session run the lint when its measured time is over. */
bool lc_julia_lint_request(lc_session *session, lc_error *error);
/* If an agent has asked, tells it the user's hot Julia lines, by the profile's samples so far. */
void lc_julia_lint_answer(lc_session *session, const lc_profile *profile);
/* Takes the lint's own time out of the profile's info, or notes that it never ran. */
void lc_julia_lint_conclude(const lc_session *session, lc_profile *profile);

#endif
