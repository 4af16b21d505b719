// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold-recorder OWNER: stores the records of one user's labels. Only the loader starts it. */
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "audit/retention.h"
#include "recorder/drain.h"
#include "recorder/link.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/places.h"

#define MIB (1 << 20)
#define DAY (24 * 60 * 60)
#define NEVER UINT64_MAX

#define GATHER_MS 10 /* a read and a write cost as much as dozens of records */
#define RETRY_MS 500
#define LINGER_MS (5 * 60 * 1000) /* after the last label, so that the next launch needs no exec */
#define PRUNE_SOON_MS (10 * 1000)
#define PRUNE_AGAIN_MS 100 /* records get their turn between two files */

static LIST_HEAD(, pinfold_recording) recordings;
static const char *owner;
static struct pinfold_rotation rotation;
static struct pinfold_retention retention;
static uint64_t prune_at, leave_at;

#define pinfold_recording_for_each(recording) \
	for (struct pinfold_recording *recording = LIST_FIRST(&recordings); recording; \
	     recording = LIST_NEXT(recording, link))

static void take_options(json_t *options)
{
	rotation.file_size = (pinfold_json_integer(options, "file-size") ?: 32) * MIB;
	rotation.files = pinfold_json_integer(options, "files") ?: 15;
	retention.size = (pinfold_json_integer(options, "user-size") ?: 2048) * MIB;
	retention.logs = pinfold_json_integer(options, "logs") ?: 10000;
	retention.seconds = (pinfold_json_integer(options, "days") ?: 90) * DAY;
	json_decref(options);
}

static void prune_soon(void)
{
	prune_at = MIN(prune_at, pinfold_clock_ms() + PRUNE_SOON_MS);
}

static void prune(void)
{
	struct pinfold_strv live __strv = {};
	struct pinfold_error err;
	bool more = false;

	pinfold_recording_for_each(recording)
		if (recording->writer.path)
			pinfold_strv_add(&live, recording->writer.path);
	if (pinfold_link_enter_folder(&err))
		pinfold_warn("%s", err.text);
	else
		more = pinfold_retention_apply(&retention, ".", &live);
	prune_at = pinfold_clock_ms() + (more ? PRUNE_AGAIN_MS : DAY * 1000);
	if (more)
		leave_at = MAX(leave_at, prune_at + PRUNE_AGAIN_MS);
}

/* Replaces a full file, and thins those that the log then has too many of. */
static int rotate(struct pinfold_writer *writer, struct pinfold_error *err)
{
	int rotated = writer->ended ? 0 : pinfold_writer_rotate(writer, &rotation, err), thinned;

	if (rotated <= 0)
		return rotated;
	do
		thinned = pinfold_retention_thin(&retention, writer->path, rotation.files - 1, err);
	while (thinned > 0);
	/* The file stays whole, and the next rotation tries again. */
	if (thinned < 0)
		pinfold_warn("%s", err->text);
	prune_soon();
	return 0;
}

/* Logs are opened relative to the current folder, which means nothing to a reader. */
static void spell_out_path(struct pinfold_error *err)
{
	const char *dot = strstr(err->text, " ./");

	if (dot)
		pinfold_error_code(err, err->code, "%.*s " PINFOLD_LOG_DIR "/%s%s",
				   (int)(dot - err->text), err->text, owner, dot + 2);
}

static void report(struct pinfold_recording *recording, struct pinfold_error *err)
{
	const struct pinfold_link_request request = { .name = "fault",
						      .label_id = recording->label_id,
						      .number = err->code,
						      .strings = { err->text } };
	struct pinfold_error refusal;

	spell_out_path(err);
	if (pinfold_link_call(request, NULL, &refusal)) {
		*err = refusal;
	} else if (!recording->stalled) {
		pinfold_warn("%s; records wait in the kernel", err->text);
		prune_soon();
	}
}

/* One batch a turn, so that a noisy label doesn't hold up the owner's others. */
static void take_turn(struct pinfold_recording *recording)
{
	enum pinfold_drain_outcome outcome = PINFOLD_DRAIN_FAILED;
	struct pinfold_error err;

	if (!pinfold_recording_open(recording, &err) && !rotate(&recording->writer, &err))
		outcome = pinfold_drain_turn(recording, &err);
	if (outcome == PINFOLD_DRAIN_FAILED)
		report(recording, &err);
	recording->stalled = outcome == PINFOLD_DRAIN_FAILED;
	if (outcome == PINFOLD_DRAIN_ENDED || (recording->stalled && err.code == ESRCH)) {
		LIST_REMOVE(recording, link);
		pinfold_recording_free(recording);
		leave_at = pinfold_clock_ms() + LINGER_MS;
		prune_soon();
	} else if (outcome == PINFOLD_DRAIN_IDLE) {
		recording->due = NEVER;
	} else {
		recording->due = pinfold_clock_ms() + (recording->stalled	     ? RETRY_MS :
						       outcome == PINFOLD_DRAIN_SOON ? GATHER_MS :
										       0);
	}
}

static void make_due(uint64_t label_id)
{
	struct pinfold_recording *new;

	pinfold_recording_for_each(recording) {
		if (recording->label_id == label_id) {
			recording->due = 0;
			return;
		}
	}
	new = pinfold_recording_new(label_id);
	LIST_INSERT_HEAD(&recordings, new, link);
}

/* Waits until something is due. Returns how many labels the owner has. */
static size_t await_work(void)
{
	uint64_t now = pinfold_clock_ms(), next = prune_at;
	struct pinfold_link_request request = { .name = "wait" };
	struct pinfold_message reply __rpc_message = {};
	size_t i, labels, known = 0;
	struct pinfold_error err;
	json_t *id;

	pinfold_recording_for_each(recording)
		next = MIN(next, recording->due);
	request.number = next > now ? next - now : 0;
	pinfold_link_call(request, &reply, &err);
	json_array_foreach(json_object_get(reply.header, "due"), i, id)
		make_due(json_integer_value(id));
	labels = pinfold_json_integer(reply.header, "labels");
	pinfold_recording_for_each(recording)
		known++;
	/* A launch failed, or a label was destroyed behind the loader's back. A turn shows which. */
	if (known > labels)
		pinfold_recording_for_each(recording)
			recording->due = 0;
	return labels;
}

int main(int argc, char **argv)
{
	/* The loader gives it unequal group ids, which keep other recorders out until this call. */
	if (argc != 2 || !geteuid() || prctl(PR_SET_DUMPABLE, 0) ||
	    setresgid(getgid(), getgid(), getgid()) || prctl(PR_SET_DUMPABLE, 0) ||
	    prctl(PR_SET_PDEATHSIG, SIGKILL)) {
		pinfold_warn("only pinfoldd starts this program");
		return EXIT_FAILURE;
	}
	owner = argv[1];
	take_options(pinfold_link_open());
	prune_at = pinfold_clock_ms() + PRUNE_SOON_MS;
	leave_at = prune_at;
	for (;;) {
		size_t labels = await_work();
		uint64_t now = pinfold_clock_ms();
		struct pinfold_recording *recording, *next;

		for (recording = LIST_FIRST(&recordings); recording; recording = next) {
			next = LIST_NEXT(recording, link);
			if (recording->due <= now)
				take_turn(recording);
		}
		if (prune_at <= now)
			prune();
		if (!labels && leave_at <= now)
			return EXIT_SUCCESS;
	}
}
