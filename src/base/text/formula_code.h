// The code of a formula: postfix instructions for a stack machine.
#pragma once

#include "base/text/formula.h"

// Each level of nesting leaves fewer than ten values pending.
enum { FORMULA_MAX_DEPTH = 64, FORMULA_STACK_SIZE = 10 * FORMULA_MAX_DEPTH };

// In the order of the number of their operands.
typedef enum {
  OP_CONSTANT,
  OP_NAME,
  OP_UNARY,
  OP_NOT,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_BINARY,
  OP_LESS,
  OP_AT_MOST,
  OP_GREATER,
  OP_AT_LEAST,
  OP_AND,
  OP_OR,
  OP_IF,
} Opcode;

// How the unit of a function's value follows from those of its arguments.
typedef enum { GIVES_NUMBER, GIVES_ANGLE, GIVES_SAME, GIVES_ROOT, GIVES_POWER } UnitRule;

typedef struct {
  const char *name;
  UnitRule rule;
  double (*unary)(double);
  double (*binary)(double, double);
  bool takes_more; // Whether it takes any number of arguments beyond two.
} FormulaFunction;

typedef struct Instruction {
  Opcode opcode;
  double constant;
  size_t name;
  const FormulaFunction *function;
} Instruction;

static inline size_t count_operands(Opcode opcode) {
  return opcode <= OP_NAME ? 0 : opcode <= OP_NOT ? 1 : opcode < OP_IF ? 2 : 3;
}
