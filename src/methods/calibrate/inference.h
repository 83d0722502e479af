// Runs a whole calibration: first its starts, and then the conclusion of each fit.
#pragma once

#include "methods/calibrate/conclusion.h"

// Goes as far as the evaluator lets it. A fit that waits for a case has a start that is pending.
const FitInference *infer(Evaluator *evaluator, Arena *arena);
