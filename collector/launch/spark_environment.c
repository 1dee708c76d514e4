#include "collector/launch/spark_environment.h"

#include <string.h>

#include "collector/base/message.h"
#include "collector/launch/child.h"

static char *const NAMES[] = {"SPARK_CONF_DIR", "MASTER",         "DEPLOY_MODE",
                              "SPARK_REMOTE",   "SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"};

enum { NO_SUCH_PROGRAM = 100, SCRIPT_MAX_S = 60 };

/* Spark's own scripts are asked, since spark-env.sh is a program and a pip install finds its home
 * through Python. They go by $0, so the inner shell takes the real program's place. A vendor's
 * wrapper has none of them beside it, and by Bigtop's convention its settings are in /etc/spark. */
static char SCRIPT[] =
    "program=$(type -P -- \"$0\") && [ -x \"$program\" ] || exit 100\n"
    "[ -f \"${program%/*}/find-spark-home\" ] || program=$(readlink -f -- \"$program\")\n"
    "exec bash -c '\n"
    "  exec 3>&1 >/dev/null 2>&1\n"
    "  wanted_names=(\"$@\")\n"
    "  [ -n \"$SPARK_HOME\" ] || . \"${0%/*}/find-spark-home\"\n"
    "  if [ -n \"$SPARK_HOME\" ]; then\n"
    "    export SPARK_CONF_DIR=${SPARK_CONF_DIR:-$SPARK_HOME/conf}\n"
    "    . \"$SPARK_HOME/bin/load-spark-env.sh\"\n"
    "  elif [ -z \"$SPARK_CONF_DIR\" ] && [ -d /etc/spark/conf ]; then\n"
    "    export SPARK_CONF_DIR=/etc/spark/conf\n"
    "  fi\n"
    "  for name in \"${wanted_names[@]}\"; do printf \"%s\\0\" \"$(printenv \"$name\")\" >&3; "
    "done\n"
    "' \"$program\" \"$@\"\n";

bool spark_environment_load(struct arena *arena, const char *program,
                            const struct property **variables)
{
    enum { FIXED_WORDS = 4 };
    char *words[FIXED_WORDS + COUNT_OF(NAMES) + 1] = {"bash", "-c", SCRIPT, (char *)program};
    memcpy(words + FIXED_WORDS, NAMES, sizeof NAMES);
    struct captured captured;
    if (!child_capture(arena, words, CAPTURE_STDOUT, SCRIPT_MAX_S, &captured))
        return false;
    if (captured.exit_code == NO_SUCH_PROGRAM) {
        message_error("cannot find the program %s; put Spark's bin folder on PATH, or give the "
                      "program's path",
                      program);
        return false;
    }
    size_t at = 0;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (at >= captured.size) {
            message_error("Spark's scripts ended with code %d while reading spark-env.sh; check "
                          "that %s --version works",
                          captured.exit_code, program);
            return false;
        }
        *variables = properties_add(arena, *variables, NAMES[i], captured.text + at);
        at += strlen(captured.text + at) + 1;
    }
    return true;
}
