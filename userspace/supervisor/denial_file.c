// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/denial_file.h"

#include <event2/event.h>

#include "summary/denials.h"
#include "util/alloc.h"
#include "util/file.h"

#define LINES_MAX 20
#define POLL_US 100000 /* inotify would limit a user to 128 runs */
#define RECORDS_PER_TURN 256

struct pinfold_denial_file {
	struct pinfold_summary_input input;
	struct pinfold_extract *extract;
	struct event *poll;
	char *lines[LINES_MAX]; /* oldest first */
	size_t count;
};

/* Takes over @line. If an equal line is there already, it moves to the end. */
static void add_line(struct pinfold_denial_file *denial_file, char *line)
{
	size_t old = 0;

	while (old < denial_file->count && strcmp(denial_file->lines[old], line))
		old++;
	if (old == LINES_MAX)
		old = 0;
	if (old < denial_file->count) {
		free(denial_file->lines[old]);
		denial_file->count--;
		memmove(denial_file->lines + old, denial_file->lines + old + 1,
			(denial_file->count - old) * sizeof(*denial_file->lines));
	}
	denial_file->lines[denial_file->count++] = line;
}

static int write_file(const struct pinfold_denial_file *denial_file)
{
	const char *path = pinfold_facts_get(denial_file->input.facts, PINFOLD_FACT_DENIALS);
	struct pinfold_buffer text __buffer = {};

	for (size_t i = 0; i < denial_file->count; i++)
		pinfold_buffer_printf(&text, "%s\n", denial_file->lines[i]);
	return pinfold_file_replace(AT_FDCWD, path, 0400, text.data, text.length);
}

static void on_poll(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_denial_file *denial_file = data;
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_error err;
	bool changed = false;
	size_t records = 0;
	json_t *record;

	for (; records < RECORDS_PER_TURN; records++) {
		struct pinfold_entry entry;
		char *line;

		if (pinfold_extract_advance(denial_file->extract, &record, &err) <= 0)
			break;
		pinfold_entry_from_json(&entry, record, &scratch);
		line = pinfold_denials_tell_agent(&denial_file->input, &entry);
		changed |= !!line;
		if (line)
			add_line(denial_file, line);
	}
	if (changed)
		write_file(denial_file);
	event_add(denial_file->poll,
		  &(struct timeval){ .tv_usec = records == RECORDS_PER_TURN ? 0 : POLL_US });
}

struct pinfold_denial_file *pinfold_denial_file_start(struct event_base *loop,
						      const struct pinfold_summary_input *input,
						      struct pinfold_extract *extract,
						      struct pinfold_error *err)
{
	struct pinfold_denial_file *denial_file __cleanup(pinfold_denial_file_freep) =
		pinfold_alloc(1, sizeof(*denial_file));

	denial_file->input = *input;
	denial_file->extract = extract;
	denial_file->poll = pinfold_must(evtimer_new(loop, on_poll, denial_file));
	if (write_file(denial_file)) {
		pinfold_error_errno(err, "can't make the file of denials");
		return NULL;
	}
	event_add(denial_file->poll, &(struct timeval){ .tv_usec = POLL_US });
	return pinfold_take(denial_file);
}

void pinfold_denial_file_free(struct pinfold_denial_file *denial_file)
{
	while (denial_file->count)
		free(denial_file->lines[--denial_file->count]);
	event_free(denial_file->poll);
	free(denial_file);
}
