#include "cli/command.h"

#include "base/file.h"
#include "base/number.h"
#include "engine/journal/manifest.h"
#include "engine/netcdf/result.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Names must be given in full: an abbreviation that works today would break with a later option.
static const Option *find_option(const Command *command, const char *name, Error *err) {
  Suggestion suggestion = {.wrong = name};
  for (const Option *option = command->options; option && option->name; option++) {
    if (strcmp(option->name, name) == 0)
      return option;
    suggestion_offer(&suggestion, option->name);
  }
  error_write(err, "%s has no option '%s'%s", command->name, name, suggestion_hint(&suggestion));
  return NULL;
}

// Reads "--name", "--name=value" or "--name value", and moves *word on past the value.
static int read_option(const Command *command, char ***word, Arguments *a, Error *err) {
  const char *text = strcmp(**word, "-o") == 0 ? "--output" : **word, *equals = strchr(text, '=');
  const Option *option = find_option(command, arena_text(a->arena, text, strcspn(text, "=")), err);
  if (!option)
    return -1;
  const char *value = equals ? equals + 1 : "", *next = (*word)[1];
  size_t unused;
  if (!option->value && equals)
    return error_set(err, "%s takes no value", option->name);
  if (option->value && !equals && option->implied && !(next && parse_count(next, &unused)))
    value = option->implied;
  else if (option->value && !equals && (!next || strncmp(next, "--", 2) == 0))
    return error_set(err, "%s needs a value: %s", text, option->value);
  else if (option->value && !equals)
    value = *++*word;
  *ARENA_PUSH(a->arena, a->given, a->ngiven) = (GivenOption){option, value};
  return 0;
}

int arguments_parse(const Command *command, char **argv, Arguments *a, Error *err) {
  size_t count = 0;
  bool only_operands = false;
  static char *const nothing[] = {NULL};
  a->rest = command->reads_own_arguments ? argv : nothing;
  if (command->reads_own_arguments)
    return 0;
  for (char **word = argv + 1; *word; word++) {
    if (!only_operands && strcmp(*word, "--") == 0) {
      only_operands = true;
      if (command->rest) {
        a->rest = word + 1;
        break;
      }
    } else if (!only_operands && **word == '-' && (*word)[1]) {
      if (read_option(command, &word, a, err))
        return -1;
    } else if (count < MAX_OPERANDS && command->operands[count]) {
      a->operands[count++] = *word;
    } else {
      return error_set(err, "%s does not expect '%s'", command->name, *word);
    }
  }
  if (count < MAX_OPERANDS && command->operands[count] && command->operands[count][0] != '[')
    return error_set(err, "%s needs %s; see gambol %s --help", command->name,
                     command->operands[count], command->name);
  return 0;
}

const char *option_text(const Arguments *a, const char *name) {
  for (size_t i = a->ngiven; i-- > 0;)
    if (strcmp(a->given[i].option->name, name) == 0)
      return a->given[i].value;
  return NULL;
}

bool parse_count(const char *text, size_t *value) {
  *value = strtoull(text, NULL, 10);
  return *text && !text[strspn(text, "0123456789")];
}

int parse_number_of(const char *what, const char *text, size_t *number, Error *err) {
  if (text && !parse_count(text, number))
    return error_set(err, "'%s' is not the number of %s", text, what);
  return 0;
}

int option_count(const Arguments *a, const char *name, size_t most, size_t *value, Error *err) {
  const char *text = option_text(a, name);
  if (text && (!parse_count(text, value) || *value < 1 || *value > most))
    return error_set(err, "%s takes a whole number from 1 to %zu, not '%s'", name, most, text);
  return 0;
}

int option_duration(const Arguments *a, const char *name, double *seconds, Error *err) {
  const char *text = option_text(a, name);
  if (text && (!duration_parse(text, seconds) || *seconds <= 0 || *seconds > 1e8))
    return error_set(err, "%s takes a duration such as 90s, 30m or 2h, not '%s'", name, text);
  return 0;
}

const char *option_result_path(const Arguments *a) {
  const char *path = option_text(a, "--output");
  const char *study = strcmp(a->operands[0], "-") == 0 ? "study" : a->operands[0];
  return path ? path : arena_printf(a->arena, "%s.nc", path_stem(study, a->arena));
}

const char *command_program_path(Arena *arena, Error *err) {
  char *path = ARENA_NEW(arena, char, PATH_MAX);
  if (readlink("/proc/self/exe", path, PATH_MAX - 1) > 0)
    return path;
  error_write(err, "cannot find this program's own path: %s", strerror(errno));
  return NULL;
}

void command_warn_if_superseded(const Arguments *a, const char *path) {
  const Parts parts = parts_of(path, a->arena);
  Manifest manifest;
  CLOSING Result result = {0};
  Error unused;
  if (manifest_read(&parts, a->arena, &manifest, &unused) != MANIFEST_FOUND ||
      result_open(&result, path, a->arena, &unused))
    return;
  if (manifest.replaces == file_stamp(path) ||
      strcmp(result_attribute(&result, "study"), manifest.study) != 0)
    tell_warning(CODE(result_superseded),
                 "'%s' is the result of an earlier study; see `gambol status` for the latest",
                 path);
}

gambol_exit command_fail(const Arguments *a, gambol_exit code, const Error *err) {
  return a->world->rank == 0 ? fail_with(code, err) : code;
}
