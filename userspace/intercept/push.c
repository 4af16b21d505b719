// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/push.h"

#include <fnmatch.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define HEX PINFOLD_DIGITS "abcdef"
#define PREFIX_BYTES 4
#define REF_BYTES_MAX 500
#define BAND_DATA 1

/* Takes one packet off @from. That of a flush has no @payload. */
static int take_packet(struct pinfold_span *from, struct pinfold_span *payload)
{
	char prefix[PREFIX_BYTES + 1] = "";
	size_t length;

	if (from->length < PREFIX_BYTES)
		return PINFOLD_PARSE_MORE;
	memcpy(prefix, from->at, PREFIX_BYTES);
	length = strtoul(prefix, NULL, 16);
	if (strspn(prefix, HEX) != PREFIX_BYTES || (length && length <= PREFIX_BYTES))
		return PINFOLD_PARSE_BAD;
	if (from->length < length)
		return PINFOLD_PARSE_MORE;
	*payload = length ?
			   (struct pinfold_span){ from->at + PREFIX_BYTES, length - PREFIX_BYTES } :
			   (struct pinfold_span){};
	length = length ?: PREFIX_BYTES;
	*from = (struct pinfold_span){ from->at + length, from->length - length };
	return length;
}

/* Without its line break, and up to any NUL. */
static char *line_of(struct pinfold_span payload)
{
	return pinfold_strndup(payload.at,
			       payload.length - (payload.at[payload.length - 1] == '\n'));
}

static bool is_id(const char *text)
{
	return text && (strlen(text) == 40 || strlen(text) == 64) &&
	       pinfold_text_consists_of(text, HEX);
}

/* A name that a server might tidy into another one is no name. */
static bool is_ref(const char *text)
{
	if (!text || !pinfold_text_starts(text, "refs/") || strlen(text) > REF_BYTES_MAX ||
	    strstr(text, "/.") || strstr(text, "//") || pinfold_text_ends(text, "/"))
		return false;
	while ((unsigned char)*text > ' ' && *text != '\\')
		text++;
	return !*text;
}

/* A report goes by names, so with a ref named twice it wouldn't tell which command was carried out. */
static bool read_command(struct pinfold_push *push, struct pinfold_span payload, json_t *seen)
{
	char *line __free = line_of(payload), *ref = line;
	const char *old = strsep(&ref, " "), *new = strsep(&ref, " ");

	if (!strcmp(old, "shallow"))
		return is_id(new) && !ref;
	if (!is_id(old) || !is_id(new) || strlen(old) != strlen(new) || !is_ref(ref) ||
	    json_object_get(seen, ref))
		return false;
	json_object_set_new(seen, ref, json_true());
	if (memchr(payload.at, '\0', payload.length))
		push->sideband |= !!memmem(payload.at, payload.length, "side-band-64k",
					   strlen("side-band-64k"));
	return !json_array_append_new(push->commands,
				      json_pack("{ss ss ss}", "ref", ref, "old", old, "new", new));
}

int pinfold_push_parse(struct pinfold_push *push, const char *data, size_t length)
{
	struct pinfold_span rest = { data, length }, payload;
	json_auto_t *seen = NULL;
	int ret;

	while ((ret = take_packet(&rest, &payload)) > 0 && payload.at)
		continue;
	if (ret <= 0)
		return ret;
	seen = pinfold_must(json_object());
	push->commands = pinfold_must(json_array());
	push->reasons = pinfold_must(json_object());
	for (rest = (struct pinfold_span){ data, length };
	     take_packet(&rest, &payload) && payload.at;)
		if (!read_command(push, payload, seen))
			return PINFOLD_PARSE_BAD;
	return rest.at - data;
}

static bool is_none(const json_t *command, const char *key)
{
	return pinfold_text_consists_of(pinfold_json_string(command, key), "0");
}

static char *key_of(const char *place, const char *ref)
{
	return pinfold_format("ref %s %s", place, ref);
}

static bool is_listed(const json_t *patterns, const char *ref)
{
	pinfold_json_for_each_string(pattern, patterns) {
		char *whole __free =
			pinfold_format("%s%s",
				       pinfold_text_starts(pattern, "refs/") ? "" : "refs/heads/",
				       pattern);

		if (!fnmatch(whole, ref, 0))
			return true;
	}
	return !patterns;
}

static void refuse(struct pinfold_push *push, const json_t *command, const char *reason)
{
	json_object_set_new(push->reasons, pinfold_json_string(command, "ref"),
			    json_string(reason));
}

void pinfold_push_refuse_forced(struct pinfold_push *push, const json_t *command)
{
	refuse(push, command, "the credential can't force a ref that existed before this run");
}

json_t *pinfold_push_judge(struct pinfold_push *push, const json_t *credential, const json_t *known,
			   const char *place)
{
	json_t *doubtful = pinfold_must(json_array()), *command;
	size_t i;

	json_array_foreach(push->commands, i, command) {
		const char *ref = pinfold_json_string(command, "ref");
		char *key __free = key_of(place, ref);

		if (!is_listed(json_object_get(credential, "push"), ref))
			refuse(push, command, "the credential's 'push' doesn't name this ref");
		else if (is_none(command, "new"))
			refuse(push, command, "the credential can't delete a branch or a tag");
		/* The server makes a change only if the ref is at "old". */
		else if (is_none(command, "old") || json_object_get(known, key))
			continue;
		else if (pinfold_text_starts(ref, "refs/tags/"))
			pinfold_push_refuse_forced(push, command);
		else
			json_array_append(doubtful, command);
	}
	return doubtful;
}

static void write_packet(const struct pinfold_push *push, struct evbuffer *out, const char *line)
{
	size_t length = *line ? PREFIX_BYTES + strlen(line) : 0;

	if (push->sideband)
		evbuffer_add_printf(out, "%04zx%c", 2 * PREFIX_BYTES + 1 + strlen(line), BAND_DATA);
	evbuffer_add_printf(out, "%04zx%s", length, line);
}

void pinfold_push_write_report(const struct pinfold_push *push, const char *reason,
			       struct evbuffer *out)
{
	json_t *command;
	size_t i;

	write_packet(push, out, "unpack ok\n");
	json_array_foreach(push->commands, i, command) {
		const char *ref = pinfold_json_string(command, "ref");
		const char *own = json_string_value(json_object_get(push->reasons, ref));
		char *line __free = pinfold_format("ng %s Pinfold: %s\n", ref,
						   own ?:
							   json_object_size(push->reasons) ?
							   "another ref of this push was refused" :
							   reason);

		write_packet(push, out, line);
	}
	write_packet(push, out, "");
	if (push->sideband)
		evbuffer_add_printf(out, "0000");
}

void pinfold_push_read_report(const struct pinfold_push *push, struct pinfold_span report,
			      json_t *known, const char *place)
{
	json_auto_t *accepted = pinfold_must(json_object());
	struct pinfold_buffer data __buffer = {};
	struct pinfold_span payload;
	json_t *command;
	size_t i;

	/* The other bands carry what the server's hooks print, which may quote the label. */
	while (push->sideband && take_packet(&report, &payload) > 0 && payload.at)
		if (*payload.at == BAND_DATA)
			pinfold_buffer_add(&data, payload.at + 1, payload.length - 1);
	if (push->sideband)
		report = (struct pinfold_span){ data.data, data.length };
	while (take_packet(&report, &payload) > 0 && payload.at) {
		char *line __free = line_of(payload);

		if (pinfold_text_starts(line, "ok "))
			json_object_set_new(accepted, line + strlen("ok "), json_true());
	}
	json_array_foreach(push->commands, i, command) {
		char *key __free = key_of(place, pinfold_json_string(command, "ref"));

		if (is_none(command, "old") &&
		    json_object_get(accepted, pinfold_json_string(command, "ref")))
			json_object_set_new(known, key, json_true());
	}
}

void pinfold_push_clear(struct pinfold_push *push)
{
	json_decref(push->commands);
	json_decref(push->reasons);
	*push = (struct pinfold_push){};
}
