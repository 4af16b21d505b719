// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/mounts.h"

#include <sys/sysmacros.h>

#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

/* The kernel writes a separator, or a backslash, as a backslash and three octal digits. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (from[0] == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0');
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return text;
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG]... - TYPE SOURCE OPTIONS */
static bool parse_line(char *line, struct pinfold_mount *mount)
{
	char *tail = strstr(line, " - "), *root, *point;
	unsigned int major, minor;
	int length = 0;

	if (!tail || sscanf(line, "%lu %lu %u:%u %n", &mount->id, &mount->parent, &major, &minor,
			    &length) != 4)
		return false;
	line += length;
	tail += strlen(" - ");

	root = strsep(&line, " ");
	point = strsep(&line, " ");
	mount->type = strsep(&tail, " ");
	strsep(&tail, " ");
	if (!point || !tail)
		return false;

	mount->device = makedev(major, minor);
	mount->root = unescape(root);
	mount->point = unescape(point);
	mount->options = tail;
	return true;
}

void pinfold_mounts_parse(struct pinfold_mounts *mounts, char *text, unsigned long top)
{
	pinfold_mounts_clear(mounts);
	mounts->text = text;
	mounts->top = top;

	while (text) {
		struct pinfold_mount mount;

		if (parse_line(strsep(&text, "\n"), &mount))
			*pinfold_append(mounts->items, mounts->count) = mount;
	}
}

void pinfold_mounts_clear(struct pinfold_mounts *mounts)
{
	free(mounts->items);
	free(mounts->text);
	*mounts = (struct pinfold_mounts){};
}

static const struct pinfold_mount *find(const struct pinfold_mounts *mounts, unsigned long id)
{
	for (size_t i = 0; i < mounts->count; i++)
		if (mounts->items[i].id == id)
			return &mounts->items[i];
	return NULL;
}

/* A lookup crosses the shortest mount point first, and never enters a mount on top of "/". */
static const struct pinfold_mount *next_on_way(const struct pinfold_mounts *mounts,
					       unsigned long parent, const char *path)
{
	const struct pinfold_mount *next = NULL;

	for (size_t i = 0; i < mounts->count; i++) {
		const struct pinfold_mount *mount = &mounts->items[i];

		if (mount->parent == parent && mount->point[1] &&
		    pinfold_path_within(path, mount->point) &&
		    (!next || strlen(mount->point) <= strlen(next->point)))
			next = mount;
	}
	return next;
}

const struct pinfold_mount *pinfold_mounts_reach(const struct pinfold_mounts *mounts,
						 const char *path)
{
	const struct pinfold_mount *mount = find(mounts, mounts->top), *next;

	/* A table that changed while it was read may hold a loop. */
	for (size_t steps = 0; steps < mounts->count; steps++) {
		next = next_on_way(mounts, mount ? mount->id : mounts->top, path);
		if (!next)
			break;
		mount = next;
	}
	return mount;
}

const struct pinfold_mount *pinfold_mounts_parent(const struct pinfold_mounts *mounts,
						  const struct pinfold_mount *mount)
{
	return mount->id == mounts->top ? NULL : find(mounts, mount->parent);
}

/* Overlayfs adds its own escaping inside that of mountinfo: a backslash before any character. */
static void add_layers(const char *list, bool separated, struct pinfold_strv *layers)
{
	struct pinfold_buffer layer __buffer = {};

	for (const char *at = list;; at++) {
		if (!*at || (separated && *at == ':')) {
			if (layer.length)
				pinfold_strv_take(layers, pinfold_buffer_take(&layer));
			if (!*at)
				return;
		} else {
			at += at[0] == '\\' && at[1];
			pinfold_buffer_add(&layer, at, 1);
		}
	}
}

void pinfold_mount_layers(const struct pinfold_mount *mount, struct pinfold_strv *layers)
{
	char *options __free = pinfold_strdup(mount->options);

	for (char *rest = options; rest;) {
		char *value = strsep(&rest, ",");
		const char *key = strsep(&value, "=");

		if (!value)
			continue;
		if (!strcmp(key, "lowerdir"))
			add_layers(unescape(value), true, layers);
		else if (!strcmp(key, "upperdir"))
			add_layers(unescape(value), false, layers);
		else if (pinfold_text_ends(key, "dir+"))
			pinfold_strv_add(layers, unescape(value));
	}
}
