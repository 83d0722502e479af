// The command, Python file, plug-in or contact routines that a study would run.
#pragma once

#include "base/words.h"
#include "study/study.h"

// Each item is a line that is safe to print, such as "the plug-in hopper.c".
typedef Words UserCode;

UserCode user_code_of(const Study *study, Arena *arena);

// The loaders call these first. A plug-in is loaded before the rest of its study is read.
void user_code_announce_model(const Study *study, Arena *arena, Diagnostics *log);
void user_code_announce_routines(const Study *study, Arena *arena, Diagnostics *log);
