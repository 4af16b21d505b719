// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/relay.h"

#include <fcntl.h>
#include <sys/param.h>

#include "loader/call.h"
#include "loader/lifecycle.h"
#include "loader/spawn.h"
#include "loader/state.h"
#include "util/alloc.h"

#define RESTART_MS 200
#define WAIT_MS_MAX 2000 /* a recorder's death is noticed only when a reply to it fails */
#define LIMITS { .header = 256, .data = 2 * PINFOLD_TEXT_MAX }

static json_t *wait_for_work(struct pinfold_owner *owner, uint64_t milliseconds)
{
	json_t *ids = json_array();

	if (!owner->due)
		pinfold_owner_wait(owner, MIN(milliseconds, WAIT_MS_MAX));
	owner->due = false;
	pinfold_label_for_each(label) {
		if (label->owner == owner && label->due)
			json_array_append_new(ids, json_integer(label->id));
		label->due &= label->owner != owner;
	}
	return json_pack("{so si}", "due", ids, "labels", pinfold_label_count(owner));
}

static json_t *read_records(struct pinfold_label *label, json_int_t stored,
			    struct pinfold_buffer *out, struct pinfold_error *err)
{
	struct pinfold_batch batch;

	if (label->fresh) {
		label->fresh = false;
		label->fresh = pinfold_state_save(label, err);
	}
	label->stored = stored;
	if (label->fresh || pinfold_kernel_fetch(pinfold_loader.kernel, PINFOLD_CMD_READ, label->id,
						 MAX(stored, 0), &batch, err))
		return NULL;
	pinfold_buffer_add(out, batch.data, batch.size);
	return json_pack("{sI sb}", "seq", batch.seq, "closing", label->closing);
}

/* A new recorder raises again the alerts of records that weren't stored. Each counts once. */
static int raise_alert(struct pinfold_label *label, json_int_t number,
		       const struct pinfold_message *alert, const char *response,
		       struct pinfold_error *err)
{
	const char *note = alert->data, *fields = note + MIN(strlen(note) + 1, alert->size);

	if (number <= label->alerted)
		return 0;
	label->alerted = number;
	/* As a denial, so that no flood of routine records leaves it without room in the queue. */
	if (pinfold_kernel_note(pinfold_loader.kernel, label->id, note, PINFOLD_VERDICT_DENY, err))
		warnx("%s: %s", label->key, err->text);
	for (int kind = PINFOLD_REQUEST_FREEZE; kind <= PINFOLD_REQUEST_CUT; kind++)
		if (kind != PINFOLD_REQUEST_THAW && !label->ending &&
		    !strcmp(response, pinfold_request_names[kind]) &&
		    pinfold_label_act(label, kind, "", fields, err))
			return -1;
	return pinfold_state_save(label, err);
}

/* A recorder reads agents' bytes, so nothing that it sends is trusted. */
static json_t *handle(struct pinfold_owner *owner, const struct pinfold_message *request,
		      struct pinfold_buffer *out, struct pinfold_error *err)
{
	const char *kind = "", *response = "";
	json_int_t id = 0, number = 0;
	struct pinfold_label *label;

	json_unpack(request->header, "{ss sI sI s?s}", "request", &kind, "id", &id, "number",
		    &number, "response", &response);
	if (!strcmp(kind, "wait"))
		return wait_for_work(owner, number);
	label = pinfold_label_by_id(id);
	if (!label || label->owner != owner) {
		pinfold_error_code(err, ESRCH, "its owner has no such label");
		return NULL;
	}
	pthread_cond_broadcast(&owner->changed);
	if (!strcmp(kind, "read"))
		return read_records(label, number, out, err);
	if (!strcmp(kind, "alert"))
		return raise_alert(label, number, request, response, err) ? NULL : json_true();
	if (!strcmp(kind, "file") && !strchr(request->data, '/'))
		pinfold_state_read(label->key, request->data, out);
	else if (!strcmp(kind, "trim"))
		pinfold_state_trim(label, number);
	else if (!strcmp(kind, "fault"))
		pinfold_error_code(&label->fault, number, "%s", request->data);
	else if (!strcmp(kind, "end") && label->closing)
		pinfold_label_destroy(label);
	return json_true();
}

static int answer(struct pinfold_owner *owner, struct pinfold_stream *stream)
{
	struct pinfold_message request __rpc_message = {};
	struct pinfold_buffer out __buffer = {};
	json_auto_t *header = NULL;
	struct pinfold_error err;
	int folder __close = -1;

	if (pinfold_stream_receive(stream, &request, &err))
		return -1;
	if (strcmp(json_string_value(json_object_get(request.header, "request")) ?: "", "folder")) {
		pthread_mutex_lock(&pinfold_lock);
		header = pinfold_call_outcome(handle(owner, &request, &out, &err), &err);
		pthread_mutex_unlock(&pinfold_lock);
	} else {
		folder = pinfold_spawn_folder(owner->uid, &err);
		header = pinfold_call_outcome(folder < 0 ? NULL : json_true(), &err);
	}
	return pinfold_stream_send(stream, &(struct pinfold_message){ header,
								      out.data,
								      out.length,
								      { &folder, folder >= 0 } });
}

/* The recorder first locks the file sent here, in case an earlier loader's recorder still runs. */
static void serve(struct pinfold_owner *owner, int socket)
{
	struct pinfold_stream stream __rpc_stream = { socket, .limits = LIMITS };
	char *path __free = pinfold_format(PINFOLD_RUN_DIR "/recorder.%u", owner->uid);
	int lock __close = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	struct pinfold_message welcome = { pinfold_loader.bounds, .fds = { &lock, 1 } };
	int failed = pinfold_stream_send(&stream, &welcome);

	while (!failed)
		failed = answer(owner, &stream);
}

static void *keep_recorder(void *data)
{
	struct pinfold_owner *owner = data;

	pthread_mutex_lock(&pinfold_lock);
	do {
		int socket = pinfold_spawn_recorder(owner->uid);

		pinfold_label_for_each(label)
			if (label->id && label->owner == owner)
				pinfold_label_wake(label);
		pthread_mutex_unlock(&pinfold_lock);
		serve(owner, socket);
		usleep(RESTART_MS * 1000);
		pthread_mutex_lock(&pinfold_lock);
	} while (pinfold_label_count(owner));
	owner->has_recorder = false;
	pthread_mutex_unlock(&pinfold_lock);
	return NULL;
}

void pinfold_relay_start(struct pinfold_owner *owner)
{
	if (!owner->has_recorder)
		owner->has_recorder = pinfold_thread_start(keep_recorder, owner);
}
