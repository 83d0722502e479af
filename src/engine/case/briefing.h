// A briefing is a study as one text, from which the other ranks and the fork server make their own
// copies.
#pragma once

#include "engine/journal/manifest.h"
#include "study/study.h"

// The text holds the manifest's resolved study, and only as much of a table as cases need.
char *briefing_write(const Study *study, const Manifest *manifest, Arena *arena);
// Parses the study and loads its input files. Fails if those are not as the writer found them.
int briefing_read(const char *briefing, Arena *arena, Study *study);
