#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_WORD = 96, MOST_EDITS = 3 };

static int fold(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

static bool alike(char a, char b)
{
    return fold(a) == fold(b);
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours that turn one word into the other. */
static int edits_between(const char *a, int a_length, const char *b, int b_length)
{
    int rows[3][LONGEST_WORD + 1] = {{0}};
    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            int replaced = above[j - 1] + !alike(a[i - 1], b[j - 1]);
            row[j] = least(replaced, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void plait_suggest(struct plait_suggestion *suggestion, const char *known)
{
    size_t typed_length = strlen(suggestion->typed), known_length = strlen(known);
    if (typed_length > LONGEST_WORD || known_length > LONGEST_WORD)
        return;
    int distance = edits_between(suggestion->typed, (int)typed_length, known, (int)known_length);
    /* Past one edit in three letters, the word is another word and not a slip. */
    if (distance > least((int)known_length / 3, MOST_EDITS))
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
