#include "base/usercode/python.h"

#include "base/fork_server.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// The longest that an import may take, in s. A whole job may read one slow file system at once, and
// by then the file is known to end.
#define FIRST_IMPORT_SECONDS 120.0
#define IMPORT_SECONDS 900.0

extern const char python_host_py[];

// An answer is this, the numbers, and a text that ends with a zero byte.
typedef struct {
  uint64_t nnumbers, text_size, has_failed;
} AnswerHead;

const char *python_locate(Arena *arena, Error *err) {
  const char *chosen = getenv("GAMBOL_PYTHON"), *name = chosen && *chosen ? chosen : "python3";
  const char *path = strchr(name, '/') ? name : program_on_path(name, arena);
  if (path && file_is_plain(path, false) && access(path, X_OK) == 0)
    return path_absolute(path, arena);
  error_write(err, "there is no program '%s'; name a Python 3 interpreter in GAMBOL_PYTHON", name);
  return NULL;
}

static void take(void *interpreter, int stream, const char *data, size_t size) {
  Interpreter *i = interpreter;
  if (stream == CHANNEL_FILENO) {
    memcpy(LIST_RESERVE(i->arena, i->answer, i->answer.count + size) + i->answer.count, data, size);
    i->answer.count += size;
    return;
  }
  if (stream == STDERR_FILENO)
    excerpt_take(&i->errors, data, size);
  if (i->shows_printing)
    fwrite(data, 1, size, stderr);
}

static const AnswerHead *head_of(const Interpreter *i) {
  return (const AnswerHead *)(const void *)i->answer.items;
}

// The user's code could write anything to the channel, so no size is trusted.
bool python_has_answer(const void *interpreter) {
  const Interpreter *i = interpreter;
  if (i->answer.count <= sizeof(AnswerHead))
    return false;
  const AnswerHead *head = head_of(i);
  const size_t rest = i->answer.count - sizeof *head;
  return head->nnumbers <= rest / sizeof(double) && head->text_size &&
         head->text_size == rest - head->nnumbers * sizeof(double) &&
         !i->answer.items[i->answer.count - 1];
}

static const char *text_of(const Interpreter *i) {
  return i->answer.items + i->answer.count - head_of(i)->text_size;
}

static Ending await_answer(Interpreter *i, double timeout) {
  i->errand.timeout = timeout;
  i->answer.count = i->errors.size = 0;
  const Ending ending = supervisor_await(&i->errand);
  i->is_running = ending.kind == ERRAND_ANSWERED;
  return ending;
}

static int launch(Interpreter *i, PythonFunction f, const PythonCalls *calls, Error *err) {
  Words argv = {.arena = i->arena};
  words_add_all(&argv, (const char *[]){f.python, "-B", "-c", python_host_py, f.file, f.name,
                                        words_join(calls->variables, " "),
                                        words_join(calls->sought, " "), calls->folder,
                                        arena_printf(i->arena, "%zu", calls->ntimes), NULL});
  i->errand = (Errand){f.python,
                       (char *const *)argv.items,
                       f.directory,
                       .take = take,
                       .taker = i,
                       .interrupted = calls->interrupted,
                       .context = calls->context,
                       .has_answer = python_has_answer};
  i->shows_printing = calls->shows_printing;
  setenv("PYTHONHASHSEED", "0", false); // Else the order of a set would differ between workers.
  return supervisor_launch(&i->errand, err);
}

int python_start(Interpreter *i, PythonFunction function, const PythonCalls *calls, Ending *ending,
                 Error *err) {
  if (launch(i, function, calls, err))
    return -1;
  *ending = await_answer(i, IMPORT_SECONDS);
  if (i->is_running && !python_failure(i))
    supervisor_send(calls->times, calls->ntimes * sizeof *calls->times);
  return 0;
}

Ending python_call(Interpreter *i, const double *values, size_t count, double timeout) {
  supervisor_send(count ? values : &(double){0}, (count ? count : 1) * sizeof *values);
  return await_answer(i, timeout);
}

void python_stop(Interpreter *i) {
  if (i->is_running)
    supervisor_dismiss(&i->errand);
  i->is_running = false;
}

const char *python_failure(const Interpreter *i) {
  return head_of(i)->has_failed ? text_of(i) : NULL;
}

bool python_read_values(const Interpreter *i, GivenSet *given) {
  enum { ABSENT = -1, ONE_NUMBER = -2 };
  const double *at = (const double *)(head_of(i) + 1), *end = at + head_of(i)->nnumbers;
  for (GivenValues *item = given->items; item < given->items + given->count; item++) {
    if (at == end)
      return false;
    const double form = *at++, count = form == ABSENT ? 0 : form == ONE_NUMBER ? 1 : form;
    if (!(count >= 0 && count <= (double)(end - at)))
      return false;
    *item = (GivenValues){item->name, form == ABSENT ? NULL : at, (size_t)count, form >= 0};
    at += item->count;
  }
  given->names = text_of(i);
  return at == end;
}

const char *python_fate(const Interpreter *i, Ending ending, Arena *arena) {
  return ending.kind == ERRAND_REFUSED
             ? arena_printf(arena, "could not be started: %s", strerror(ending.status))
         : ending.kind == ERRAND_TIMED_OUT
             ? arena_printf(arena, "took more than %g s", i->errand.timeout)
             : child_fate(ending.status, arena);
}

static bool has_lost_parent(void *socket) {
  return socket_is_ready(*(const int *)socket, 0);
}

static int import_once(PythonFunction f, int socket, Interpreter *i, Error *err) {
  static volatile pid_t group;
  const Words none = {.arena = i->arena};
  const PythonCalls calls = {none, none, .folder = "", .interrupted = has_lost_parent, &socket};
  if (supervisor_start(&group, err))
    return -1;
  supervisor_set_environment(f.directory);
  if (launch(i, f, &calls, err))
    return -1;
  const Ending ending = await_answer(i, FIRST_IMPORT_SECONDS);
  python_stop(i);
  if (ending.kind == ERRAND_ANSWERED)
    return python_failure(i) ? error_set(err, "%s", python_failure(i)) : 0;
  const char *errors = excerpt_text(&i->errors, i->arena);
  return error_set(err, "as it imported %s, %s %s%s%s%s", f.file, f.python,
                   python_fate(i, ending, i->arena),
                   ending.kind == ERRAND_TIMED_OUT
                       ? "; put what runs at once under 'if __name__ == \"__main__\":'"
                       : "",
                   *errors ? ". Its standard error:\n" : "", errors);
}

// This runs in a child, which may be the fork server's, and so is told all through the socket.
static void report_import(UNUSED void *unused, int socket) {
  Arena arena = {0};
  PythonFunction f;
  for (const char ***text = (const char **[]){&f.python, &f.directory, &f.file, &f.name, NULL};
       *text; text++)
    if (!(**text = socket_receive_text(socket, &arena, &(size_t){0})))
      return;
  Interpreter interpreter = {.arena = &arena};
  Error err;
  const bool has_failed = import_once(f, socket, &interpreter, &err);
  const char *text = has_failed ? err.text : text_of(&interpreter);
  if (socket_send(socket, &has_failed, sizeof has_failed))
    socket_send_text(socket, text, strlen(text));
}

int python_examine(PythonFunction f, Arena *arena, const char **findings, Error *err) {
  Child child;
  if (fork_server_start_child(&child, report_import, NULL, err))
    return -1;
  for (const char **text = (const char *[]){f.python, f.directory, f.file, f.name, NULL}; *text;
       text++)
    socket_send_text(child.socket, *text, strlen(*text));
  bool has_failed = true;
  *findings = socket_receive(child.socket, &has_failed, sizeof has_failed)
                  ? socket_receive_text(child.socket, arena, &(size_t){0})
                  : NULL;
  int status;
  if (fork_server_end_child(&child, &status, err))
    return -1;
  if (!*findings)
    return error_set(err, "the process that imports %s %s", f.file, child_fate(status, arena));
  return has_failed ? error_set(err, "%s", *findings) : 0;
}
