// The method `calibrate`: fits the study's ranges to measured data.
#include "study/method.h"
#include "methods/calibrate/cost.h"
#include "methods/calibrate/inference.h"
#include "methods/calibrate/read/data.h"
#include "methods/calibrate/replay.h"
#include "methods/calibrate/write/report.h"
#include "methods/calibrate/write/result.h"
#include "methods/outcome.h"

static void search(UNUSED const Study *study, Evaluator *evaluator, Outcome *outcome) {
  const FitInference *inference = infer(evaluator, outcome->arena);
  outcome->schema = fit_schema(inference, outcome->arena);
  outcome->records = fit_records(&inference->starts, outcome->arena);
}

METHOD(calibration) = {"calibrate",
                       METHOD_BY_SECTION,
                       "a calibration",
                       "starts of a fit",
                       .has_experiments = true,
                       .doc = "Fits the ranges to measured data",
                       .keys = calibration_keys,
                       .options = calibration_options,
                       .read = calibration_read,
                       .search = search,
                       .summarise = calibration_summarise,
                       .check = calibration_check,
                       .pin = calibration_pin};
