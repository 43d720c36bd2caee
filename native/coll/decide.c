#include "coll/decide.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/param.h"
#include "coll/coll.h"
#include "runtime/client/client.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define ANY INT64_MAX

enum condition {
    ALWAYS,
    CROWDED,
    POWER_OF_TWO,
    ONE_HOST,
    TIERED, /* several hosts, of which some have several ranks */
};

/* The first rule that fits is taken; a collective's last rule fits everything. */
struct rule {
    int64_t most_ranks, least_bytes, most_bytes;
    enum condition condition;
    enum plait_algorithm algorithm;
    const char *reason;
};

#define RANGE(ranks, least, most, condition, algorithm, reason)                                    \
    {                                                                                              \
        ranks, least, most, condition, PLAIT_ALGORITHM_##algorithm, reason                         \
    }
#define RULE(ranks, bytes, condition, algorithm, reason)                                           \
    RANGE(ranks, 0, bytes, condition, algorithm, reason)

static const char one_exchange[] = "two ranks need only one exchange";
static const char switches[] = "ranks share processors, so each round costs context switches";
static const char few_ranks[] = "with few ranks one round is the quickest";
static const char latency[] = "the data are small, so few messages matter most";
static const char bandwidth[] = "the data are large, so moving few bytes matters most";
static const char many_ranks[] = "with many ranks each should talk to few at a time";
static const char network[] = "ranks share hosts, so one from each should use the network";
static const char read_by_all[] = "the ranks share a host, so data written once can be read by all";
static const char own_part[] =
    "the ranks share a host, so each can reduce its part of the others' data";

static const struct rule allgather_rules[] = {
    RULE(2, ANY, ALWAYS, DIRECT, one_exchange),
    RULE(ANY, 512 * KIB, TIERED, LEADERS, network),
    RANGE(64, 128 * KIB, ANY, ONE_HOST, SHARED, read_by_all),
    RULE(8, ANY, ALWAYS, DIRECT, few_ranks),
    RULE(32, ANY, CROWDED, DIRECT, switches),
    RULE(ANY, 512 * KIB, ALWAYS, BRUCK, latency),
    RULE(ANY, ANY, ALWAYS, RING, bandwidth),
};
static const struct rule allreduce_rules[] = {
    RULE(2, 64 * KIB, ALWAYS, RECURSIVE_DOUBLING, one_exchange),
    RULE(2, ANY, ALWAYS, RECURSIVE_HALVING, bandwidth),
    RULE(ANY, 256 * KIB, TIERED, LEADERS, network),
    RULE(8, 256, CROWDED, DIRECT, switches),
    RULE(64, 16 * KIB, CROWDED, FLAT, switches),
    RULE(ANY, 8 * KIB, ALWAYS, RECURSIVE_DOUBLING, latency),
    RULE(16, ANY, ONE_HOST, SHARED, read_by_all),
    RULE(ANY, ANY, POWER_OF_TWO, RECURSIVE_HALVING, bandwidth),
    RULE(16, ANY, ALWAYS, PAIRWISE, bandwidth),
    RULE(ANY, ANY, ALWAYS, RECURSIVE_HALVING, many_ranks),
};
static const struct rule alltoall_rules[] = {
    RULE(16, ANY, ALWAYS, DIRECT, few_ranks),
    RULE(32, ANY, CROWDED, DIRECT, switches),
    RULE(ANY, 256, ALWAYS, BRUCK, latency),
    RULE(ANY, ANY, ALWAYS, PAIRWISE, many_ranks),
};
static const struct rule alltoallv_rules[] = {
    RULE(64, ANY, ALWAYS, DIRECT, few_ranks),
    RULE(ANY, ANY, ALWAYS, PAIRWISE, many_ranks),
};
static const struct rule barrier_rules[] = {
    RULE(2, ANY, ALWAYS, DISSEMINATION, one_exchange),
    RULE(ANY, ANY, TIERED, LEADERS, network),
    RULE(4, ANY, CROWDED, DIRECT, switches),
    RULE(256, ANY, CROWDED, FLAT, switches),
    RULE(ANY, ANY, ALWAYS, DISSEMINATION, "it takes the fewest rounds in which no rank is a hub"),
};
static const struct rule bcast_rules[] = {
    RULE(2, ANY, ALWAYS, FLAT, one_exchange),
    RULE(ANY, ANY, TIERED, LEADERS, network),
    RANGE(ANY, 16 * KIB, 16 * MIB, ONE_HOST, SHARED, read_by_all),
    RULE(3, ANY, ALWAYS, FLAT, few_ranks),
    RULE(64, ANY, CROWDED, FLAT, switches),
    RULE(8, 256, ALWAYS, FLAT, few_ranks),
    RULE(ANY, 256 * KIB, ALWAYS, BINOMIAL, latency),
    RULE(ANY, ANY, ALWAYS, SCATTER_ALLGATHER, bandwidth),
};
static const struct rule gather_scatter_rules[] = {
    RULE(16, ANY, ALWAYS, FLAT, few_ranks),        RULE(64, ANY, CROWDED, FLAT, switches),
    RULE(1024, 1 * KIB, TIERED, LEADERS, network), RULE(ANY, 1 * KIB, ALWAYS, BINOMIAL, latency),
    RULE(ANY, ANY, ALWAYS, FLAT, bandwidth),
};
static const struct rule listed_rules[] = {
    RULE(64, ANY, ALWAYS, FLAT, few_ranks),
    RULE(ANY, ANY, ALWAYS, BINOMIAL, many_ranks),
};
static const struct rule reduce_rules[] = {
    RULE(2, ANY, ALWAYS, BINOMIAL, one_exchange),
    RULE(ANY, 256 * KIB, TIERED, LEADERS, network),
    RULE(64, 16 * KIB, CROWDED, FLAT, switches),
    RULE(ANY, ANY, CROWDED, BINOMIAL, "ranks share processors, so the least work in all wins"),
    RULE(ANY, 256 * KIB, ALWAYS, BINOMIAL, latency),
    RULE(16, ANY, ONE_HOST, DIRECT, own_part),
    RULE(ANY, ANY, ALWAYS, PAIRWISE, bandwidth),
};
static const struct rule reduce_scatter_rules[] = {
    RULE(2, ANY, ALWAYS, PAIRWISE, one_exchange),   RULE(8, ANY, ALWAYS, DIRECT, few_ranks),
    RULE(ANY, 16 * KIB, ALWAYS, BINOMIAL, latency), RULE(32, ANY, ONE_HOST, DIRECT, own_part),
    RULE(ANY, ANY, ALWAYS, PAIRWISE, bandwidth),
};
static const struct rule scan_rules[] = {
    RULE(3, ANY, ALWAYS, CHAIN, "with few ranks a chain is as short as a tree"),
    RULE(ANY, 16 * KIB, ALWAYS, RECURSIVE_DOUBLING, latency),
    RULE(ANY, ANY, CROWDED, CHAIN, "ranks share processors, so the least work in all wins"),
    RULE(ANY, ANY, ALWAYS, RECURSIVE_DOUBLING, "it takes the fewest rounds"),
};

#define COLLECTIVE(name, rules)                                                                    \
    {                                                                                              \
#name, PLAIT_PARAM_coll_##name##_algorithm, rules, plait_countof(rules)                    \
    }

/* A collective has the algorithms that its rules name. */
static const struct collective {
    const char *name;
    enum plait_param param;
    const struct rule *rules;
    size_t rule_count;
} collectives[PLAIT_COLL_COUNT] = {
    [PLAIT_COLL_ALLGATHER] = COLLECTIVE(allgather, allgather_rules),
    [PLAIT_COLL_ALLGATHERV] = COLLECTIVE(allgatherv, allgather_rules),
    [PLAIT_COLL_ALLREDUCE] = COLLECTIVE(allreduce, allreduce_rules),
    [PLAIT_COLL_ALLTOALL] = COLLECTIVE(alltoall, alltoall_rules),
    [PLAIT_COLL_ALLTOALLV] = COLLECTIVE(alltoallv, alltoallv_rules),
    [PLAIT_COLL_BARRIER] = COLLECTIVE(barrier, barrier_rules),
    [PLAIT_COLL_BCAST] = COLLECTIVE(bcast, bcast_rules),
    [PLAIT_COLL_GATHER] = COLLECTIVE(gather, gather_scatter_rules),
    [PLAIT_COLL_GATHERV] = COLLECTIVE(gatherv, listed_rules),
    [PLAIT_COLL_REDUCE] = COLLECTIVE(reduce, reduce_rules),
    [PLAIT_COLL_REDUCE_SCATTER] = COLLECTIVE(reduce_scatter, reduce_scatter_rules),
    [PLAIT_COLL_SCAN] = COLLECTIVE(scan, scan_rules),
    [PLAIT_COLL_SCATTER] = COLLECTIVE(scatter, gather_scatter_rules),
    [PLAIT_COLL_SCATTERV] = COLLECTIVE(scatterv, listed_rules),
};

static const char *const algorithm_names[PLAIT_ALGORITHM_COUNT] = {
    [PLAIT_ALGORITHM_BINOMIAL] = "binomial",
    [PLAIT_ALGORITHM_BRUCK] = "bruck",
    [PLAIT_ALGORITHM_CHAIN] = "chain",
    [PLAIT_ALGORITHM_DIRECT] = "direct",
    [PLAIT_ALGORITHM_DISSEMINATION] = "dissemination",
    [PLAIT_ALGORITHM_FLAT] = "flat",
    [PLAIT_ALGORITHM_LEADERS] = "leaders",
    [PLAIT_ALGORITHM_PAIRWISE] = "pairwise",
    [PLAIT_ALGORITHM_RECURSIVE_DOUBLING] = "recursive_doubling",
    [PLAIT_ALGORITHM_RECURSIVE_HALVING] = "recursive_halving",
    [PLAIT_ALGORITHM_RING] = "ring",
    [PLAIT_ALGORITHM_SCATTER_ALLGATHER] = "scatter_allgather",
    [PLAIT_ALGORITHM_SHARED] = "shared",
};

int64_t plait_coll_segment_size;

static const struct rule *rules_in_force[PLAIT_COLL_COUNT];
static struct rule forced_rules[PLAIT_COLL_COUNT];
static const struct rule *_Atomic last_explained[PLAIT_COLL_COUNT];
static bool verbose, job_is_crowded, job_has_one_host;

static bool has_algorithm(const struct collective *collective, enum plait_algorithm algorithm)
{
    for (size_t i = 0; i < collective->rule_count; i++)
        if (collective->rules[i].algorithm == algorithm)
            return true;
    return false;
}

static int read_choice(enum plait_collective index)
{
    const struct collective *collective = &collectives[index];
    const char *wanted = plait_param_text(collective->param);
    rules_in_force[index] = collective->rules;
    if (strcmp(wanted, "auto") == 0)
        return PLAIT_OK;

    char choices[256] = "auto";
    for (enum plait_algorithm algorithm = 0; algorithm < PLAIT_ALGORITHM_COUNT; algorithm++) {
        if (!has_algorithm(collective, algorithm))
            continue;
        if (strcmp(wanted, algorithm_names[algorithm]) == 0) {
            enum condition condition = algorithm == PLAIT_ALGORITHM_LEADERS ? TIERED : ALWAYS;
            forced_rules[index] =
                (struct rule){ANY, 0, ANY, condition, algorithm, "its parameter asks for that"};
            rules_in_force[index] = &forced_rules[index];
            return PLAIT_OK;
        }
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, ", %s", algorithm_names[algorithm]);
    }
    return plait_param_reject(collective->param, "use one of %s", choices);
}

int plait_coll_start(void)
{
    /* Ranks know only their own host's load, so it counts only where there is no other host. */
    const struct plait_job *job = plait_client_job();
    job_has_one_host = job->local_size == job->size;
    job_is_crowded = job->crowded && job_has_one_host;
    verbose = plait_param_number(PLAIT_PARAM_coll_base_verbose) > 0 ||
              plait_param_number(PLAIT_PARAM_explain);
    plait_coll_segment_size = plait_param_number(PLAIT_PARAM_coll_allreduce_segment_size);

    int error = PLAIT_OK;
    for (enum plait_collective index = 0; !error && index < PLAIT_COLL_COUNT; index++)
        error = read_choice(index);
    return error;
}

/* Members of another job may see a different load, and other hosts. */
static bool is_of_one_job(const struct plait_group *group)
{
    for (int i = 1; group->names && i < group->size; i++)
        if (group->names[i].job != group->names[0].job)
            return false;
    return true;
}

static bool is_tiered(const struct plait_team *team)
{
    if (job_has_one_host || team->members)
        return false;
    const struct plait_hosts *hosts = plait_hosts_of(team->comm->group);
    return hosts->count > 1 && hosts->count < team->size &&
           (hosts->contiguous || !team->keeps_order);
}

static bool holds(enum condition condition, const struct plait_team *team)
{
    struct plait_group *group = team->comm->group;
    if (condition == CROWDED)
        return job_is_crowded && is_of_one_job(group);
    if (condition == TIERED)
        return is_tiered(team);
    if (condition == POWER_OF_TWO)
        return (team->size & (team->size - 1)) == 0;
    if (team->members)
        return team->on_one_host;
    return job_has_one_host ? is_of_one_job(group) : plait_hosts_of(group)->count == 1;
}

PLAIT_INLINE bool is_within(const struct rule *rule, const struct plait_team *team, int64_t bytes)
{
    return team->size <= rule->most_ranks && bytes >= rule->least_bytes &&
           bytes <= rule->most_bytes;
}

/* Says a choice when it differs from the last, so that a loop gives one line. */
static PLAIT_COLD void explain(enum plait_collective collective, const struct plait_team *team,
                               int64_t bytes, const struct rule *rule)
{
    if (team->rank != 0 || team->members || last_explained[collective] == rule)
        return;
    last_explained[collective] = rule;
    bool overruled = rules_in_force[collective] == &forced_rules[collective] &&
                     rule != &forced_rules[collective];
    plait_log("%s of %" PRId64 " bytes on the %d ranks of %s uses %s: %s%s",
              collectives[collective].name, bytes, team->size, plait_comm_label(team->comm),
              algorithm_names[rule->algorithm], rule->reason,
              overruled ? " (leaders does not suit the places of these ranks)" : "");
}

static PLAIT_NOINLINE enum plait_algorithm search(enum plait_collective collective,
                                                  const struct plait_team *team, int64_t bytes)
{
    const struct rule *rule = rules_in_force[collective];
    while (!is_within(rule, team, bytes) ||
           (rule->condition != ALWAYS && !holds(rule->condition, team)))
        rule = rule == &forced_rules[collective] ? collectives[collective].rules : rule + 1;
    if (plait_unlikely(verbose))
        explain(collective, team, bytes, rule);
    return rule->algorithm;
}

/* The first rule is that for the fewest ranks, whose collectives are the shortest. */
enum plait_algorithm plait_coll_decide(enum plait_collective collective,
                                       const struct plait_team *team, int64_t bytes)
{
    const struct rule *rule = rules_in_force[collective];
    if (plait_likely(is_within(rule, team, bytes) && rule->condition == ALWAYS && !verbose))
        return rule->algorithm;
    return search(collective, team, bytes);
}
