#include "engine/resume/admit.h"

#include "base/hash.h"
#include "engine/case/fields.h"
#include "engine/case/scenery.h"
#include "engine/journal/journal.h"
#include "study/compare.h"
#include "study/method.h"
#include "study/user_model.h"

#include <math.h>
#include <unistd.h>

#define LOCK_PATIENCE 5.0 // In s. The ranks of a run that was just killed may linger.

static bool is_input(const Study *study, const char *path, Arena *arena) {
  bool found = study->table_path &&
               file_is_same(path, path_join(study->directory, study->table_path, arena));
  for (size_t i = 0; study->own && i < study->own->nfiles; i++)
    found |= file_is_same(path, study->own->files[i].path);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    for (size_t i = 0; (s->param->type == PARAM_FILE || setting_is_history(s)) && i < s->nwords;
         i++)
      found |= file_is_same(path, path_join(study->directory, s->words[i], arena));
  for (size_t i = 0; i < study->nexperiments; i++) {
    const Experiment *e = &study->experiments[i];
    found |= file_is_same(path, path_join(study->directory, e->file, arena)) ||
             is_input(&e->study, path, arena);
  }
  return found;
}

static int check_is_no_input(const Study *study, const Admission *a, Arena *arena, Error *err) {
  return file_is_same(a->result_path, a->study_path) || is_input(study, a->result_path, arena)
             ? error_set(err, "cannot write '%s': it is an input of the study", a->result_path)
             : 0;
}

static const char *list_legends(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (size_t e = study->has_experiments; e <= study->nexperiments; e++)
    fputs(legend_line(result_fields(study_experiment(study, e), arena), arena), out);
  return text_close(&text, arena);
}

static Manifest manifest_of(const Ledger *ledger, Arena *arena) {
  const Study *study = ledger->study;
  const char *inputs = study_inputs_text(study, arena);
  return (Manifest){.run_id = hash_text(study_fingerprint(study), inputs),
                    .generation = ledger->parts.generation,
                    .model_revision = (uint64_t)study->model->revision,
                    .directory = path_absolute(study->directory, arena),
                    .inputs = inputs,
                    .legends = list_legends(study, arena),
                    .study = study_resolved_text(study, arena),
                    .table = study->table_text ? study->table_text : "",
                    .data = study_data_text(study, arena),
                    .model = own_description(study, arena),
                    .scenery_vertices = scenery_count_vertices(study)};
}

static int check_continues(const Ledger *stored, const Study *study, Place *place, Error *err) {
  const char *inputs = stored->manifest.inputs;
  *place = study->model_place;
  // A correction comes first, since it may have changed the defaults too. So may a changed plug-in.
  if (stored->manifest.model_revision != (uint64_t)study->model->revision &&
      strcmp(stored->study->model->name, study->model->name) == 0)
    return error_set(err, "the model '%s' has been corrected since the stored cases were run",
                     study->model->name);
  if (study->own && study_check_inputs(study, inputs, place, err))
    return -1;
  return study_check_agrees(stored->study, study, place, err)
             ? -1
             : study_check_inputs(study, inputs, place, err);
}

static const char *add_lines(const char *text, const char *more, Arena *arena) {
  for (size_t length; *more; more += length) {
    length = strcspn(more, "\n");
    length += more[length] != 0;
    const char *line = arena_text(arena, more, length);
    if (!strstr(text, line))
      text = arena_printf(arena, "%s%s", text, line);
  }
  return text;
}

// The id stays whatever this release would make it. The journals may hold records of another
// release, and cases of files that the study has dropped and may take up again.
static void inherit(Manifest *manifest, const Manifest *stored, Arena *arena) {
  manifest->run_id = stored->run_id;
  manifest->replaces = stored->replaces;
  manifest->inputs = add_lines(manifest->inputs, stored->inputs, arena);
  manifest->legends = add_lines(manifest->legends, stored->legends, arena);
}

// Records vouch for their study by their checksums, so a lost manifest can be written again.
static int check_journals_are_ours(const Ledger *ledger, Listing journals, Arena *scratch,
                                   Error *err) {
  Index index;
  Error cause = *err;
  if (ledger_scan(ledger, journals, NULL, scratch, &index, err))
    return -1;
  return index.nrecords
             ? 0
             : error_set(err, "%s, and the journals beside it are not of this study", cause.text);
}

// The study must keep every case of the result file. So an extension that was a mistake can be
// taken back until it is gathered. A part must also keep those of `stored`, which other parts may
// be running.
static int check_keeps_cases(const Ledger *ledger, const Ledger *stored, bool has_journals,
                             Arena *scratch, Place *place, Error *err) {
  Gathered gathered;
  Study earlier;
  *place = (Place){0};
  // Cases that damaged journals have lost are run again, so only the loss of all is refused.
  if (ledger_check_replaceable(ledger, has_journals ? SIZE_MAX : 0, scratch, &gathered, err))
    return -1;
  const bool will_be_rewritten =
      gathered.study && (gathered.nfinished < ledger->study->ncases ||
                         strcmp(gathered.study, ledger->manifest.study) != 0);
  if (will_be_rewritten && ledger_check_unamended(ledger, &gathered, err))
    return -1;
  if (stored && (!gathered.study || strcmp(gathered.study, stored->manifest.study) == 0))
    return study_check_extends(stored->study, ledger->study, place, err);
  return gathered.study && (ledger_parse_study(ledger, gathered.study, scratch, &earlier, err) ||
                            study_check_extends(&earlier, ledger->study, place, err))
             ? -1
             : 0;
}

// What the folder holds of one generation. `cause` says why a manifest was not found.
typedef struct {
  ManifestState state;
  Manifest manifest;
  Error cause;
} Generation;

// Makes the manifest. It keeps the stored run's identity, if the study continues that.
static int reconcile(Study *study, Ledger *ledger, const Admission *a, const Generation *g,
                     Arena *arena, Arena *scratch, Place *place, Error *err) {
  ledger->parts.generation = g->manifest.generation;
  Study earlier;
  Ledger stored = {ledger->path, ledger->parts, g->manifest, .study = &earlier};
  Listing journals = {0};
  if (file_exists(ledger->parts.directory) &&
      parts_list(&ledger->parts, JOURNAL_SUFFIX, scratch, &journals, err))
    return -1;
  const bool has_result = file_exists(ledger->path), is_found = g->state == MANIFEST_FOUND;
  *err = g->cause;
  if (g->state == MANIFEST_UNREADABLE)
    return -1;
  if (!is_found && !journals.count && has_result)
    return error_set(err, "'%s' exists, and there are no journals in '%s' to go on from",
                     ledger->path, ledger->parts.directory);
  // Parts that run side by side must agree before any has written a journal.
  // A generation that has set another aside must not pass to a study that did not ask for that.
  const bool continues =
      is_found && (journals.count || a->is_part || has_result || g->manifest.generation);
  if (is_found && ledger_parse_study(&stored, stored.manifest.study, scratch, &earlier, err) == 0) {
    study_keep_outputs(study, &earlier, arena);
    own_keep_files(study, &earlier);
  } else if (continues) {
    return -1;
  }
  if (continues && check_continues(&stored, study, place, err))
    return -1;
  ledger->manifest = manifest_of(ledger, arena);
  if (continues)
    inherit(&ledger->manifest, &stored.manifest, arena);
  else if (journals.count && check_journals_are_ours(ledger, journals, scratch, err))
    return -1;
  return check_keeps_cases(ledger, continues && a->is_part ? &stored : NULL, journals.count,
                           scratch, place, err);
}

// The number that follows the generations of all files that end in `suffix`.
static size_t count_generations(const Parts *parts, const char *suffix, Arena *scratch) {
  Listing files;
  size_t count = 0;
  parts_list_all(parts, suffix, scratch, &files, &(Error){""});
  for (size_t i = 0; i < files.count; i++)
    if (parts_generation_of(files.paths[i]) >= count)
      count = parts_generation_of(files.paths[i]) + 1;
  return count;
}

// Without a manifest, the latest journals tell which generation is the present one.
static Generation read_present(const Parts *parts, Arena *arena) {
  Generation g = {0};
  g.state = manifest_read(parts, arena, &g.manifest, &g.cause);
  if (g.state != MANIFEST_FOUND) {
    const size_t count = count_generations(parts, JOURNAL_SUFFIX, arena);
    g.manifest = (Manifest){.generation = count - (count > 0)};
  }
  return g;
}

// A user may think better of `--fresh`, and return to the study that it set aside. Parts may not,
// since others may be at work on the present generation.
static bool returns_to_set_aside(Study *study, Ledger *ledger, const Admission *a, size_t present,
                                 Arena *arena, Arena *scratch) {
  Listing aside;
  Error unused;
  if (a->is_part || parts_list_all(&ledger->parts, SET_ASIDE_SUFFIX, scratch, &aside, &unused))
    return false;
  for (size_t number = present; number-- > 0;)
    for (size_t i = 0; i < aside.count; i++) {
      Generation g = {MANIFEST_FOUND};
      if (parts_generation_of(aside.paths[i]) == number &&
          manifest_read_file(aside.paths[i], scratch, &g.manifest, &unused) == MANIFEST_FOUND &&
          reconcile(study, ledger, a, &g, arena, scratch, &(Place){0}, &unused) == 0)
        return true;
    }
  return false;
}

static int check_stored(Study *study, Ledger *ledger, const Admission *a, const Generation *present,
                        Arena *arena, Diagnostics *log) {
  SCOPED Arena scratch = {0};
  Place place = {0};
  Error err;
  if (reconcile(study, ledger, a, present, arena, &scratch, &place, &err) == 0 ||
      (present->state != MANIFEST_UNREADABLE &&
       returns_to_set_aside(study, ledger, a, present->manifest.generation, arena, &scratch)))
    return 0;
  const char *ways_out = a->is_part
                             ? "Use -o for another file, or delete this one and its .parts "
                               "folder to discard what is stored"
                             : "Use -o for another file, or --fresh to discard what is stored";
  if (place.file)
    return refuse(log, place, "%s, so the cases stored for '%s' do not fit. %s", err.text,
                  ledger->path, ways_out);
  return refuse(log, place, "%s. %s", err.text, ways_out);
}

// The old result and its journals stay until the new run is complete.
static void start_afresh(Ledger *ledger, const Generation *present, Arena *arena) {
  const size_t counts[] = {present->state == MANIFEST_FOUND ? present->manifest.generation + 1 : 0,
                           count_generations(&ledger->parts, JOURNAL_SUFFIX, arena),
                           count_generations(&ledger->parts, SET_ASIDE_SUFFIX, arena)};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
    if (counts[i] > ledger->parts.generation)
      ledger->parts.generation = counts[i];
  ledger->manifest = manifest_of(ledger, arena);
  ledger->manifest.replaces = file_stamp(ledger->path);
}

static int make_present(Ledger *ledger, const Generation *present, Arena *arena, Error *err) {
  if (present->state == MANIFEST_FOUND) {
    ledger->previous = memcpy(ARENA_NEW(arena, Manifest, 1), &present->manifest, sizeof(Manifest));
    if (present->manifest.generation != ledger->manifest.generation &&
        manifest_set_aside(&ledger->parts, &present->manifest, err))
      return -1;
  }
  return manifest_write(&ledger->parts, &ledger->manifest, err);
}

static int take_locks(Ledger *ledger, const Admission *a, Error *err) {
  if (directory_create(ledger->parts.directory, err))
    return -1;
  if (!parts_lock(&ledger->parts, LOCK_RUN, !a->is_part, LOCK_PATIENCE))
    return error_set(err, "another run is writing '%s'; wait for it, or use -o for another file",
                     ledger->path);
  parts_lock(&ledger->parts, LOCK_MANIFEST, true, INFINITY);
  return 0;
}

gambol_exit admit(Study *study, const Admission *a, Arena *arena, Ledger *ledger,
                  Diagnostics *log) {
  if (a->is_part && !method_can_split(study->method)) {
    diagnose_error(log, (Place){0},
                   "%s cannot be split into parts, since each round needs the last; give it more "
                   "ranks instead",
                   study->method->noun);
    return GAMBOL_EXIT_BAD_INPUT;
  }
  *ledger = (Ledger){a->result_path, parts_of(a->result_path, arena), .study = study};
  Error err;
  // Where there is no folder yet, a refusal must not leave one behind.
  const bool looks_first = !a->fresh && (a->dry || !file_exists(ledger->parts.directory));
  if (file_check_writable(a->result_path, &err) || check_is_no_input(study, a, arena, &err) ||
      ledger_check_is_result(a->result_path, arena, &err))
    return fail_with(GAMBOL_EXIT_BAD_INPUT, &err);
  if (looks_first) {
    const Generation present = read_present(&ledger->parts, arena);
    if (check_stored(study, ledger, a, &present, arena, log))
      return GAMBOL_EXIT_BAD_INPUT;
  }
  if (a->dry)
    return GAMBOL_EXIT_OK;
  if (take_locks(ledger, a, &err))
    return fail_with(GAMBOL_EXIT_BAD_INPUT, &err);
  const Generation present = read_present(&ledger->parts, arena);
  if (a->fresh)
    start_afresh(ledger, &present, arena);
  else if (check_stored(study, ledger, a, &present, arena, log))
    return GAMBOL_EXIT_BAD_INPUT;
  if (ledger->manifest.generation < present.manifest.generation)
    diagnose_warning(log, (Place){0}, CODE(earlier_cases_resumed),
                     "this study goes on with the cases that were stored before --fresh was given; "
                     "give --fresh again if those are out of date");
  if (make_present(ledger, &present, arena, &err))
    return fail_with(GAMBOL_EXIT_ERROR, &err);
  parts_unlock(&ledger->parts, LOCK_MANIFEST);
  return GAMBOL_EXIT_OK;
}

void admit_undo(const Ledger *ledger, Arena *arena) {
  if (ledger->previous)
    manifest_write(&ledger->parts, ledger->previous, &(Error){""});
  else
    unlink(path_join(ledger->parts.directory, "manifest", arena));
}
