#include "cli/command.h"
#include "export/matrices.h"
#include "export/salib.h"
#include "export/table.h"
#include "export/vtk.h"
#include "report/labels.h"

static int parse_case(const char *text, size_t *number, Error *err) {
  if (text && !parse_count(text, number))
    return error_set(err, "'%s' is not the number of a case", text);
  return 0;
}

static gambol_exit export_frames(const Arguments *a, const Result *result, const char *directory) {
  const char *chosen = option_text(a, "--case");
  size_t number = 0, first = 0;
  Error err;
  if (parse_case(chosen, &number, &err) || vtk_check_frames(result, &err) ||
      (chosen ? row_of_case(result, number, &first, &err) : case_in_row(result, 0, &number, &err)))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  for (size_t row = first; row < (chosen ? first + 1 : result->ncases); row++)
    if (vtk_write_case(result, row, directory, &err))
      return command_fail(a, GAMBOL_EXIT_ERROR, &err);
  fprintf(stderr, "open %s/case%zu.pvd in ParaView\n", directory, number);
  return GAMBOL_EXIT_OK;
}

static gambol_exit export_samples(const Arguments *a, const Result *result, const char *directory) {
  Study study;
  Error err;
  if (salib_read_study(result, &study, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  size_t counts[NSTATUSES];
  if (result_count_statuses(result, counts, &err) == 0 && counts[GAMBOL_STATUS_OK] < result->ncases)
    fprintf(stderr,
            "gambol: warning: %zu cases are failed or pending. Their values are nan, which makes "
            "SALib's indices nan\n",
            result->ncases - counts[GAMBOL_STATUS_OK]);
  return salib_write(result, &study, directory, &err) ? command_fail(a, GAMBOL_EXIT_ERROR, &err)
                                                      : GAMBOL_EXIT_OK;
}

static gambol_exit export_matrices(const Arguments *a, const char *directory) {
  const char *chosen = option_text(a, "--case");
  size_t number = 0;
  Study study;
  void *self;
  Error err = {"--matrices goes with neither --vtk nor --salib"};
  if (option_text(a, "--vtk") || option_text(a, "--salib"))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (study_read(a->operands[0], NULL, 0, a->arena, &study, &(Diagnostics){stderr, 0}))
    return GAMBOL_EXIT_BAD_INPUT;
  if (parse_case(chosen, &number, &err) ||
      (number >= study.ncases &&
       error_set(&err, "there is no case %zu; the last is %zu", number, study.ncases - 1)) ||
      matrices_prepare(&study, number, a->arena, &self, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  return matrices_write(study.model, self, directory, &err)
             ? command_fail(a, GAMBOL_EXIT_ERROR, &err)
             : GAMBOL_EXIT_OK;
}

static gambol_exit run(const Arguments *a) {
  if (option_text(a, "--matrices"))
    return export_matrices(a, option_text(a, "--matrices"));
  const char *directory = option_text(a, "--vtk");
  const char *salib = option_text(a, "--salib");
  command_warn_if_superseded(a, a->operands[0]);
  Result result;
  Error err = {"--case goes with --vtk, and --salib with neither"};
  if ((directory ? salib : option_text(a, "--case")) ||
      result_open(&result, a->operands[0], a->arena, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  gambol_exit code = directory                           ? export_frames(a, &result, directory)
                     : salib                             ? export_samples(a, &result, salib)
                     : export_csv(&result, stdout, &err) ? command_fail(a, GAMBOL_EXIT_ERROR, &err)
                                                         : GAMBOL_EXIT_OK;
  result_close(&result);
  return code;
}

static const Option options[] = {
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
