// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/request_path.h"

#include <ctype.h>

#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define TARGET_BYTES_MAX (16 << 10)

enum reading {
	DECODED,
	SEGMENTED,
	LOOSE,
};

/* NULL if an escape is malformed. */
static char *decode(const char *text, bool keep_slashes)
{
	struct pinfold_buffer out __buffer = {};

	for (; *text; text++) {
		char byte = *text;

		if (byte == '%') {
			if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
				return NULL;
			byte = strtol((char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
			if (byte == '/' && keep_slashes) {
				pinfold_buffer_puts(&out, "%2F");
				continue;
			}
		}
		if (iscntrl((unsigned char)byte))
			return NULL;
		pinfold_buffer_add(&out, &byte, 1);
	}
	return pinfold_buffer_take(&out);
}

/* Sets *@climbs if a segment is nothing but dots. */
static char *loosen(const char *decoded, bool *climbs)
{
	char *copy __free = pinfold_strdup(decoded);
	struct pinfold_buffer out = {};

	for (char *rest = copy, *segment; (segment = strsep(&rest, "/"));) {
		size_t whole = strcspn(segment, ";"), length = whole;

		while (length && strchr(". ", segment[length - 1]))
			length--;
		*climbs |= whole && !length;
		if (length)
			pinfold_buffer_puts(&out, "/");
		for (size_t i = 0; i < length; i++)
			pinfold_buffer_add(&out, &(char){ tolower((unsigned char)segment[i]) }, 1);
	}
	return pinfold_buffer_take(&out);
}

static bool is_encoded_twice(const char *decoded)
{
	for (const char *at = decoded; (at = strchr(at, '%')); at++)
		if (isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))
			return true;
	return false;
}

const char *pinfold_request_path_read(struct pinfold_request_path *path, const char *target)
{
	size_t length = strcspn(target, "?");
	bool climbs = false;

	path->sent = pinfold_strndup(target, length);
	path->query = pinfold_strdup(target + length + !!target[length]);
	if (strlen(target) > TARGET_BYTES_MAX)
		return "its path is longer than 16 KiB";
	if (*target != '/' || !pinfold_text_is_printable(target) || strchr(target, '#'))
		return "its path isn't ASCII that begins with a slash, or has a '#'";
	path->decoded = decode(path->sent, false);
	path->segmented = decode(path->sent, true);
	if (!path->decoded)
		return "its path has a control character or a malformed escape";
	path->loose = loosen(path->decoded, &climbs);
	if (climbs || strchr(path->decoded, '\\') || is_encoded_twice(path->decoded))
		return "its path has a segment of dots, a backslash or a twice-encoded character";
	return NULL;
}

char *pinfold_request_path_segment(const char *text)
{
	return decode(text, true) ?: pinfold_strdup(text);
}

void pinfold_request_path_clear(struct pinfold_request_path *path)
{
	free(path->sent);
	free(path->query);
	free(path->decoded);
	free(path->segmented);
	free(path->loose);
	*path = (struct pinfold_request_path){};
}

/* Follows every way to match at once, so that no pattern takes more than its length for each byte. */
static bool glob(const char *pattern, const char *text, bool fold)
{
	size_t length = strlen(pattern);
	bool *reached __free = pinfold_alloc(length + 1, sizeof(bool));

	reached[0] = true;
	for (;; text++) {
		for (size_t i = 0; i < length; i++)
			reached[i + 1] |= reached[i] && pattern[i] == '*';
		if (!*text)
			break;
		reached[length] = false;
		for (size_t i = length; i--;) {
			bool was = reached[i];

			reached[i] = was && pattern[i] == '*' &&
				     (*text != '/' || pattern[i + 1] == '*');
			reached[i + 1] |= was && pattern[i] != '*' &&
					  (fold ? !strncasecmp(&pattern[i], text, 1) :
						  pattern[i] == *text);
		}
	}
	/* A final slash and two stars also match the folder itself. */
	return reached[length] || (pinfold_text_ends(pattern, "/**") && reached[length - 3]);
}

static bool matches_as(const char *pattern, const struct pinfold_request_path *path,
		       enum reading reading, bool fold)
{
	char *decoded __free = decode(pattern, reading == SEGMENTED);
	char *loose __free = decoded && reading == LOOSE ? loosen(decoded, &(bool){ false }) : NULL;

	return decoded && glob(loose ?: decoded,
			       reading == LOOSE	  ? path->loose :
			       reading == DECODED ? path->decoded :
						    path->segmented,
			       fold);
}

/* Forges ignore the case of a repository's name, and GitLab's API takes it as one segment. */
static bool matches_repository(const char *pattern, const char *variable, const char *repository,
			       const struct pinfold_request_path *path, enum reading reading)
{
	static const char *const slashes[] = { "/", "%2F" };

	for (size_t i = 0; i < ARRAY_SIZE(slashes); i++) {
		struct pinfold_buffer whole __buffer = {};

		pinfold_buffer_add(&whole, pattern, variable - pattern);
		for (const char *at = repository; *at; at++)
			pinfold_buffer_puts(&whole,
					    *at == '/' ? slashes[i] : (char[]){ *at, '\0' });
		pinfold_buffer_puts(&whole, variable + strlen(PINFOLD_REPO_VARIABLE));
		if (matches_as(pinfold_buffer_text(&whole), path, reading, true))
			return true;
	}
	return false;
}

static bool matches_method(const char *rule, size_t length, const char *method)
{
	return *rule == '*' || (!strncmp(rule, method, length) && !method[length]) ||
	       (pinfold_text_starts(rule, "GET ") && !strcmp(method, "HEAD"));
}

static bool matches(const char *rule, const struct pinfold_request_line *request,
		    const json_t *repositories, enum reading reading)
{
	size_t method = strcspn(rule, " ");
	const char *host = rule + method + strspn(rule + method, " ");
	const char *pattern = strchrnul(host, '/');
	const char *variable = strstr(pattern, PINFOLD_REPO_VARIABLE);
	size_t named = pattern - host;

	if (!matches_method(rule, method, request->method) ||
	    (named && (strncmp(host, request->host, named) || request->host[named])))
		return false;
	if (!variable)
		return matches_as(pattern, request->path, reading, false);
	pinfold_json_for_each_string(repository, repositories)
		if (matches_repository(pattern, variable, repository, request->path, reading))
			return true;
	return false;
}

bool pinfold_request_is_allowed(const struct pinfold_request_line *request, const json_t *rules,
				const json_t *repositories)
{
	pinfold_json_for_each_string(rule, rules)
		if (matches(rule, request, repositories, DECODED) &&
		    matches(rule, request, repositories, SEGMENTED))
			return true;
	return false;
}

bool pinfold_request_is_denied(const struct pinfold_request_line *request, const json_t *rules,
			       const json_t *repositories)
{
	pinfold_json_for_each_string(rule, rules)
		if (matches(rule, request, repositories, LOOSE) ||
		    matches(rule, request, repositories, SEGMENTED))
			return true;
	return false;
}
