#include "study/keys.h"

#include <stddef.h>

const StudyKey study_keys[] = {
    {"title", "title",
     .doc = "A title for the result and its pictures; by default the file's name"},
    {"model", "model",
     .doc = "A built-in model, or your own. With none, only formulas are computed"},
    {"parameters", "section",
     .doc = "The model's parameters, in SI units. A value is fixed, a list "
            "makes a dimension, and the design fills in a range"},
    {"variables", "variables",
     .doc = "The study's own values, for formulas and for your own model"},
    {"scene", "section", .doc = "Bodies, obstacles and regions"},
    {"design", "design", .doc = "How ranges and distributions are filled in; by default as a grid"},
    {"correlation", "correlation", .doc = "Pairs of ranges that vary together, as [[a, b, 0.8]]"},
    {"quantiles", "shares", .doc = "The quantiles that the statistics of a sample include"},
    {"seed", "whole", .doc = "The seed of the sampled designs; by default 0"},
    {"time", "time", .doc = "The output times, in s: an end time, a list, or a range with a count"},
    {"outputs", "texts", .doc = "What to store; by default the model's short list"},
    {"derived", "named_texts", .doc = "Further outputs, each as a formula"},
    {"solver", "solver", .doc = "Tolerances and limits of a case"},
    {"frames", "switch", .doc = "Whether to store the geometry at each time, for animations"},
    {"allow_failed", "share", .doc = "The share of cases that may fail with the exit code 0"},
    {"version", "count", .doc = "The version of the study's grammar"},
    {0}};

const StudyKey time_keys[] = {
    {"range", "pair", "The first and the last time, in s", .is_required = true},
    {"count", "count", "The number of times, with both ends", .is_required = true},
    {0}};

const StudyKey distribution_keys[] = {
    {"count", "count", .doc = "The number of values in a grid"},
    {"limits", "pair", .doc = "The values at which the distribution is truncated"},
    {"group", "text", .doc = "Ranges of one group share a sensitivity index"},
    {"start", "number", .doc = "Where a fit begins, or where derivatives are taken"},
    {"per", "per", .doc = "In a calibration, gives each experiment a value of its own"},
    {0}};

const StudyKey sample_keys[] = {
    {"random", "count", .doc = "So many independent draws"},
    {"lhs", "count", .doc = "A Latin hypercube of so many points"},
    {"sobol", "count", .doc = "So many points of the Sobol' sequence; best a power of two"},
    {"indices", "switch", .doc = "Whether to estimate sensitivity indices from the sample"},
    {"table", "text", .doc = "A CSV file with a case in each row"},
    {"from", "text", .doc = "An earlier result, whose samples, best cases or draws are the rows"},
    {"draws", "count", .doc = "How many draws to take from an earlier fit"},
    {0}};

static const StudyKey library_keys[] = {
    {"library", "text", "A plug-in, as its source or as a shared library", .is_required = true},
    {0}};

static const StudyKey command_keys[] = {
    {"command", "arguments", "A program and its arguments, in which {name} is a variable's value",
     .is_required = true},
    {"templates", "named_texts", .doc = "Files to write for each case, each with its template"},
    {"series", "text", .doc = "A table that the command writes, with time and a column per output"},
    {0}};

static const StudyKey python_keys[] = {
    {"python", "text", "A Python file", .is_required = true},
    {"function", "text", "Its function, which takes the variables and returns the outputs",
     .is_required = true},
    {0}};

const StudyKey *const own_model_keys[] = {library_keys, command_keys, python_keys, NULL};
