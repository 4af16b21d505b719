// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/url.h"

#include <ctype.h>
#include <regex.h>

#include "util/text.h"

/* ssh takes a leading dash for an option, and puts the user and the host into ProxyCommand. */
#define NAME "[A-Za-z0-9_][A-Za-z0-9_.-]*"
#define HOST "(" NAME "|\\[[0-9A-Fa-f:.]+\\])"
#define PORT "(:[0-9]+)?"
/* An escape of a control character would add a line to what a credential helper is told. */
#define LOGIN "([A-Za-z0-9_.~:+=-]|%[2-7][0-9A-Fa-f])+@"
#define WEB_PATH "([^%]|%[2-9A-Fa-f][0-9A-Fa-f])*"
/* Git decodes an ssh address whole, and then takes "@[...]" anywhere in it for the host. */
#define SSH_PATH "([^][%]|%20)*"

#define WEB_URL "https?://(" LOGIN ")?" HOST PORT "(/" WEB_PATH ")?"
#define SSH_URL "(ssh|git|git\\+ssh|ssh\\+git)://(" NAME "@)?" HOST PORT "/" SSH_PATH
#define SCP_URL "(" NAME "@)?" HOST ":/?[A-Za-z0-9_.~]" SSH_PATH

static bool is_network(const char *url)
{
	static bool compiled;
	static regex_t forms;

	if (!compiled &&
	    regcomp(&forms, "^(" WEB_URL "|" SSH_URL "|" SCP_URL ")$", REG_EXTENDED | REG_NOSUB))
		return false;
	compiled = true;
	return !regexec(&forms, url, 0, NULL, 0);
}

enum pinfold_git_url pinfold_git_url_classify(const char *url)
{
	for (const char *at = url; *at; at++)
		if (iscntrl((unsigned char)*at))
			return PINFOLD_GIT_URL_UNSAFE;

	if (pinfold_text_starts(url, "file:///"))
		return strpbrk(url, "%[") ? PINFOLD_GIT_URL_UNSAFE : PINFOLD_GIT_URL_LOCAL;

	/* A colon before any slash ends a host, a scheme or a helper's name. */
	if (url[strcspn(url, ":/")] == ':')
		return is_network(url) ? PINFOLD_GIT_URL_NETWORK : PINFOLD_GIT_URL_UNSAFE;
	return !url[0] || url[0] == '-' || strstr(url, "://") ? PINFOLD_GIT_URL_UNSAFE :
								PINFOLD_GIT_URL_LOCAL;
}
