// SPDX-License-Identifier: GPL-2.0-or-later
#include "control/request.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>

#include "util/alloc.h"

#define ALNUM "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* In the order of enum pinfold_request_kind. */
const char *const pinfold_request_names[] = { "start",	"load", "update", "finish", "unload",
					      "freeze", "thaw", "kill",	  "cut",    "stop",
					      "resume", "sync", "status" };

int pinfold_label_name_check(const char *name, struct pinfold_error *err)
{
	if (strspn(name, ALNUM) && !name[strspn(name, ALNUM "._@-")] &&
	    strlen(name) <= PINFOLD_LABEL_NAME_MAX)
		return 0;
	return pinfold_error_code(
		err, EINVAL,
		"'%.80s' can't name a label: use up to %d letters, digits and ._@-, beginning with a letter or digit",
		name, PINFOLD_LABEL_NAME_MAX);
}

static int refuse(struct pinfold_error *err, const char *why)
{
	return pinfold_error_code(err, EINVAL, "malformed request: %s", why);
}

/* Takes the next string from @rest, as NULL if it is empty. Fails past @limit bytes. */
static int take_string(struct pinfold_message *rest, size_t limit, const char **string)
{
	size_t length = strnlen(rest->data, rest->size);

	if (length == rest->size || length > limit)
		return -1;
	*string = length ? rest->data : NULL;
	rest->data += length + 1;
	rest->size -= length + 1;
	return 0;
}

static int parse_data(struct pinfold_request *request, json_t *list, struct pinfold_message rest,
		      struct pinfold_error *err)
{
	struct pinfold_object *objects = pinfold_alloc(rest.fds.count, sizeof(*objects));

	request->contents = (struct pinfold_contents){ NULL, 0, objects, rest.fds.count };
	if (json_array_size(list) != rest.fds.count)
		return refuse(err, "each object needs one descriptor");
	for (size_t i = 0; i < rest.fds.count; i++) {
		json_int_t kind, rights;
		const char *path;

		if (json_unpack(json_array_get(list, i), "[II!]", &kind, &rights) ||
		    kind < PINFOLD_OBJECT_ANCHOR || kind > PINFOLD_OBJECT_STREAM ||
		    rights & ~PINFOLD_RIGHT_ALL || take_string(&rest, PINFOLD_PATH_MAX - 1, &path))
			return refuse(err, "an object needs a kind, rights and a path");
		/* No file system can make the loader wait for such a descriptor. */
		if (!(fcntl(rest.fds.items[i], F_GETFL) & O_PATH))
			return refuse(err, "descriptors must be opened with O_PATH");
		objects[i] = (struct pinfold_object){ kind, rest.fds.items[i], (char *)path,
						      rights };
	}
	if (rest.size && (take_string(&rest, PINFOLD_ABOUT_MAX, &request->about) ||
			  take_string(&rest, PINFOLD_REQUEST_JSON_MAX, &request->settings) ||
			  take_string(&rest, PINFOLD_REQUEST_JSON_MAX, &request->rulebook)))
		return refuse(err,
			      "its description, settings or rulebook is too long, or has no end");
	if (request->rulebook && !request->about)
		return refuse(err, "a policy needs an object that describes it");
	request->contents.table = request->rulebook ? rest.data : NULL;
	request->contents.table_size = rest.size;
	return 0;
}

static bool suits_its_kind(const struct pinfold_request *request)
{
	enum pinfold_request_kind kind = request->kind;
	bool launch = kind == PINFOLD_REQUEST_START || kind == PINFOLD_REQUEST_LOAD;

	if (!!request->child != (kind == PINFOLD_REQUEST_START) ||
	    !!request->cgroup != (kind == PINFOLD_REQUEST_LOAD) || !!request->settings != launch)
		return false;
	if (launch)
		return request->label_name && request->rulebook;
	if (kind != PINFOLD_REQUEST_UPDATE && (request->about || request->contents.object_count))
		return false;
	return kind == PINFOLD_REQUEST_STATUS || (request->label_name && request->label_id);
}

int pinfold_request_parse(struct pinfold_request *request, const struct pinfold_message *message,
			  struct pinfold_error *err)
{
	json_int_t version = json_integer_value(json_object_get(message->header, "v"));
	json_int_t id = 0, child = 0, memory = 0, pids = 0;
	json_t *objects = NULL;
	json_error_t error;
	const char *name;

	*request = (struct pinfold_request){};
	if (version != PINFOLD_CONTROL_VERSION)
		return pinfold_error_code(err, EPROTO, "%s", PINFOLD_OTHER_VERSION);
	if (json_unpack_ex(message->header, &error, JSON_STRICT,
			   "{sI ss s?s s?s s?I s?I s?I s?I s?o}", "v", &version, "request", &name,
			   "label", &request->label_name, "cgroup", &request->cgroup, "id", &id,
			   "child", &child, "memory", &memory, "pids", &pids, "objects", &objects))
		return refuse(err, error.text);
	if (id < 0 || child < 0 || child > INT_MAX || memory < 0 || pids < 0)
		return refuse(err, "a number is out of range");
	request->label_id = id;
	request->child = child;
	request->limits = (struct pinfold_cgroup_limits){ .memory = memory, .pids = pids };
	while (strcmp(pinfold_request_names[request->kind], name))
		if (++request->kind == ARRAY_SIZE(pinfold_request_names))
			return refuse(err, "unknown kind");
	if (parse_data(request, objects, *message, err))
		return -1;
	return suits_its_kind(request) ? 0 : refuse(err, "its fields don't suit its kind");
}

void pinfold_request_clear(struct pinfold_request *request)
{
	free((void *)pinfold_take(request->contents.objects));
}
