/* The recorder's side of asking Julia's inference: it says which lines are hot, and stores what the agent sends back.
   docs/lint.md has the whole exchange. */
#ifndef LC_RECORD_LINT_H
#define LC_RECORD_LINT_H

#include "base/error.h"
#include "model/profile.h"
#include "wire/records.h"
#include "wire/session.h"

/* Has each Julia that joins the session run the lint when its measured time is over. */
bool lc_lint_request(lc_session *session, lc_error *error);
/* If an agent has asked, tells it the user's hot Julia lines, by the profile's samples so far. */
void lc_lint_answer(lc_session *session, const lc_profile *profile);
void lc_lint_store(lc_profile *profile, const lc_wire_finding *record);
/* Takes the lint's own time out of the profile's info, or notes that it never ran. */
void lc_lint_conclude(const lc_session *session, lc_profile *profile);

#endif
