/* The recorder's side of asking Julia's inference: it says which lines are hot. The agent sends its findings back as
   records. docs/julia-advice.md has the whole exchange. */
#ifndef LC_RUNTIMES_JULIA_RECORD_LINT_H
#define LC_RUNTIMES_JULIA_RECORD_LINT_H

#include "base/error.h"
#include "model/profile.h"
#include "wire/session.h"

/* Has each Julia that joins the session ask, when its measured time is over, whether the lint is due. */
bool lc_julia_lint_request(lc_session *session, lc_error *error);
/* Tells the agents which of them are due, and the hot lines, by the profile's samples so far. */
void lc_julia_lint_answer(lc_session *session, const lc_profile *profile);
/* Takes the lint's own time out of the profile's info, or notes that it never ran. */
void lc_julia_lint_conclude(const lc_session *session, lc_profile *profile);

#endif
