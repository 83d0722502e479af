// The runner's side of a worker: it starts the child, sends it cases, and watches over it.
#include "base/clock.h"
#include "base/fork_server.h"
#include "engine/case/briefing.h"
#include "engine/case/external/external.h"
#include "engine/case/worker_link.h"
#include "study/user_model.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK 0.05 // The time in s between looks at the child, and for interruptions.
// The time in s that may pass without a step, if the study sets no timeout.
#define LONGEST_SILENCE 20.0
#define TIME_TO_CLEAN_UP 5.0 // The time in s that an external model's worker gets to clean up.
// A child is replaced once it is past both, which bounds what a user's code can leak. An external
// model runs in another process, whose import of a Python file may be slow, so its child stays.
#define SECONDS_PER_CHILD 0.25
enum { CASES_PER_CHILD = 500 };

typedef struct Worker {
  Arena arena; // Holds the worker too.
  Mailbox *mailbox;
  int mailbox_file;
  Child child;
  Perform *perform;
  size_t cases; // How many cases the child has been asked for.
  double born;
  size_t nawaited; // How many answers to the latest order are still to come.
  size_t nread;    // How many bytes of the mail have been read.
  Order order;     // The order that has not been sent yet.
  char order_cases[];
} Worker;

static const char *server_briefing;
static void *server_study; // An address in the fork server.

void workers_brief(const char *briefing) {
  server_briefing = briefing;
  server_study = NULL;
}

// This runs in the fork server.
static void *load_study(const char *briefing, Arena *arena) {
  Study *study = ARENA_NEW(arena, Study, 1);
  return briefing_read(briefing, arena, study) ? NULL : study;
}

static void brief_server(void) {
  Error err = {"the study's input files have changed during the run. Put them back and run without "
               "--fresh to resume, or use --fresh to begin again"};
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  if (!server_study &&
      (fork_server_call(load_study, server_briefing, &server_study, &err) || !server_study))
    worker_give_up(err.text);
  pthread_mutex_unlock(&mutex);
}

static Worker *worker_of(Runner *runner) {
  if (runner->worker)
    return runner->worker;
  Arena arena = {0};
  Worker *worker = runner->worker =
      arena_alloc(&arena, 1, sizeof *worker + MAX_ANNOUNCED * case_bytes(runner));
  worker->arena = arena;
  worker->mailbox_file = memfd_create("gambol", MFD_CLOEXEC);
  worker->mailbox =
      mailbox_map(ftruncate(worker->mailbox_file, sizeof(Mailbox)) ? -1 : worker->mailbox_file);
  return worker;
}

// A case may use several threads if it has them to itself, but only in a child of the server: a
// child of this process cannot use the team that this one has started.
static void start_child(Runner *runner) {
  Worker *worker = runner->worker;
  const bool is_served = fork_server_is_running();
  if (is_served)
    brief_server();
  Error err;
  if (fork_server_start_child(&worker->child, worker_serve,
                              is_served ? server_study : (void *)runner->study, &err))
    worker_give_up(err.text);
  const bool has_team = is_served && !omp_in_parallel() && !runner_runs_user_code(runner);
  const Greeting greeting = {worker->perform,
                             runner->setup.run_id,
                             is_served ? runner->experiment : 0,
                             has_team ? omp_get_max_threads() : 1,
                             runner->setup.keeps_steps,
                             runner->setup.shows_errors};
  worker->cases = 0;
  worker->born = clock_now();
  worker->mailbox->is_out_of_memory = false;
  worker->mailbox->solve_number = 0;
  socket_set_patience(worker->child.socket, LONGEST_SILENCE);
  if (socket_send(worker->child.socket, &greeting, sizeof greeting))
    socket_send_file(worker->child.socket, worker->mailbox_file);
}

// An external model's worker is first let to end its program's processes, and to remove its folder.
// If it is stuck or has been killed, that is done here. Returns the status from `wait`.
static int dismiss(Runner *runner) {
  Worker *worker = runner->worker;
  Child *child = &worker->child;
  const bool had_program = child->id && study_is_external(runner->study);
  worker->nawaited = 0;
  if (had_program && shutdown(child->socket, SHUT_WR) == 0)
    for (const double until = clock_now() + TIME_TO_CLEAN_UP; clock_now() < until;)
      if (socket_is_ready(child->socket, TICK) && !socket_receive(child->socket, &(char){0}, 1))
        break;
  int status;
  Error err;
  if (fork_server_end_child(child, &status, &err))
    worker_give_up(err.text);
  if (had_program && worker->mailbox->program_group > 0)
    kill(-worker->mailbox->program_group, SIGKILL);
  worker->mailbox->program_group = 0;
  if (had_program)
    external_clear_abandoned_folders();
  return status;
}

void worker_announce(Runner *runner, CaseJob job, const double *values) {
  Worker *worker = worker_of(runner);
  char *at = worker->order_cases + worker->order.ncases++ * case_bytes(runner);
  at = mempcpy(at, &job, sizeof job);
  at = mempcpy(at, record_keys(runner->crash), key_bytes(runner));
  if (values)
    memcpy(at, values, runner->study->nvaried * sizeof *values);
}

void worker_cancel_announced(Runner *runner) {
  if (runner->worker && (runner->worker->nawaited || runner->worker->order.ncases))
    worker_end(runner);
}

// To have no process to spare is like having no memory: it is no fault of the case. If the child is
// gone, the lack of its answer tells.
static void send_order(Runner *runner, CaseJob job, const double *values) {
  Worker *worker = runner->worker;
  if (!worker->order.ncases)
    worker_announce(runner, job, values);
  if (!study_is_external(runner->study) && worker->cases >= CASES_PER_CHILD &&
      clock_now() - worker->born > SECONDS_PER_CHILD)
    dismiss(runner);
  if (!worker->child.id)
    start_child(runner);
  worker->mailbox->nmailed = worker->nread = 0;
  worker->nawaited = worker->order.ncases;
  socket_send(worker->child.socket, &worker->order,
              sizeof(Order) + worker->order.ncases * case_bytes(runner));
  worker->order.ncases = 0;
}

static bool has_mail(const Worker *worker) {
  return worker->mailbox->nmailed > worker->nread;
}

static const char *culprit(const Runner *runner) {
  const OwnModel *own = runner->study->own;
  return own && own->function               ? "the function's worker"
         : study_is_external(runner->study) ? "the command's worker"
         : own                              ? "the plug-in"
         : runner_runs_user_code(runner)    ? "the routine"
                                            : "its process";
}

// How long the child may go without a sign of life, in s. An external model's worker gives such
// signs while its program runs, and keeps its time. A built-in model may take long to set up a
// case.
static double patience_with(const Runner *runner) {
  const double timeout = runner->binding.options.timeout;
  if (study_is_external(runner->study))
    return fmin(LONGEST_SILENCE, timeout + TIME_TO_CLEAN_UP);
  return !isnan(timeout) ? timeout : runner_runs_user_code(runner) ? LONGEST_SILENCE : INFINITY;
}

static bool is_interrupted(const Runner *runner) {
  return runner->setup.interrupted && runner->setup.interrupted(runner->setup.context);
}

// A user's code may have spoilt the mailbox.
static unsigned solve_in_flight(const Worker *worker) {
  const unsigned number = worker->mailbox->solve_number;
  return number < 8 * sizeof(uint32_t) ? number : 0;
}

// Silence is counted in ticks, so that a job that was suspended is not taken to hang.
static bool await_answer(Runner *runner, WorkerFailure *failure) {
  const Worker *worker = runner->worker;
  const double patience = patience_with(runner);
  double silence = 0;
  for (unsigned pulse = worker->mailbox->pulse;
       !has_mail(worker) && !socket_is_ready(worker->child.socket, TICK) && !has_mail(worker);
       pulse = worker->mailbox->pulse) {
    silence = pulse == worker->mailbox->pulse ? silence + TICK : 0;
    if (is_interrupted(runner))
      return false;
    if (silence > patience) {
      const char *advice = study_is_external(runner->study)
                               ? "--retry-failed runs the case again"
                               : "if it is merely slow, raise solver.timeout";
      *failure = (WorkerFailure){GAMBOL_STATUS_TIMED_OUT,
                                 arena_printf(&runner->arena, "%s did not return within %g s; %s",
                                              culprit(runner), patience, advice),
                                 solve_in_flight(worker)};
      return false;
    }
  }
  // A signal that stops a job reaches its commands too, and so may have caused this answer.
  return !study_is_external(runner->study) || !is_interrupted(runner);
}

static Record *read_mail(Runner *runner, size_t *size) {
  Worker *worker = runner->worker;
  const Record *record = (const Record *)(worker->mailbox->mail + worker->nread);
  const size_t room = MAIL_BYTES - worker->nread;
  if (room < sizeof *record || (*size = record->size) < sizeof *record || *size > room || *size % 8)
    return NULL;
  worker->nread += *size;
  return memcpy(arena_alloc(&runner->arena, 1, *size), record, *size);
}

static Record *read_socket(Runner *runner, size_t *size) {
  const int socket = runner->worker->child.socket;
  Answer head;
  if (!socket_receive(socket, &head, sizeof head) || head.record_size < sizeof(Record) ||
      head.record_size > UINT32_MAX || head.nstep_times > UINT32_MAX)
    return NULL;
  Record *record = arena_alloc(&runner->arena, 1, *size = head.record_size);
  Solution *solution = &runner->latest.solution;
  solution->steps = head.nstep_times;
  solution->step_times = ARENA_NEW(&runner->arena, double, head.nstep_times);
  return socket_receive(socket, record, head.record_size) &&
                 socket_receive(socket, solution->step_times, head.nstep_times * sizeof(double))
             ? record
             : NULL;
}

// A child whose memory a user's code has spoilt may say anything.
static Record *receive_record(Runner *runner) {
  size_t size = 0;
  Record *record = (has_mail(runner->worker) ? read_mail : read_socket)(runner, &size);
  return record && record->size == size && record_size(record) == size &&
                 record_is_intact(record, runner->setup.run_id) &&
                 record->nkeys == runner->crash->nkeys &&
                 memcmp(record_keys(record), record_keys(runner->crash), key_bytes(runner)) == 0
             ? record
             : NULL;
}

// A child that has run other cases may have died of those, and one that was killed, of something
// else altogether. The case then gets a new child, and the rest of its order go one by one.
Record *worker_perform(Runner *runner, Perform *perform, CaseJob job, const double *values,
                       WorkerFailure *failure) {
  Worker *worker = worker_of(runner);
  worker->perform = perform;
  *failure = (WorkerFailure){GAMBOL_STATUS_PENDING, "", 0};
  for (bool is_second_try = false;; is_second_try = true) {
    if (!worker->nawaited)
      send_order(runner, job, values);
    const bool is_used = ++worker->cases > 1;
    worker->nawaited--;
    if (!await_answer(runner, failure)) {
      dismiss(runner);
      return NULL;
    }
    const bool had_company = is_used || has_mail(worker);
    Record *record = receive_record(runner);
    if (record)
      return record;
    const int status = dismiss(runner);
    const bool is_out_of_memory = worker->mailbox->is_out_of_memory;
    if (study_is_external(runner->study) && WIFEXITED(status) && WEXITSTATUS(status) &&
        !is_out_of_memory)
      _Exit(GAMBOL_EXIT_ERROR); // The worker has given up, and has said why.
    if (is_second_try || !(had_company || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))) {
      *failure =
          (WorkerFailure){GAMBOL_STATUS_CRASHED,
                          is_out_of_memory ? "it ran out of memory"
                                           : arena_printf(&runner->arena, "%s %s", culprit(runner),
                                                          child_fate(status, &runner->arena)),
                          solve_in_flight(worker)};
      return NULL;
    }
  }
}

void worker_end(Runner *runner) {
  if (!runner->worker)
    return;
  dismiss(runner);
  munmap(runner->worker->mailbox, sizeof(Mailbox));
  close(runner->worker->mailbox_file);
  SCOPED Arena arena = runner->worker->arena; // It holds the worker itself.
  runner->worker = NULL;
}
