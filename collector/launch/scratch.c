#include "collector/launch/scratch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/message.h"

char *scratch_template(struct arena *arena)
{
    const char *dir = getenv("TMPDIR");
    return arena_printf(arena, "%s/edenscope-XXXXXX", dir && *dir ? dir : "/tmp");
}

char *scratch_token(struct arena *arena)
{
    uint64_t bits[2];
    if (getentropy(bits, sizeof bits) == 0)
        return arena_printf(arena, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    message_error("cannot make a token, as the system gives no random bytes: %s", strerror(errno));
    return NULL;
}
