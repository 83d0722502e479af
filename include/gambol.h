// The public constants of gambol. Their values never change.
#ifndef GAMBOL_H
#define GAMBOL_H

#define GAMBOL_VERSION "0.1.0"

// The values of `status` in a result file.
typedef enum gambol_status {
  GAMBOL_STATUS_OK = 0,
  GAMBOL_STATUS_PENDING = 1,
  GAMBOL_STATUS_INVALID = 2,
  GAMBOL_STATUS_SOLVER_FAILED = 3,
  GAMBOL_STATUS_STEP_LIMIT = 4,
  GAMBOL_STATUS_TIMED_OUT = 5,
  GAMBOL_STATUS_NON_FINITE = 6,
  GAMBOL_STATUS_CRASHED = 7
} gambol_status;

// The exit codes of the program.
typedef enum gambol_exit {
  GAMBOL_EXIT_OK = 0,
  GAMBOL_EXIT_ERROR = 1,        // I/O, MPI or internal error
  GAMBOL_EXIT_BAD_INPUT = 2,    // nothing ran, nothing changed
  GAMBOL_EXIT_CASES_FAILED = 3, // finished and saved, but too many cases failed
  GAMBOL_EXIT_STOPPED = 75      // stopped early; the same command resumes
} gambol_exit;

#endif
