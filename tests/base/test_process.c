// A child must be able to allocate, whatever other threads were doing when it was born.
#include "base/process.h"
#include "support/check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { NCHILDREN = 30, NSIZES = 19, BLOCKS_PER_SIZE = 20 };
#define PATIENCE 60.0 // s, after which a child is taken to hang

static void allocate_every_size(void) {
  for (int power = 0; power < NSIZES; power++)
    for (int i = 0; i < BLOCKS_PER_SIZE; i++) {
      void *volatile block = malloc((size_t)1 << power);
      free(block);
    }
}

static void *allocate_until(void *is_done) {
  while (!*(atomic_bool *)is_done)
    allocate_every_size();
  return NULL;
}

static void allocate_and_answer(void *unused, int socket) {
  (void)unused;
  allocate_every_size();
  socket_send(socket, "!", 1);
}

static bool child_answers(void) {
  Child child;
  if (child_start(&child, allocate_and_answer, NULL, &(Error){""}))
    return false;
  char answer = 0;
  if (socket_is_ready(child.socket, PATIENCE))
    socket_receive(child.socket, &answer, 1);
  child_end(&child);
  return answer == '!';
}

static void children_allocate_though_another_thread_was_allocating(void **state) {
  (void)state;
  atomic_bool is_done = false;
  pthread_t other;
  assert_int_equal(pthread_create(&other, NULL, allocate_until, &is_done), 0);
  int nanswers = 0;
  while (nanswers < NCHILDREN && child_answers())
    nanswers++;
  is_done = true;
  pthread_join(other, NULL);
  assert_int_equal(nanswers, NCHILDREN);
}

RUN_TESTS(cmocka_unit_test(children_allocate_though_another_thread_was_allocating))
