#include "runtime/place/roster.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/interface.h"
#include "base/lines.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

void *plait_grow(void *array, int count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    return plait_must(full ? reallocarray(array, count ? 2 * (size_t)count : 1, size) : array);
}

/* Names end up among the arguments of ssh, so none may read as an option or as shell text. */
static bool is_plain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && text[i] != '_' && !(i && strchr(".-", text[i])))
            return false;
    return length > 0;
}

static bool is_address(const char *text)
{
    struct plait_address address;
    return !strchr(text, '/') && plait_address_parse(text, &address);
}

static int check_name(const char *name)
{
    const char *at = strchr(name, '@'), *host = at ? at + 1 : name;
    if (strlen(name) > PLAIT_HOST_NAME_LIMIT)
        return plait_fail(PLAIT_ERR_ARG, "the host name '%.40s...' is over the limit of %d bytes",
                          name, PLAIT_HOST_NAME_LIMIT);
    if ((at && !is_plain(name, at - name)) || !(is_plain(host, strlen(host)) || is_address(host)))
        return plait_fail(PLAIT_ERR_ARG,
                          "'%.100s' is no host's name; write an address, or letters, digits and _ "
                          "with . and - inside",
                          name);
    return PLAIT_OK;
}

static int append(struct plait_roster *roster, struct plait_mention mention, const char *name)
{
    if (roster->count == PLAIT_MAX_RANKS)
        return plait_fail(PLAIT_ERR_ARG, "a list of hosts has at most %d entries", PLAIT_MAX_RANKS);
    if (mention.kind <= PLAIT_MENTION_EXCLUDED && check_name(name))
        return PLAIT_ERR_ARG;
    mention.name = plait_must(strdup(name));
    roster->mentions = plait_grow(roster->mentions, roster->count, sizeof mention);
    roster->mentions[roster->count++] = mention;
    return PLAIT_OK;
}

int plait_roster_add_name(struct plait_roster *roster, const char *name, int slots)
{
    return append(roster, (struct plait_mention){.slots = slots}, name);
}

static int read_slots(const char *text, int *out)
{
    if (strcmp(text, "*") != 0 && strcasecmp(text, "auto") != 0)
        return plait_read_number("the slot count", text, 1, PLAIT_MAX_RANKS_PER_HOST, out);
    *out = PLAIT_ALL_SLOTS;
    return PLAIT_OK;
}

/* Cuts off what follows the name's colon, and gives it. An IPv6 address needs brackets for that. */
static const char *cut_count(char *text)
{
    char *at = strchr(text, '@'), *host = at ? at + 1 : text, *close = strchr(host, ']');
    if (*host == '[' && close && (!close[1] || close[1] == ':')) {
        *close = '\0';
        memmove(host, host + 1, close - host);
        return close[1] ? close + 2 : NULL;
    }
    if (is_address(host))
        return NULL;
    strsep(&host, ":");
    return host;
}

static int read_relative(const char *name, const char **count, struct plait_mention *mention)
{
    if (strcasecmp(name, "+e") == 0) {
        const char *number = *count;
        *count = NULL;
        mention->kind = PLAIT_MENTION_UNUSED;
        return number ? plait_read_number("the count after +e", number, 1, PLAIT_MAX_HOSTS,
                                          &mention->number)
                      : PLAIT_OK;
    }
    if (tolower((unsigned char)name[1]) != 'n')
        return plait_fail(PLAIT_ERR_ARG, "'%.100s' is no relative host; write +n0, +n1, ... or +e",
                          name);
    mention->kind = PLAIT_MENTION_NTH;
    return plait_read_number("the number after +n", name + 2, 0, PLAIT_MAX_HOSTS - 1,
                             &mention->number);
}

int plait_roster_add(struct plait_roster *roster, const char *text)
{
    struct plait_mention mention = {.kind =
                                        *text == '^' ? PLAIT_MENTION_EXCLUDED : PLAIT_MENTION_NAME};
    char *name = plait_must(strdup(text + (*text == '^')));
    const char *count = cut_count(name);
    int error = *text == '+' ? read_relative(name, &count, &mention) : PLAIT_OK;
    if (!error && count)
        error = read_slots(count, &mention.slots);
    if (!error)
        error = append(roster, mention, name);
    free(name);
    return error;
}

int plait_roster_add_list(struct plait_roster *roster, const char *list)
{
    /* "!^a,b" leaves out all of them. */
    bool negated = strncmp(list, "!^", 2) == 0;
    char *copy = plait_must(strdup(negated ? list + 2 : list));
    int error = PLAIT_OK, first = roster->count;
    for (char *rest = copy; rest && !error;) {
        const char *entry = plait_trim(strsep(&rest, ","));
        /* Scripts that join names leave a comma at an end. */
        if (!*entry && (rest || roster->count > first))
            continue;
        char *text = plait_format("%s%s", negated ? "^" : "", entry);
        error = plait_roster_add(roster, text);
        free(text);
    }
    free(copy);
    return error ? plait_fail(error, "--host: %s", plait_error_text()) : PLAIT_OK;
}

static int set_user(struct plait_mention *mention, const char *user)
{
    char *name = plait_format("%s@%s", user, mention->name);
    free(mention->name);
    mention->name = name;
    return check_name(name);
}

static int take_setting(struct plait_mention *mention, const char *word)
{
    const char *value = plait_setting_value(word, "slots slot count cpu");
    if (value && mention->slots)
        return plait_fail(PLAIT_ERR_ARG, "the slots are given twice; keep one count");
    if (value)
        return read_slots(value, &mention->slots);
    value = plait_setting_value(word, "max-slots slots-max max-count count-max max-cpu cpu-max");
    if (value)
        return plait_read_number("max_slots", value, 1, PLAIT_MAX_RANKS_PER_HOST,
                                 &mention->max_slots);
    value = plait_setting_value(word, "user username user-name");
    if (value)
        return set_user(mention, value);
    if (plait_setting_value(word, "port"))
        return plait_fail(PLAIT_ERR_ARG, "a hostfile cannot set a port; give it in ~/.ssh/config, "
                                         "or as -p in plm_rsh_args");
    return plait_fail(PLAIT_ERR_ARG,
                      "cannot read '%.100s'; write one host to a line, which slots=N, max_slots=N "
                      "and user=NAME may follow",
                      word);
}

static int take_host(char **words, int line, void *state)
{
    struct plait_roster *roster = state;
    if (plait_roster_add(roster, *words))
        return PLAIT_ERR_ARG;
    struct plait_mention *mention = &roster->mentions[roster->count - 1];
    mention->line = line;
    while (*++words)
        if (take_setting(mention, *words))
            return PLAIT_ERR_ARG;
    if (!mention->slots)
        mention->slots = mention->max_slots;
    if (mention->max_slots && mention->max_slots < mention->slots)
        return plait_fail(PLAIT_ERR_ARG, "max_slots is %d; raise it to the %d slots at least",
                          mention->max_slots, mention->slots);
    return PLAIT_OK;
}

int plait_roster_read_hostfile(struct plait_roster *roster, const char *path, bool may_be_empty)
{
    roster->path = path;
    return plait_textfile_read(&(struct plait_textfile){.kind = "hostfile",
                                                        .path = path,
                                                        .may_be_empty = may_be_empty,
                                                        .take = take_host,
                                                        .state = roster});
}

void plait_roster_release(struct plait_roster *roster)
{
    for (int i = 0; i < roster->count; i++)
        free(roster->mentions[i].name);
    free(roster->mentions);
    *roster = (struct plait_roster){0};
}
