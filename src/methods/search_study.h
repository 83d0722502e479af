// Reads the parts of a study file that several searches have in common.
#pragma once

#include "study/read/reader.h"

// For a search that uses rounds.h, once its criteria are read. It reads the number of samples from
// `count`, or takes `fallback` if that is NULL, and then reads the cases.
void search_read_cases(Reader *reader, const Node *root, const Node *count, size_t fallback);

// Refuses a study that already uses a name which the method adds to the result.
void search_reserve_name(Reader *reader, const char *name);

// Whether the event is a derived output that the study has itself named `event`. The result's
// variable of that name is then the study's own.
bool search_has_own_event(const Study *study);
// Reserves the name `event`, unless the study uses it in that way.
void search_reserve_event(Reader *reader);
