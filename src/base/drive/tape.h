// A tape is a list of simple operations, each on the results of earlier ones. Formulas, histories
// and their derivatives are written onto it, and what they have in common is written only once.
//
// All that is not smooth in a formula comes down to one operation, the switch.
#pragma once

#include "base/drive/curve.h"
#include "base/text/formula.h"

// The index of an operation on its tape, which also stands for its result.
typedef int Term;

enum { MAX_TERMS = 4000, NO_TERM = -1 };
enum { FOLLOWS_TIME = 1, FOLLOWS_MOTION = 2 };

typedef enum {
  TERM_NUMBER,
  TERM_SLOT, // A constant of the case.
  TERM_TIME,
  TERM_STATE, // A number of a DriveState.
  TERM_CURVE, // A derivative of a history. Its order is the index.
  TERM_ADD,
  TERM_SUBTRACT,
  TERM_MULTIPLY,
  TERM_DIVIDE,
  TERM_SQUARE,
  TERM_POWER,
  TERM_SIN, // It also gives the cosine, which is the next term.
  TERM_COS, // Its operand is that sine.
  TERM_EXP,
  TERM_LOG,
  TERM_SQRT,
  TERM_TANH,
  TERM_ATAN,
  TERM_ASIN,
  TERM_FLOOR,  // It is held as a switch is. Two switches beside it tell when it must change.
  TERM_SWITCH, // It is 1 if its operand, the margin, is positive, and else 0.
  TERM_SELECT, // It gives the second operand if the first is not 0, and else the third.
} TermKind;

typedef struct {
  TermKind kind;
  Term in[3];       // The operands. Those that it lacks are 0, which is the number 0.
  unsigned follows; // It is 0 for a constant of the case.
  bool is_stepwise; // Whether it changes only where a switch does.
  size_t index;
  double number;
  const Curve *curve;
  Term rate; // Its derivative by time, or NO_TERM until that is needed.
} TapeOperation;

typedef struct {
  TapeOperation *terms;
  int count;
  bool is_full; // Whether it has reached MAX_TERMS, so that its results mean nothing.
  Arena *arena;
} Tape;

Tape tape_create(Arena *arena);

Term tape_number(Tape *tape, double number);
Term tape_slot(Tape *tape, size_t slot);
Term tape_time(Tape *tape);
Term tape_state(Tape *tape, size_t index);
Term tape_curve(Tape *tape, const Curve *curve);
// `names` has a term for each of the formula's names.
Term tape_formula(Tape *tape, const Formula *formula, const Term *names);
// The derivative by time between switches, with the state held.
Term tape_rate(Tape *tape, Term term);
