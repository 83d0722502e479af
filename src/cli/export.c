// The command `export`: prints a result as CSV, or writes files for ParaView, SALib or a solver.
#include "cli/command.h"
#include "engine/export/csv.h"
#include "engine/export/matrices.h"
#include "engine/export/vtk.h"
#include "engine/report/counts.h"
#include "engine/report/findings.h"
#include "engine/report/labels.h"
#include "engine/resume/contents.h"
#include "methods/chain.h"
#include "methods/sensitivity/salib.h"
#include "study/method.h"

static gambol_exit finish(const Arguments *a, ExportFolder *folder, int status, Error *err) {
  if (export_folder_finish(folder, status, err))
    return command_fail(a, folder->is_occupied ? GAMBOL_EXIT_BAD_INPUT : GAMBOL_EXIT_ERROR, err);
  return GAMBOL_EXIT_OK;
}

static gambol_exit export_frames(const Arguments *a, const Result *result, const char *directory) {
  const char *chosen = option_text(a, "--case");
  size_t number = 0, first = 0;
  Error err;
  if (parse_number_of("a case", chosen, &number, &err) || vtk_check_frames(result, &err) ||
      (chosen ? row_of_case(result, number, &first, &err) : case_in_row(result, 0, &number, &err)))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  ExportFolder folder = {directory, .arena = a->arena};
  int status = 0;
  for (size_t row = first; !status && row < (chosen ? first + 1 : result->ncases); row++)
    status = vtk_write_case(result, row, &folder, &err);
  const gambol_exit code = finish(a, &folder, status, &err);
  if (code == GAMBOL_EXIT_OK)
    fprintf(stderr, "open %s/case%zu.pvd in ParaView\n", directory, number);
  return code;
}

static gambol_exit export_samples(const Arguments *a, const Result *result, const char *directory) {
  Study study;
  Error err;
  if (salib_read_study(result, &study, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  size_t counts[NSTATUSES];
  if (result_count_statuses(result, counts, &err) == 0 && count_successes(counts) < result->ncases)
    tell_warning(
        CODE(failed_cases),
        "%zu cases are failed or pending. Their values are nan, which makes SALib's indices nan",
        result->ncases - count_successes(counts));
  ExportFolder folder = {directory, .arena = a->arena};
  return finish(a, &folder, salib_write(result, &study, &folder, &err), &err);
}

static gambol_exit export_matrices(const Arguments *a, const char *directory) {
  const char *chosen = option_text(a, "--case");
  size_t number = 0;
  Study study;
  void *self;
  Error err = {"--matrices goes with neither --vtk nor --salib"};
  if (option_text(a, "--vtk") || option_text(a, "--salib"))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (study_read(chain_source(a->operands[0], NULL), a->arena, &study,
                 &(Diagnostics){.out = stderr}))
    return GAMBOL_EXIT_BAD_INPUT;
  if (parse_number_of("a case", chosen, &number, &err) ||
      (number >= study.ncases &&
       error_set(&err, "there is no case %zu; the last is %zu", number, study.ncases - 1)) ||
      matrices_prepare(&study, number, a->arena, &self, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  ExportFolder folder = {directory, .arena = a->arena};
  return finish(a, &folder, matrices_write(study.model, self, &folder, &err), &err);
}

// The names may be in one option, with commas between them, or in several.
static gambol_exit export_table(const Arguments *a, const Result *result) {
  CsvRequest request = {method_of_result(result)->summarise, .columns.arena = a->arena};
  for (const GivenOption *given = a->given; given && given < a->given + a->ngiven; given++) {
    char *names = arena_printf(a->arena, "%s", given->value);
    for (char *comma = names; (comma = strchr(comma, ','));)
      *comma = ' ';
    if (strcmp(given->option->name, "--columns") == 0)
      words_add_split(&request.columns, names);
  }
  Error err = {"--columns takes names, as in case,gap_max"};
  if (option_text(a, "--columns") && !request.columns.count)
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (export_csv(result, &request, stdout, &err))
    return command_fail(a, request.is_at_fault ? GAMBOL_EXIT_BAD_INPUT : GAMBOL_EXIT_ERROR, &err);
  return GAMBOL_EXIT_OK;
}

static gambol_exit run(const Arguments *a) {
  if (option_text(a, "--columns") &&
      (option_text(a, "--vtk") || option_text(a, "--salib") || option_text(a, "--matrices")))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &(Error){"--columns goes with CSV alone"});
  if (option_text(a, "--matrices"))
    return export_matrices(a, option_text(a, "--matrices"));
  const char *directory = option_text(a, "--vtk");
  const char *salib = option_text(a, "--salib");
  command_warn_if_superseded(a, a->operands[0]);
  CLOSING Result result = {0};
  Error err = {"--case goes with --vtk, and --salib with neither"};
  if ((directory ? salib : option_text(a, "--case")) ||
      result_open(&result, a->operands[0], a->arena, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (directory || salib)
    return directory ? export_frames(a, &result, directory) : export_samples(a, &result, salib);
  return export_table(a, &result);
}

static const Option options[] = {
    {"--columns", "NAMES", .doc = "Only these columns of the CSV, as in case,gap_max"},
    {"--salib", "DIR", .doc = "Write the samples and outputs there instead, for SALib"},
    {"--vtk", "DIR", .doc = "Write the frames there instead, for ParaView"},
    {"--matrices", "DIR", .doc = "FILE is a study: write its mass, damping and stiffness there"},
    {"--case", "N", .doc = "Only the frames of this case, or its matrices"},
    {0}};

const Command export_command = {"export",
                                {"FILE"},
                                "Print a result as CSV, or write it for another program",
                                options,
                                .run = run};
