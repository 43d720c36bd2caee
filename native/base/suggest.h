/* "Did you mean": finds the known word that a mistyped one is nearest to.
 *
 *     struct plait_suggestion suggestion = {.typed = word};
 *     for (each known word)
 *         plait_suggest(&suggestion, known);
 *     if (suggestion.best) ...
 */
#ifndef PLAIT_BASE_SUGGEST_H
#define PLAIT_BASE_SUGGEST_H

struct plait_suggestion {
    const char *typed;
    const char *best; /* NULL while no word was near enough; the first of equally near ones */
    int distance;     /* of `best`, in edits */
};

/* Offers one known word. Case, and the difference between - and _, count for nothing. */
void plait_suggest(struct plait_suggestion *suggestion, const char *known);

#endif
