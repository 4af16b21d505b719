// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/object_format.h"

#include <ctype.h>
#include <sys/stat.h>

#include "util/alloc.h"
#include "util/text.h"

/* Reads the line "@key ID" at *@line. Git takes the digits in either case. */
static bool read_id(const char **line, const char *key, size_t digits, char *id)
{
	const char *text = *line + strlen(key);

	if (!pinfold_text_starts(*line, key) ||
	    strspn(text, PINFOLD_DIGITS "abcdefABCDEF") != digits || text[digits] != '\n')
		return false;
	for (size_t i = 0; i < digits; i++)
		id[i] = tolower(text[i]);
	id[digits] = '\0';
	*line = text + digits + 1;
	return true;
}

void pinfold_commit_parse(struct pinfold_git_commit *commit,
			  const struct pinfold_git_object *object)
{
	const char *line = object->content.data;
	size_t digits = strlen(object->id);
	char id[PINFOLD_GIT_ID_SIZE];

	if (!strcmp(object->type, "tag") && read_id(&line, "object ", digits, id))
		pinfold_strv_add(&commit->parents, id);
	if (strcmp(object->type, "commit") || !read_id(&line, "tree ", digits, commit->tree))
		return;
	while (read_id(&line, "parent ", digits, id))
		pinfold_strv_add(&commit->parents, id);
	sscanf(strstr(line, "\ncommitter ") ?: "", "%*[^>]> %lld", &commit->time);
}

unsigned int pinfold_git_mode(unsigned int mode)
{
	if (S_ISREG(mode))
		return S_IFREG | (mode & 0100 ? 0755 : 0644);
	return S_ISLNK(mode) || S_ISDIR(mode) ? mode & S_IFMT : PINFOLD_GIT_MODE_SUBMODULE;
}

bool pinfold_tree_entry_next(const struct pinfold_git_object *tree, size_t *at,
			     struct pinfold_tree_entry *entry)
{
	const char *text = tree->content.data + *at;
	unsigned int mode = 0;

	if (strcmp(tree->type, "tree") || *at >= tree->content.size)
		return false;
	for (; *text >= '0' && *text <= '7'; text++)
		mode = mode << 3 | (*text - '0');
	if (*text != ' ')
		return false;
	entry->name = text + 1;
	entry->mode = pinfold_git_mode(mode);
	entry->hash = (const unsigned char *)entry->name + strlen(entry->name) + 1;
	entry->hash_size = strlen(tree->id) / 2;
	*at = (const char *)entry->hash - tree->content.data + entry->hash_size;
	return *at <= tree->content.size;
}

void pinfold_tree_entry_id(const struct pinfold_tree_entry *entry, char id[PINFOLD_GIT_ID_SIZE])
{
	for (size_t i = 0; i < entry->hash_size; i++)
		sprintf(id + 2 * i, "%02x", entry->hash[i]);
}
