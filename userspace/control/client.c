// SPDX-License-Identifier: GPL-2.0-or-later
#include "control/client.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/param.h>

#include "audit/convert.h"
#include "audit/files.h"
#include "control/status.h"
#include "control/transport.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/json.h"
#include "util/places.h"
#include "util/text.h"

#define STEM_MAX 24
#define NAME_TRIES 8
#define SECRETS_MAX 256
#define SECRET_BYTES_MAX (256 << 10)
#define EFFECT_MS_MAX 60000
#define POLL_MS_MAX 250

static void add_json(struct pinfold_buffer *out, const json_t *json)
{
	char *text __free = json ? pinfold_must(json_dumps(json, JSON_COMPACT)) : NULL;

	pinfold_buffer_add_word(out, text ?: "");
}

/* The loader takes only O_PATH descriptors, which no file system can make it wait for. */
static int open_as_path(int fd)
{
	char *link __free = pinfold_format("/proc/self/fd/%d", fd);

	return open(link, O_PATH | O_CLOEXEC);
}

/* A module refuses what was added after its time, and an upgrade leaves the old one loaded. */
static void blame_version(struct pinfold_error *err)
{
	char *loaded __free =
		pinfold_file_read(AT_FDCWD, "/sys/module/" PINFOLD_GENL_NAME "/version", 64, NULL);

	if ((err->code == EINVAL || err->code == EOPNOTSUPP || err->code == ERANGE) && loaded &&
	    strcmp(loaded, PINFOLD_VERSION "\n"))
		pinfold_error_code(err, err->code,
				   "%s; Pinfold is %s, but module %.*s is still loaded: reboot",
				   err->text, PINFOLD_VERSION, (int)strcspn(loaded, "\n"), loaded);
}

/* Takes over @header. @about and @settings may be NULL. */
static json_t *send_policy(enum pinfold_request_kind kind, json_t *header,
			   const struct pinfold_control_policy *policy, const json_t *about,
			   const json_t *settings, struct pinfold_error *err)
{
	const struct pinfold_contents *contents = &policy->contents;
	int *fds __free = pinfold_alloc(contents->object_count, sizeof(*fds));
	struct pinfold_message opened __rpc_message = {}; /* only to close them */
	struct pinfold_buffer data __buffer = {};
	json_t *objects = json_array(), *result;

	json_object_set_new(header, "objects", objects);
	for (size_t i = 0; i < contents->object_count; i++) {
		const struct pinfold_object *object = &contents->objects[i];

		fds[i] = fcntl(object->fd, F_GETFL) & O_PATH ? object->fd :
							       open_as_path(object->fd);
		if (fds[i] < 0) {
			pinfold_error_errno(err, "can't pass on %s", object->path ?: "a stream");
			json_decref(header);
			return NULL;
		}
		if (fds[i] != object->fd)
			*pinfold_append(opened.fds.items, opened.fds.count) = fds[i];
		json_array_append_new(objects, json_pack("[ii]", object->kind, object->rights));
		pinfold_buffer_add_word(&data, object->path ?: "");
	}
	add_json(&data, about);
	add_json(&data, settings);
	add_json(&data, contents->table ? policy->rulebook : NULL);
	if (contents->table) {
		json_object_set_new(header, "memory", json_integer(policy->limits.memory));
		json_object_set_new(header, "pids", json_integer(policy->limits.pids));
		pinfold_buffer_add(&data, contents->table, contents->table_size);
	}
	result = pinfold_transport_call(kind, false,
					(struct pinfold_message){ header,
								  data.data,
								  data.length,
								  { fds, contents->object_count } },
					NULL, err);
	if (!result)
		blame_version(err);
	return result;
}

/* Every label has a log by its name, so a name that has none is free. */
static char *invent_name(const char *text)
{
	struct pinfold_buffer stem __buffer = {};

	for (const char *at = text; *at && stem.length < STEM_MAX; at++)
		if ((isascii(*at) && isalnum(*at)) || (stem.length && strchr("._-", *at)))
			pinfold_buffer_add(&stem, at, 1);
	if (!stem.length)
		pinfold_buffer_puts(&stem, "label");
	for (unsigned int tries = 0;; tries++) {
		char *name __free = pinfold_format("%s-%04x", pinfold_buffer_text(&stem),
						   tries < NAME_TRIES ? arc4random() >> 16 :
									arc4random());
		char *log __free = pinfold_format(PINFOLD_LOG_DIR "/%u/%s" PINFOLD_LOG_SUFFIX,
						  geteuid(), name);

		if (access(log, F_OK))
			return pinfold_take(name);
	}
}

/* Masks @about, and returns what only the recorder gets: the secrets and the detections. */
static json_t *split_description(json_t *about, const struct pinfold_strv *secrets,
				 struct pinfold_error *err)
{
	json_auto_t *settings = json_pack("{so sO*}", "secrets", pinfold_json_from_strv(secrets),
					  "detections", json_object_get(about, "detections"));
	size_t bytes = 0;

	pinfold_strv_for_each(secret, secrets)
		bytes += strlen(secret);
	json_object_del(about, "detections");
	pinfold_convert_mask(about, secrets);
	if (secrets->count > SECRETS_MAX || bytes > SECRET_BYTES_MAX)
		pinfold_error_code(err, E2BIG, "a label may have %d secrets, of %d KiB in all",
				   SECRETS_MAX, SECRET_BYTES_MAX >> 10);
	else if (json_dumpb(about, NULL, 0, JSON_COMPACT) > PINFOLD_ABOUT_MAX)
		pinfold_error_code(err, E2BIG, "a label's description may have %d KiB",
				   PINFOLD_ABOUT_MAX >> 10);
	else
		return json_incref(settings);
	return NULL;
}

/* The header of a request about a @label that the loader listed. */
static json_t *header_for(const json_t *label)
{
	return json_pack("{sO sO}", "label", json_object_get(label, "name"), "id",
			 json_object_get(label, "id"));
}

static int order(enum pinfold_request_kind kind, json_t *header, struct pinfold_error *err)
{
	json_auto_t *result = pinfold_transport_call(kind, kind == PINFOLD_REQUEST_SYNC,
						     (struct pinfold_message){ .header = header },
						     NULL, err);

	return result ? 0 : -1;
}

/* Waits until the @flag of @label is @wanted. A service's label may be gone before that. */
static int await_effect(const json_t *label, const char *flag, bool wanted,
			struct pinfold_error *err)
{
	uint64_t began = pinfold_clock_ms();

	for (uint64_t waited = 0; waited < EFFECT_MS_MAX; waited = pinfold_clock_ms() - began) {
		json_auto_t *list = pinfold_status_list(pinfold_json_string(label, "name"), false,
							err);
		bool pending = false;
		json_t *now;
		size_t i;

		json_array_foreach(list, i, now)
			if (pinfold_json_integer(now, "id") == pinfold_json_integer(label, "id"))
				pending = json_is_true(json_object_get(now, flag)) != wanted;
		if (!pending)
			return list ? 0 : -1;
		usleep(MIN(waited / 2 + 1, POLL_MS_MAX) * 1000);
	}
	return pinfold_error_code(err, ETIMEDOUT, "a process in the label is stuck in the kernel");
}

/* A service that restarts is back before the log of its last label is complete. */
static bool await_name(const char *label_name)
{
	struct pinfold_error ignored;
	json_auto_t *label = pinfold_status_find(label_name, false, &ignored);

	if (!label)
		return true;
	if (json_is_true(json_object_get(label, "supervised")) ||
	    !(pinfold_json_integer(label, "state") & PINFOLD_STATE_ENDED))
		return false;
	/* A label has no flag by this name, so the wait lasts until it is gone. */
	return !order(PINFOLD_REQUEST_SYNC, header_for(label), &ignored) ?
		       !await_effect(label, "gone", true, &ignored) :
		       ignored.code == ENOENT;
}

static int launch_label(enum pinfold_request_kind kind, json_t *header,
			const struct pinfold_control_launch *launch,
			struct pinfold_control_label *label, struct pinfold_error *err)
{
	json_auto_t *about = json_copy(launch->about) ?: json_object();
	json_auto_t *settings = split_description(about,
						  launch->secrets ?: &(struct pinfold_strv){}, err);
	json_auto_t *result = NULL;

	if (!settings || (launch->name && pinfold_label_name_check(launch->name, err)))
		return -1;
	/* Two launches may invent the same name at once. */
	for (int tries = 0; tries < NAME_TRIES; tries++) {
		char *invented __free = launch->name ? NULL : invent_name(launch->stem ?: "");

		json_object_set_new(header, "label", pinfold_text_json(invented ?: launch->name));
		result = send_policy(kind, json_copy(header), launch->policy, about, settings, err);
		if (result || err->code != EEXIST || (!invented && !await_name(launch->name)))
			break;
	}
	if (!result)
		return -1;
	label->id = pinfold_json_integer(result, "id");
	label->cgroup_id = pinfold_json_integer(result, "cgroup_id");
	snprintf(label->name, sizeof(label->name), "%s", pinfold_json_string(result, "name"));
	snprintf(label->cgroup, sizeof(label->cgroup), "%s", pinfold_json_string(result, "cgroup"));
	return 0;
}

int pinfold_control_start(const struct pinfold_control_launch *launch, pid_t child,
			  struct pinfold_control_label *label, struct pinfold_error *err)
{
	json_auto_t *header = json_pack("{si}", "child", child);

	return launch_label(PINFOLD_REQUEST_START, header, launch, label, err);
}

int pinfold_control_load(const struct pinfold_control_launch *launch, const char *directory,
			 struct pinfold_control_label *label, struct pinfold_error *err)
{
	json_auto_t *header = json_pack("{so}", "cgroup", pinfold_text_json(directory));

	return launch_label(PINFOLD_REQUEST_LOAD, header, launch, label, err);
}

int pinfold_control_update(const char *label_name, const struct pinfold_control_policy *policy,
			   json_t *about, struct pinfold_error *err)
{
	json_auto_t *label = pinfold_status_find(label_name, false, err);
	json_auto_t *result = NULL, *masked = json_copy(about);

	if (masked)
		pinfold_convert_mask(masked, &(struct pinfold_strv){});
	if (label)
		result = send_policy(PINFOLD_REQUEST_UPDATE, header_for(label), policy, masked,
				     NULL, err);
	return result ? 0 : -1;
}

int pinfold_control_finish(const struct pinfold_control_label *label, struct pinfold_error *err)
{
	return order(PINFOLD_REQUEST_FINISH,
		     json_pack("{ss sI}", "label", label->name, "id", (json_int_t)label->id), err);
}

int pinfold_control_act(enum pinfold_request_kind kind, const char *label_name,
			struct pinfold_error *err)
{
	json_auto_t *label = pinfold_status_find(label_name, kind == PINFOLD_REQUEST_SYNC, err);

	if (!label || order(kind, header_for(label), err))
		return -1;
	if (kind == PINFOLD_REQUEST_FREEZE)
		return await_effect(label, "frozen", true, err);
	return kind == PINFOLD_REQUEST_KILL ? await_effect(label, "populated", false, err) : 0;
}

json_t *pinfold_control_status(struct pinfold_error *err)
{
	json_t *list = pinfold_status_list(NULL, false, err), *label;
	size_t i;

	json_array_foreach(list, i, label)
		json_array_set_new(list, i, pinfold_status_present(label));
	return list;
}

json_t *pinfold_control_find(const char *label_name, struct pinfold_error *err)
{
	json_auto_t *label = pinfold_status_find(label_name, false, err);

	return label ? pinfold_status_present(label) : NULL;
}
