// Finds the command that the arguments name, starts MPI if it needs that, and runs it.
#include "base/answer.h"
#include "base/file.h"
#include "base/fork_server.h"
#include "base/memory.h"
#include "base/text/quote.h"
#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const Command *const commands[] = {
    &run_command,    &check_command,  &models_command,  &init_command,   &schema_command,
    &submit_command, &status_command, &gather_command,  &report_command, &export_command,
    &replay_command, &plot_command,   &animate_command, &mesh_command,   NULL};

static int print_synopsis(FILE *out, const Command *command) {
  int width = fprintf(out, "%s", command->name);
  for (int i = 0; i < MAX_OPERANDS && command->operands[i]; i++)
    width += fprintf(out, " %s", command->operands[i]);
  return width;
}

static void print_overview(FILE *out) {
  fputs("gambol sweeps the parameters of stiff contact dynamics into one NetCDF file.\n\n", out);
  for (const Command *const *command = commands; *command; command++) {
    fputs("  gambol ", out);
    int width = print_synopsis(out, *command);
    fprintf(out, "%*s%s\n", 19 - width, "", (*command)->doc);
  }
  fputs("\n`gambol COMMAND --help` lists a command's options.\n", out);
}

static void print_help(const Command *command) {
  fputs("usage: gambol ", stdout);
  print_synopsis(stdout, command);
  printf("%s%s%s\n%s\n", command->options ? " [OPTIONS]" : "", command->rest ? " -- " : "",
         command->rest ? command->rest : "", command->doc);
  for (const Option *option = command->options; option && option->name; option++) {
    int width = printf("%s  %s%s %s", option == command->options ? "\n" : "",
                       strcmp(option->name, "--output") == 0 ? "-o, " : "", option->name,
                       option->value ? option->value : "") -
                (option == command->options);
    printf("%*s%s\n", 24 - width, "", option->doc);
  }
}

static bool is_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const char *command_line(char **argv, Arena *arena) {
  Text text;
  fputs("gambol", text_open(&text));
  while (*++argv) {
    fputc(' ', text.out);
    quote_shell(text.out, *argv);
  }
  return text_close(&text, arena);
}

// Ranks that work together may differ in their threads, and in nothing else.
static const char *shared_arguments(char **argv, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  while (*++argv)
    if (strcmp(*argv, "--threads") == 0 && argv[1])
      argv++;
    else if (strncmp(*argv, "--threads=", strlen("--threads=")) != 0)
      fprintf(out, "%s\n", *argv);
  return text_close(&text, arena);
}

// A job script cannot go by its launcher's exit status: srun gives 1 whenever any process of the
// step was killed for want of memory. So the script names a file, in which rank 0 leaves its own.
static const char *take_exit_file(Arena *arena) {
  const char *path = getenv("GAMBOL_EXIT_FILE");
  path = path ? arena_printf(arena, "%s", path) : NULL;
  unsetenv("GAMBOL_EXIT_FILE");
  return path;
}

// For the switches that must be known even if the other arguments are wrong.
static bool has_switch(char **argv, const char *name) {
  while (*argv && strcmp(*argv, "--") != 0 && strcmp(*argv, name) != 0)
    argv++;
  return *argv && strcmp(*argv, name) == 0;
}

static gambol_exit run(const Command *command, char **argv) {
  if (!command->reads_own_arguments && (has_switch(argv, "--help") || has_switch(argv, "-h"))) {
    print_help(command);
    return GAMBOL_EXIT_OK;
  }
  const bool answers = command->has_answer && has_switch(argv, "--json");
  if (answers)
    answer_reserve_output();
  SCOPED Arena arena = {0};
  World world = {.size = 1};
  Arguments arguments = {.line = command_line(argv, &arena), .world = &world, .arena = &arena};
  Error err;
  gambol_exit code;
  const char *exit_file = take_exit_file(&arena);
  const bool cannot_start =
      command->is_parallel &&
      (fork_server_start(&err) || world_start(&world, shared_arguments(argv, &arena), &err));
  if (answers && world.rank == 0)
    answer_begin(has_switch(argv, "--quiet"));
  if (cannot_start)
    code = command_fail(&arguments, GAMBOL_EXIT_ERROR, &err);
  else if (arguments_parse(command, argv + 1, &arguments, &err))
    code = command_fail(&arguments, GAMBOL_EXIT_BAD_INPUT, &err);
  else
    code = command->run(&arguments);
  if (exit_file && world.rank == 0)
    file_write(exit_file, arena_printf(&arena, "%d\n", code), strlen("0\n"), &err);
  answer_finish(code); // A launcher may kill this rank once another has ended.
  fork_server_stop();
  world_finish(&world);
  return code;
}

static gambol_exit dispatch(int argc, char **argv) {
  if (argc < 2 || is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
    print_overview(argc < 2 ? stderr : stdout);
    return argc < 2 ? GAMBOL_EXIT_BAD_INPUT : GAMBOL_EXIT_OK;
  }
  if (strcmp(argv[1], "--version") == 0) {
    puts("gambol " GAMBOL_VERSION);
    return GAMBOL_EXIT_OK;
  }
  Suggestion suggestion = {.wrong = argv[1]};
  for (const Command *const *command = commands; *command; command++) {
    if (strcmp((*command)->name, argv[1]) == 0)
      return run(*command, argv);
    suggestion_offer(&suggestion, (*command)->name);
  }
  const char *hint = suggestion_hint(&suggestion);
  tell_error("there is no command '%s'%s", argv[1], *hint ? hint : "; see gambol --help");
  return GAMBOL_EXIT_BAD_INPUT;
}

int main(int argc, char **argv) {
  memory_spare_address_space();
  static char line_buffer[BUFSIZ];
  // Lines then stay whole, even from many ranks.
  setvbuf(stderr, line_buffer, _IOLBF, sizeof line_buffer);
  signal(SIGXFSZ, SIG_IGN); // A limit on file size is then an error that can be reported.
  gambol_exit code = dispatch(argc, argv);
  if (fflush(stdout) || ferror(stdout)) {
    tell_error("cannot write the output: %s", strerror(errno));
    code = GAMBOL_EXIT_ERROR;
  }
  if (code == GAMBOL_EXIT_ERROR)
    _Exit(GAMBOL_EXIT_ERROR); // HDF5's exit handler crashes on a file that could not be closed.
  return (int)code;
}
