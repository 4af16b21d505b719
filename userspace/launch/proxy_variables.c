// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/proxy_variables.h"

#include "launch/environment.h"
#include "util/alloc.h"
#include "util/text.h"

#define SSH_VARIABLE "GIT_SSH_COMMAND"

/* Appends a ProxyCommand to the ssh command, which the policy or the user may have set. */
static void add_ssh(struct pinfold_strv *env)
{
	char *self __free = realpath("/proc/self/exe", NULL);
	char *program __free = pinfold_text_quote(self ?: PINFOLD_BINDIR "/pinfold");
	char *option __free = pinfold_format("ProxyCommand=%s tunnel %%h %%p", program);
	char *quoted __free = pinfold_text_quote(option);
	char *command __free = NULL;
	const char *ssh = pinfold_strv_value(env, SSH_VARIABLE) ?: "ssh";

	command = pinfold_format("%s -o ProxyUseFdpass=yes -o %s", ssh, quoted);
	pinfold_environment_set(env, SSH_VARIABLE, command);
}

/* Java prints this variable at each start, so it is set only where something else needs it. */
static void add_java(struct pinfold_strv *env, uint16_t port)
{
	char *options __free = pinfold_format(
		"-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%u -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%u",
		port, port);

	if (pinfold_strv_value(env, PINFOLD_JAVA_VARIABLE))
		pinfold_environment_append(env, PINFOLD_JAVA_VARIABLE, options);
}

void pinfold_proxy_variables_add(struct pinfold_strv *env, uint16_t proxy_port)
{
	/* ALL_PROXY is HTTP too. For SOCKS, Python's httpx would need a module that few have. */
	static const char *const names[] = {
		"http_proxy", "HTTP_PROXY", "https_proxy",     "HTTPS_PROXY",
		"all_proxy",  "ALL_PROXY",  "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY",
	};
	/* Loopback goes direct: only the kernel can tell the label's own servers from others. */
	static const char direct[] = "localhost,.localhost,127.0.0.1,::1,0.0.0.0";
	char *url __free = pinfold_format("http://127.0.0.1:%u", proxy_port);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pinfold_environment_set(env, names[i], url);
	pinfold_environment_set(env, "no_proxy", direct);
	pinfold_environment_set(env, "NO_PROXY", direct);
	pinfold_environment_set(env, "NODE_USE_ENV_PROXY", "1");
	add_ssh(env);
	add_java(env, proxy_port);
}
