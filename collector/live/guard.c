#include "collector/live/guard.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "collector/ingest/access.h"

enum { CREDENTIALS_MAX_BYTES = 2 * TOKEN_MAX_BYTES };

static bool is_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

/* `name` may be spelt like any endpoint, with a port or a scheme. */
static bool is_named(const char *host, const char *name)
{
    struct endpoint named;
    return !endpoint_parse(name, LIVE_DEFAULT_PORT, &named) && strcasecmp(host, named.host) == 0;
}

bool guard_knows_host(const struct live_options *options, const char *host_header)
{
    struct endpoint asked;
    if (!host_header || endpoint_parse(host_header, LIVE_DEFAULT_PORT, &asked) || !asked.host[0])
        return false;
    for (size_t i = 0; i < options->host_count; i++)
        if (is_named(asked.host, options->hosts[i]))
            return true;
    char machine[HOST_MAX_BYTES] = "";
    gethostname(machine, sizeof machine - 1);
    return is_address(asked.host) || strcasecmp(asked.host, "localhost") == 0 ||
           strcasecmp(asked.host, options->endpoint.host) == 0 ||
           strcasecmp(asked.host, machine) == 0;
}

static bool decode_base64(const char *text, char out[CREDENTIALS_MAX_BYTES])
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, bit_count = 0;
    size_t length = 0;
    for (; *text && *text != '='; text++) {
        const char *digit = strchr(DIGITS, *text);
        if (!digit || length + 1 == CREDENTIALS_MAX_BYTES)
            return false;
        bits = bits << 6 | (unsigned)(digit - DIGITS);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            out[length++] = (char)(bits >> bit_count);
        }
    }
    out[length] = '\0';
    return true;
}

/* What follows the scheme's name, or NULL if the header has another scheme. */
static const char *credentials_of(const char *header, const char *scheme)
{
    size_t length = strlen(scheme);
    if (!header || strncasecmp(header, scheme, length) != 0 || header[length] != ' ')
        return NULL;
    return header + length + strspn(header + length, " ");
}

bool guard_admits(const char *token, const char *authorization_header)
{
    const char *offered = credentials_of(authorization_header, "Bearer");
    const char *basic = credentials_of(authorization_header, "Basic");
    char user_and_password[CREDENTIALS_MAX_BYTES];
    if (basic && decode_base64(basic, user_and_password)) {
        const char *colon = strchr(user_and_password, ':');
        offered = colon ? colon + 1 : NULL;
    }
    return access_token_matches(token, offered);
}
