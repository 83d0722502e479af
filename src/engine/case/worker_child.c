// A worker process: it takes orders for cases, and answers with their records.
#include "base/memory.h"
#include "base/process.h"
#include "engine/case/external/external.h"
#include "engine/case/worker_link.h"
#include "study/user_model.h"

#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static Mailbox *mailbox;

void worker_give_up(const char *cause) {
  fprintf(stderr, "gambol: error: %s\n", cause);
  _Exit(GAMBOL_EXIT_ERROR);
}

Mailbox *mailbox_map(int file) {
  for (int tries = 1;; tries++) {
    Mailbox *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED)
      return mapped;
    if (!memory_await(tries))
      worker_give_up("cannot share memory with a worker process");
  }
}

static void report_out_of_memory(void) {
  mailbox->is_out_of_memory = true;
  _Exit(GAMBOL_EXIT_ERROR);
}

static bool beat(UNUSED void *unused) {
  mailbox->pulse++;
  return false;
}

// The parent sends nothing while it awaits an answer.
static bool is_dismissed(void *socket) {
  beat(NULL);
  return socket_is_ready(*(const int *)socket, 0);
}

static bool mail(const Record *record) {
  const size_t at = mailbox->nmailed;
  if (record->size > MAIL_BYTES - at)
    return false;
  memcpy(mailbox->mail + at, record, record->size);
  mailbox->nmailed = at + record->size;
  return true;
}

static bool answer(const Runner *runner, const Record *record, int socket) {
  const Solution *solution = &runner->latest.solution;
  const Answer head = {record->size, solution->step_times ? solution->steps : 0};
  return socket_send(socket, &head, sizeof head) && socket_send(socket, record, record->size) &&
         (!head.nstep_times ||
          socket_send(socket, solution->step_times, head.nstep_times * sizeof(double)));
}

static bool carry_out(Runner *runner, Perform *perform, Order order, const char *cases,
                      int socket) {
  const Model *model = runner->study->model;
  bool uses_mail = true;
  for (size_t i = 0; i < order.ncases; i++) {
    if (model->forget_user_code && !model->forget_user_code()) {
      socket_send(socket, &(Answer){0}, sizeof(Answer));
      return false;
    }
    const CaseJob *job = (const CaseJob *)(cases + i * case_bytes(runner));
    const char *keys = (const char *)(job + 1);
    memcpy(record_keys(runner->crash), keys, key_bytes(runner));
    const Record *record = perform(runner, *job, (const double *)(keys + key_bytes(runner)));
    mailbox->solve_number = 0;
    if (!record)
      return false;
    fflush(stdout);
    uses_mail = uses_mail && i + 1 < order.ncases && mail(record);
    if (!uses_mail && !answer(runner, record, socket))
      return false;
  }
  return true;
}

void worker_serve(void *whole_study, int socket) {
  Greeting greeting;
  if (!socket_receive(socket, &greeting, sizeof greeting))
    return;
  const int file = socket_receive_file(socket);
  if (file < 0)
    return;
  mailbox = mailbox_map(file);
  close(file);
  memory_set_last_resort(report_out_of_memory);
  omp_set_num_threads(greeting.threads);

  const Study *study = study_experiment(whole_study, greeting.experiment);
  Arena arena = {0};
  const RunnerSetup setup = {greeting.run_id, study_is_external(study) ? is_dismissed : beat,
                             &socket, greeting.keeps_steps, greeting.shows_errors};
  Runner runner = runner_create(study, setup, &arena);
  runner.solve_number = &mailbox->solve_number;
  if (study_is_external(study))
    external_prepare(study, &mailbox->program_group);
  char *cases = arena_alloc(&arena, MAX_ANNOUNCED, case_bytes(&runner));
  for (Order order; socket_receive(socket, &order, sizeof order) &&
                    socket_receive(socket, cases, order.ncases * case_bytes(&runner)) &&
                    carry_out(&runner, greeting.perform, order, cases, socket);)
    continue;
  external_finish();
}
