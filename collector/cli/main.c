#include "collector/cli/command.h"

#define COMMAND(name) extern const struct command name;
COMMANDS
#undef COMMAND

int main(int argc, char **argv)
{
#define COMMAND(name) &(name),
    static const struct command *const commands[] = {COMMANDS NULL};
    return command_main(commands, sizeof commands / sizeof commands[0] - 1, argc, argv);
}
