// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/protocol.h"

#include "util/alloc.h"
#include "util/text.h"

static json_t *hosts_to_json(const struct pinfold_hosts *hosts)
{
	json_t *list = json_array();

	for (size_t i = 0; i < hosts->count; i++) {
		const struct pinfold_host_rule *rule = &hosts->rules[i];

		json_array_append_new(list, json_pack("[oob]", pinfold_text_json(rule->name),
						      pinfold_text_json(rule->text), rule->model));
	}
	return list;
}

static bool hosts_from_json(struct pinfold_hosts *hosts, json_t *list)
{
	const char *name, *text;
	int model;

	for (size_t i = 0; i < json_array_size(list); i++) {
		if (json_unpack(json_array_get(list, i), "[ssb]", &name, &text, &model) ||
		    pinfold_hosts_add(hosts, name, text))
			return false;
		hosts->rules[i].model = model;
	}
	return true;
}

json_t *pinfold_proxy_policy_to_json(const struct pinfold_policy *policy)
{
	return pinfold_must(json_pack("{si, sb, sb, sb, so, so, so}", "mode", policy->mode,
				      "forbids_remote_tools", policy->forbids_remote_tools,
				      "narrow", policy->narrow, "lasting_model",
				      policy->lasting_model, "hosts", hosts_to_json(&policy->hosts),
				      "lasting", hosts_to_json(&policy->lasting), "quiet",
				      hosts_to_json(&policy->quiet_hosts)));
}

int pinfold_proxy_policy_from_json(struct pinfold_policy *policy, json_t *json,
				   struct pinfold_error *err)
{
	int mode, narrow, lasting_model;
	json_t *hosts, *lasting, *quiet;

	if (json_unpack(json, "{si, sb, sb, so, so, so}", "mode", &mode, "narrow", &narrow,
			"lasting_model", &lasting_model, "hosts", &hosts, "lasting", &lasting,
			"quiet", &quiet) ||
	    !hosts_from_json(&policy->hosts, hosts) ||
	    !hosts_from_json(&policy->lasting, lasting) ||
	    !hosts_from_json(&policy->quiet_hosts, quiet))
		return pinfold_error_set(err, "the host rules are malformed");
	policy->mode = mode;
	policy->forbids_remote_tools = json_is_true(json_object_get(json, "forbids_remote_tools"));
	policy->narrow = narrow;
	policy->lasting_model = lasting_model;
	return 0;
}
