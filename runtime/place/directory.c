#include "runtime/place/directory.h"

#include <ifaddrs.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/interface.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

struct plait_known {
    struct plait_host host;
    int index;
    int enlisted; /* one more than its index among the job's hosts, or 0 */
    bool chosen;  /* a list that filters another has named it */

    /* While one roster is read. */
    struct mark {
        const struct plait_share *offered; /* by the base */
        int mentions, slots, max_slots;
        bool stated, whole, excluded, written;
    } mark;
};

struct selecting {
    struct plait_directory *directory;
    const struct plait_selection *base;
    const char *base_name;
    struct plait_selection *out;
};

static const char *without_user(const char *name)
{
    const char *at = strchr(name, '@');
    return at ? at + 1 : name;
}

/* Either name may lack the other's domain. No name server is asked, for it may take seconds. */
static int compare_names(const char *a, const char *b)
{
    size_t first = strcspn(a, "."), second = strcspn(b, ".");
    if (first != second)
        return first < second ? -1 : 1;
    bool whole = (a[first] && b[second]) || strspn(a, "0123456789") == first;
    int order = strncasecmp(a, b, first);
    return order || !whole ? order : strcasecmp(a + first, b + second);
}

static int compare_known(const void *left, const void *right)
{
    const struct plait_known *a = left, *b = right;
    return compare_names(without_user(a->host.name), without_user(b->host.name));
}

static bool is_own_address(const struct plait_address *address)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return false;
    bool found = false;
    for (const struct ifaddrs *one = all; one && !found; one = one->ifa_next) {
        struct plait_address own;
        found = one->ifa_addr && plait_address_from_socket(one->ifa_addr, &own) &&
                plait_address_equal(&own, address);
    }
    freeifaddrs(all);
    return found;
}

static bool is_local(const char *name)
{
    struct plait_address address;
    if (plait_address_parse(name, &address))
        return strcmp(name, "127.0.0.1") == 0 || strcmp(name, "::1") == 0 ||
               is_own_address(&address);
    struct utsname host;
    uname(&host);
    return compare_names(name, host.nodename) == 0 || compare_names(name, "localhost") == 0;
}

/* NULL past the limit of hosts. */
static struct plait_known *find_or_add(struct plait_directory *directory, char *name)
{
    struct plait_known key = {.host.name = name, .index = directory->count};
    struct plait_known *const *found = tfind(&key, &directory->tree, compare_known);
    struct plait_known *known = found ? *found : NULL;
    key.host.local = !known && is_local(without_user(name));
    if (key.host.local)
        known = directory->local;
    if (known && strchr(name, '@') && !strchr(known->host.name, '@')) {
        char *with_user =
            plait_format("%.*s%s", (int)(without_user(name) - name), name, known->host.name);
        free(known->host.name);
        known->host.name = with_user;
    }
    if (known || directory->count == PLAIT_MAX_HOSTS)
        return known;

    known = plait_must(malloc(sizeof *known));
    *known = key;
    known->host.name = plait_must(strdup(name));
    directory->members =
        plait_grow(directory->members, directory->count, sizeof(struct plait_known *));
    directory->members[directory->count++] = known;
    if (known->host.local)
        directory->local = known;
    plait_must(tsearch(known, &directory->tree, compare_known));
    return known;
}

static int capped(int slots)
{
    return slots < PLAIT_MAX_RANKS_PER_HOST ? slots : PLAIT_MAX_RANKS_PER_HOST;
}

static void add_line(struct plait_selection *selection, int host)
{
    selection->sequence = plait_grow(selection->sequence, selection->length, sizeof host);
    selection->sequence[selection->length++] = host;
}

static void add_share(struct plait_selection *selection, struct plait_share share)
{
    selection->shares = plait_grow(selection->shares, selection->count, sizeof share);
    selection->shares[selection->count++] = share;
}

static void note(const struct selecting *state, struct plait_known *known, int slots, int max_slots)
{
    struct mark *mark = &known->mark;
    known->chosen |= state->base->count > 0;
    mark->mentions++;
    mark->slots = capped(mark->slots + (slots > 0 ? slots : 1));
    mark->max_slots = capped(mark->max_slots + max_slots);
    mark->stated |= slots > 0;
    mark->whole |= slots == PLAIT_ALL_SLOTS;
    add_line(state->out, known->index);
}

static struct plait_known *nth_of_base(const struct selecting *state, int index)
{
    return state->directory->members[state->base->shares[index].host];
}

static int note_unused(const struct selecting *state, const struct plait_mention *mention)
{
    int found = 0;
    for (int i = 0; i < state->base->count && (!mention->number || found < mention->number); i++) {
        if (!nth_of_base(state, i)->chosen) {
            note(state, nth_of_base(state, i), mention->slots ? mention->slots : PLAIT_ALL_SLOTS,
                 mention->max_slots);
            found++;
        }
    }
    if (!found || found < mention->number)
        return plait_fail(PLAIT_ERR_ARG, "+e asks for more unused hosts than the %d that %s has",
                          found, state->base_name);
    return PLAIT_OK;
}

static int note_mention(const struct selecting *state, const struct plait_mention *mention)
{
    const struct plait_selection *base = state->base;
    if (mention->kind >= PLAIT_MENTION_NTH && !base->count)
        return plait_fail(PLAIT_ERR_ARG,
                          "%s counts in a list of hosts, and there is none; give a hostfile or "
                          "name the host",
                          mention->name);
    if (mention->kind == PLAIT_MENTION_UNUSED)
        return note_unused(state, mention);
    if (mention->kind == PLAIT_MENTION_NTH && mention->number >= base->count)
        return plait_fail(PLAIT_ERR_ARG, "there is no %s; %s has +n0 to +n%d", mention->name,
                          state->base_name, base->count - 1);
    struct plait_known *known = mention->kind == PLAIT_MENTION_NTH
                                    ? nth_of_base(state, mention->number)
                                    : find_or_add(state->directory, mention->name);
    if (!known)
        return plait_fail(PLAIT_ERR_ARG, "a job has at most %d hosts", PLAIT_MAX_HOSTS);
    if (mention->kind == PLAIT_MENTION_EXCLUDED) {
        known->mark.excluded = true;
        return PLAIT_OK;
    }
    if (base->count && !known->mark.offered)
        return plait_fail(PLAIT_ERR_ARG, "%s is not in %s, which has %s%s; name only its hosts",
                          mention->name, state->base_name, nth_of_base(state, 0)->host.name,
                          base->count > 1 ? " and more" : "");
    note(state, known, mention->slots, mention->max_slots);
    return PLAIT_OK;
}

/* Works out the slots that the roster gives a host, and adds them to what is known of it. */
static struct plait_share settle(struct plait_known *known, enum plait_list_kind kind, bool alone)
{
    const struct mark *mark = &known->mark;
    struct plait_host *host = &known->host;
    if (mark->max_slots)
        host->max_slots = mark->max_slots;
    bool bare = !mark->stated && mark->mentions == 1;
    if (kind == PLAIT_LIST_RANKS || mark->whole ||
        (bare && (kind == PLAIT_LIST_FILE || (alone && mark->offered))))
        return mark->offered ? *mark->offered : (struct plait_share){.host = known->index};

    /* Each --host brings slots of its own, but a hostfile that two programs name is one. */
    if (!mark->offered && kind == PLAIT_LIST_OPTION)
        host->slots = capped(host->slots + mark->slots);
    else if (!(mark->offered && host->firm) && mark->slots > host->slots &&
             (mark->stated || !mark->offered))
        host->slots = mark->slots;
    host->firm |= mark->stated && !mark->offered;
    return (struct plait_share){known->index, mark->slots, mark->stated};
}

static void write_shares(const struct selecting *state, enum plait_list_kind kind)
{
    struct plait_selection *out = state->out;
    int length = out->length;
    out->length = 0;
    for (int i = 0; i < length; i++) {
        struct plait_known *known = state->directory->members[out->sequence[i]];
        if (known->mark.excluded)
            continue;
        out->sequence[out->length++] = known->index;
        if (!known->mark.written)
            add_share(out, settle(known, kind, length == 1));
        known->mark.written = true;
    }
}

int plait_directory_select(struct plait_directory *directory, const struct plait_roster *roster,
                           enum plait_list_kind kind, const struct plait_selection *base,
                           const char *base_name, struct plait_selection *out)
{
    struct selecting state = {directory, base, base_name, out};
    for (int i = 0; i < directory->count; i++)
        directory->members[i]->mark = (struct mark){0};
    for (int i = 0; i < base->count; i++)
        nth_of_base(&state, i)->mark.offered = &base->shares[i];
    for (int i = 0; i < roster->count; i++) {
        if (!note_mention(&state, &roster->mentions[i]))
            continue;
        if (roster->path)
            return plait_textfile_blame(roster->path, roster->mentions[i].line);
        return plait_fail(PLAIT_ERR_ARG, "%s%s", kind == PLAIT_LIST_OPTION ? "--host: " : "",
                          plait_error_text());
    }
    /* A list that only leaves hosts out takes the rest. */
    for (int i = 0, rest = out->length ? 0 : base->count; i < rest; i++)
        note(&state, nth_of_base(&state, i), PLAIT_ALL_SLOTS, 0);
    write_shares(&state, kind);
    if (!out->count)
        return plait_fail(PLAIT_ERR_ARG, "%s leaves no host to run on; name one without ^",
                          roster->path ? roster->path : "--host");
    return PLAIT_OK;
}

void plait_directory_adopt(struct plait_directory *directory, const struct plait_host *host,
                           struct plait_selection *selection)
{
    struct plait_known *known = find_or_add(directory, host->name);
    if (!known || known->host.line)
        return;
    known->host.line = host->line;
    known->host.slots = host->slots;
    known->host.firm = host->firm;
    known->host.max_slots = host->max_slots;
    add_share(selection, (struct plait_share){.host = known->index});
    add_line(selection, known->index);
}

void plait_selection_extend(struct plait_selection *selection, const struct plait_selection *more)
{
    for (const struct plait_share *share = more->shares; share < more->shares + more->count;
         share++) {
        int i = 0;
        while (i < selection->count && selection->shares[i].host != share->host)
            i++;
        if (i < selection->count)
            continue;
        add_share(selection, (struct plait_share){.host = share->host});
        add_line(selection, share->host);
    }
}

void plait_directory_unite(struct plait_directory *directory, struct plait_wishes *wishes)
{
    for (int i = 0; i < directory->count; i++)
        directory->members[i]->mark.written = false;
    for (int i = 0; i < wishes->program_count; i++) {
        const struct plait_selection *own = &wishes->programs[i].own;
        for (int k = 0; k < own->length; k++) {
            struct plait_known *known = directory->members[own->sequence[k]];
            add_line(&wishes->common, known->index);
            if (!known->mark.written)
                add_share(&wishes->common, (struct plait_share){.host = known->index});
            known->mark.written = true;
        }
    }
}

void plait_directory_drop_local(const struct plait_directory *directory,
                                struct plait_selection *selection)
{
    int count = 0, length = 0, local = directory->local ? directory->local->index : -1;
    for (int i = 0; i < selection->count; i++)
        if (selection->shares[i].host != local)
            selection->shares[count++] = selection->shares[i];
    for (int i = 0; i < selection->length; i++)
        if (selection->sequence[i] != local)
            selection->sequence[length++] = selection->sequence[i];
    selection->count = count;
    selection->length = length;
}

int plait_directory_enlist(struct plait_directory *directory, int known, struct plait_hosts *hosts)
{
    struct plait_known *member = directory->members[known];
    if (!member->enlisted) {
        plait_hosts_add(hosts, &member->host);
        member->enlisted = hosts->count;
    }
    return member->enlisted - 1;
}

static void release_known(void *known)
{
    free(((struct plait_known *)known)->host.name);
    free(known);
}

void plait_directory_release(struct plait_directory *directory)
{
    tdestroy(directory->tree, release_known);
    free(directory->members);
}

int plait_hosts_find(const struct plait_hosts *hosts, const char *name)
{
    bool local = is_local(without_user(name));
    for (int i = 0; i < hosts->count; i++)
        if (local ? hosts->members[i].local
                  : compare_names(without_user(hosts->members[i].name), without_user(name)) == 0)
            return i;
    return -1;
}

struct plait_host *plait_hosts_add(struct plait_hosts *hosts, const struct plait_host *host)
{
    hosts->members = plait_grow(hosts->members, hosts->count, sizeof *hosts->members);
    struct plait_host *added = &hosts->members[hosts->count++];
    *added = *host;
    added->name = plait_must(strdup(host->name));
    return added;
}
