/* Folders that hold other people's code, unless the project itself lies in them: /work/app/vendor holds dependencies of
   /work/app, but /home/me/vendor/app may be the project. The rules are in docs/reading.md. */
#ifndef LC_QUERY_FILTER_DEPENDENCIES_H
#define LC_QUERY_FILTER_DEPENDENCIES_H

#include "model/profile.h"

/* Whether the path lies in a folder such as `third_party` or `_deps`. */
bool lc_source_is_dependency(const lc_profile *profile, const char *path);
bool lc_binary_is_dependency(const lc_profile *profile, const char *path);

/* Whether it lies in an LC_PATH_PACKAGE of the profile, or where a tool such as pyenv installs interpreters. */
bool lc_path_is_in_package(const lc_profile *profile, const char *path);

/* If the frame is where a program starts, tells the profile that the project lies there. Give it the frames in order.
 */
void lc_note_project(lc_profile *profile, lc_frame_id frame);

#endif
