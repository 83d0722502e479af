#include "base/answer.h"

#include "base/arena.h"
#include "base/encoding.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 }; // A shell adds this to the number of a fatal signal.

static int output = -1;
static pid_t owner; // Children inherit all of this, and must not answer.
static json_t *answer;
static bool quiet;
static atomic_bool has_answered;

void answer_reserve_output(void) {
  output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  owner = getpid();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  setvbuf(stdout, NULL, _IOLBF, 0);
}

static void answer_and_die(int number) {
  answer_abandon_for_signal(number);
  signal(number, SIG_DFL);
  raise(number);
}

void answer_begin(bool is_quiet) {
  quiet = is_quiet;
  answer = json_pack("{s:s, s:n, s:n, s:n, s:n, s:[], s:[], s:[]}", "version", GAMBOL_VERSION,
                     "outcome", "exit_code", "result", "converged", "errors", "warnings", "notes");
  // A run replaces these handlers once it has work to save.
  for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGXCPU, SIGSEGV, SIGBUS,
                                         SIGFPE, SIGILL, SIGABRT, 0};
       *number; number++)
    if (signal(*number, answer_and_die) == SIG_IGN) // As under nohup.
      signal(*number, SIG_IGN);
}

bool answer_is_wanted(void) {
  return answer && getpid() == owner;
}

bool answer_is_quiet(void) {
  return quiet && answer_is_wanted();
}

void answer_put(const char *key, json_t *value) {
  if (answer_is_wanted())
    json_object_set(answer, key, value);
  json_decref(value);
}

void answer_add_message(const char *list, Place place, const char *code, const char *message) {
  if (!answer_is_wanted())
    return;
  SCOPED Arena scratch = {0};
  char *texts[] = {arena_printf(&scratch, "%s", message),
                   arena_printf(&scratch, "%s", place.file ? place.file : "")};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    encoding_mend(texts[i], strlen(texts[i]));
  json_array_append_new(json_object_get(answer, list),
                        json_pack("{s:s*, s:s, s:s?, s:o?, s:o?}", "code", code, "message",
                                  texts[0], "file", place.file ? texts[1] : NULL, "line",
                                  place.line ? json_integer(place.line) : NULL, "column",
                                  place.line && place.column ? json_integer(place.column) : NULL));
}

static const char *outcome_of(int exit_code) {
  switch (exit_code) {
  case GAMBOL_EXIT_OK:
    return "ok";
  case GAMBOL_EXIT_BAD_INPUT:
    return "bad_input";
  case GAMBOL_EXIT_CASES_FAILED:
    return "failed";
  case GAMBOL_EXIT_STOPPED:
  case SHELL_SIGNAL_BASE + SIGINT:
  case SHELL_SIGNAL_BASE + SIGTERM:
  case SHELL_SIGNAL_BASE + SIGHUP:
  case SHELL_SIGNAL_BASE + SIGUSR1:
  case SHELL_SIGNAL_BASE + SIGXCPU:
    return "stopped";
  default:
    return "error";
  }
}

// It goes back to standard output, where `main` looks for errors of writing.
void answer_finish(gambol_exit code) {
  if (!answer_is_wanted() || atomic_exchange(&has_answered, true))
    return;
  answer_put("outcome", json_string(outcome_of((int)code)));
  answer_put("exit_code", json_integer(code));
  fflush(stdout);
  dup2(output, STDOUT_FILENO);
  json_dumpf(answer, stdout, JSON_ENSURE_ASCII);
  putchar('\n');
  fflush(stdout);
  json_decref(answer);
  answer = NULL;
}

void answer_abandon(int exit_code, const char *message) {
  if (output < 0 || getpid() != owner || atomic_exchange(&has_answered, true))
    return;
  char digits[] = "000", text[sizeof(Error)], *end = text;
  for (int rest = exit_code, place = 2; place >= 0; rest /= 10, place--)
    digits[place] = (char)('0' + rest % 10);
  for (const char *const *piece =
           (const char *[]){
               "{\"version\": \"", GAMBOL_VERSION, "\", \"outcome\": \"", outcome_of(exit_code),
               "\", \"exit_code\": ", digits + strspn(digits, "0"),
               ", \"result\": null, \"converged\": null, \"errors\": [{\"message\": \"", message,
               "\", \"file\": null, \"line\": null, \"column\": null}], ",
               "\"warnings\": [], \"notes\": []}\n", NULL};
       *piece; piece++)
    end = stpcpy(end, *piece);
  (void)!write(output, text, (size_t)(end - text));
}

void answer_abandon_for_signal(int number) {
  const int code = SHELL_SIGNAL_BASE + number;
  answer_abandon(code, strcmp(outcome_of(code), "stopped") == 0
                           ? "the command was ended by a signal"
                           : "the program crashed; what was finished is kept, and the same command "
                             "goes on, without --fresh");
}
