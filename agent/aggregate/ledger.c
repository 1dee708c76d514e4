#include "agent/aggregate/ledger.h"

#include <stdlib.h>

#include "agent/base/chance.h"

enum { ROWS = 16384, ROW_BUCKETS = 16384, ACCOUNT_BUCKETS = 4096 };
enum { WAIT_PER_AGE = 8, WAIT_MAX_US = 8000000 };

struct row {
    struct row *next_in_bucket, *next_in_account; /* the latter also links free rows */
    struct account *account;
    struct origin origin;
    struct tally tally;
};

struct ledger {
    struct profiles *profiles;
    uint64_t now_us;
    struct account *unwritten;
    struct row *free_rows;
    size_t rows_touched, rows_in_use;
    struct account *accounts[ACCOUNT_BUCKETS];
    struct row *buckets[ROW_BUCKETS];
    struct row rows[ROWS];
};

struct ledger *ledger_new(profiles_sink *sink)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (ledger)
        ledger->profiles = profiles_new(sink);
    if (ledger && ledger->profiles)
        return ledger;
    ledger_free(ledger);
    return NULL;
}

void ledger_free(struct ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ACCOUNT_BUCKETS; i++) {
        while (ledger->accounts[i]) {
            struct account *account = ledger->accounts[i];
            ledger->accounts[i] = account->next_in_bucket;
            free(account);
        }
    }
    profiles_free(ledger->profiles);
    free(ledger);
}

static struct account **account_link(struct ledger *ledger, const struct owner *owner)
{
    struct account **link = &ledger->accounts[owner_hash(owner) % ACCOUNT_BUCKETS];
    while (*link && !owner_same(&(*link)->owner, owner))
        link = &(*link)->next_in_bucket;
    return link;
}

static struct account *hold(struct ledger *ledger, const struct owner *owner)
{
    struct account **link = account_link(ledger, owner);
    if (!*link) {
        *link = malloc(sizeof **link);
        if (!*link)
            return NULL;
        **link = (struct account){.owner = *owner, .opened_us = ledger->now_us};
    }
    (*link)->holds++;
    return *link;
}

struct account *ledger_hold(struct ledger *ledger, const struct owner *owner)
{
    struct account *account = hold(ledger, owner);
    if (!account || account->stage || owner->kind != OWNER_TASK)
        return account;
    struct owner stage = owner_stage(*owner);
    account->stage = hold(ledger, &stage);
    if (account->stage)
        return account;
    ledger_release(ledger, account);
    return NULL;
}

void ledger_release(struct ledger *ledger, struct account *account)
{
    while (account && --account->holds == 0) {
        struct account *stage = account->stage;
        *account_link(ledger, &account->owner) = account->next_in_bucket;
        free(account);
        account = stage;
    }
}

static struct row **row_link(struct ledger *ledger, const struct account *account,
                             const struct origin *origin)
{
    uint64_t hash =
        chance_mix((uintptr_t)account, (uint64_t)origin->stack << 32 | origin->class_name);
    struct row **link = &ledger->buckets[hash % ROW_BUCKETS];
    while (*link && ((*link)->account != account || !origin_same(&(*link)->origin, origin)))
        link = &(*link)->next_in_bucket;
    return link;
}

/* An account with rows holds itself until they are written. */
static void list_unwritten(struct ledger *ledger, struct account *account)
{
    uint64_t wait_us = (ledger->now_us - account->opened_us) / WAIT_PER_AGE;
    account->due_us = ledger->now_us + (wait_us < WAIT_MAX_US ? wait_us : WAIT_MAX_US);
    account->listed = true;
    account->holds++;
    account->next_unwritten = ledger->unwritten;
    ledger->unwritten = account;
}

/* There must be a free row. */
static void add_to_row(struct ledger *ledger, struct account *account, const struct origin *origin,
                       const struct tally *tally, double factor)
{
    struct row **link = row_link(ledger, account, origin);
    if (!*link) {
        struct row *row = ledger->free_rows;
        if (row)
            ledger->free_rows = row->next_in_account;
        else
            row = &ledger->rows[ledger->rows_touched++];
        *row =
            (struct row){.next_in_account = account->rows, .account = account, .origin = *origin};
        *link = account->rows = row;
        ledger->rows_in_use++;
        if (!account->listed)
            list_unwritten(ledger, account);
    }
    tally_add(&(*link)->tally, tally, factor);
}

void ledger_add(struct ledger *ledger, struct account *account, const struct origin *origin,
                double stack_odds, const struct tally *tally)
{
    if (ledger->rows_in_use + 2 > ROWS)
        ledger_write(ledger, ledger->now_us, true);
    struct origin class = *origin;
    class.stack = 0;
    add_to_row(ledger, account, &class, tally, 1);
    if (origin->stack)
        add_to_row(ledger, account, origin, tally, stack_odds);
}

void ledger_end_task(struct ledger *ledger, const struct owner *task, uint32_t ended_at)
{
    struct account *account = *account_link(ledger, task);
    if (!account)
        return;
    account->ended = true;
    account->ended_at = ended_at;
    account->due_us = 0;
}

/* A task's rows pass to its stage. Each is freed first, so the stage never lacks one. */
static void write_account(struct ledger *ledger, struct account *account)
{
    while (account->rows) {
        struct row *row = account->rows;
        struct row copy = *row;
        account->rows = row->next_in_account;
        *row_link(ledger, account, &row->origin) = row->next_in_bucket;
        row->next_in_account = ledger->free_rows;
        ledger->free_rows = row;
        ledger->rows_in_use--;

        profiles_add(ledger->profiles, &account->owner, &copy.origin, &copy.tally);
        if (account->stage)
            add_to_row(ledger, account->stage, &copy.origin, &copy.tally, 1);
    }
    profiles_close(ledger->profiles, &account->owner);
    account->listed = false;
    ledger_release(ledger, account);
}

static void write_due(struct ledger *ledger, bool tasks, bool all)
{
    struct account *account = ledger->unwritten;
    ledger->unwritten = NULL;
    while (account) {
        struct account *next = account->next_unwritten;
        if ((account->stage != NULL) == tasks && (all || account->due_us <= ledger->now_us)) {
            write_account(ledger, account);
        } else {
            account->next_unwritten = ledger->unwritten;
            ledger->unwritten = account;
        }
        account = next;
    }
}

void ledger_write(struct ledger *ledger, uint64_t now_us, bool all)
{
    ledger->now_us = now_us;
    write_due(ledger, true, all);
    write_due(ledger, false, all);
    profiles_flush(ledger->profiles);
}
