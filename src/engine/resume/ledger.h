// A ledger is the stored state of a run: its folder, its study, and which cases its journals hold.
#pragma once

#include "engine/journal/index.h"
#include "engine/journal/manifest.h"
#include "engine/netcdf/survey.h"
#include "study/study.h"

// Marks a journal's name with the Slurm job that wrote it; slurm/run.sh looks for it too.
#define JOB_MARK ".job"

typedef struct {
  const char *path; // The path of the result file.
  Parts parts;
  Manifest manifest;
  const Study *study;
  const Manifest *previous; // What the folder held before the study was admitted, or NULL.
} Ledger;

// Opens a run by its result's name alone. The study's input files are not needed.
int ledger_open(Ledger *ledger, const char *path, Arena *arena, Error *err);
// Parses a resolved study of this run, such as the manifest's.
int ledger_parse_study(const Ledger *ledger, const char *text, Arena *arena, Study *study,
                       Error *err);

Decoder ledger_decoder(const Ledger *ledger, const Study *experiment, Arena *arena);

// The slots of the index are the cases. `survey`, if given, sees every result that counts.
int ledger_scan(const Ledger *ledger, Listing journals, Survey *survey, Arena *arena, Index *index,
                Error *err);

// What the result file holds of this run.
typedef struct {
  const char *study; // It is NULL if there is no file, or only one that --fresh gave up.
  size_t nfinished;
  uint64_t journal_stamp;
  const char *addition; // Something that a user has added to it, or NULL.
} Gathered;

// Fails if something other than a result lies at this path.
int ledger_check_is_result(const char *path, Arena *arena, Error *err);
// Whether the result file is an older one, which `--fresh` lets this run replace once it is
// complete.
bool ledger_supersedes_result(const Ledger *ledger);

// Fails if the file came from elsewhere, or has more finished cases than `nfinished`.
int ledger_check_replaceable(const Ledger *ledger, size_t nfinished, Arena *arena,
                             Gathered *gathered, Error *err);
// Fails if to write the file again would drop what a user has added to it.
int ledger_check_unamended(const Ledger *ledger, const Gathered *gathered, Error *err);
