// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/survey.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/utsname.h>

#include "reader/folders.h"
#include "git/survey.h"
#include "survey/claude_project.h"
#include "survey/database_sockets.h"
#include "util/lookup.h"
#include "survey/private_folders.h"
#include "survey/remembered.h"
#include "survey/search_path.h"
#include "survey/startup_files.h"
#include "survey/token_files.h"
#include "survey/toolchains.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/places.h"
#include "util/text.h"

#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static void add_resolved(struct pinfold_facts *facts, int root, enum pinfold_fact fact,
			 const char *path)
{
	char *resolved __free = NULL;

	if (!path || path[0] != '/')
		return;
	resolved = pinfold_path_resolve(root, path, NULL);
	pinfold_facts_add(facts, fact, resolved);
}

static int add_other_user(struct pinfold_facts *facts, int root, const char *user, uid_t *uid,
			  struct pinfold_error *err)
{
	bool numeric = user[0] && pinfold_text_consists_of(user, PINFOLD_DIGITS) &&
		       strlen(user) < 10;
	const struct passwd *account = numeric ? getpwuid(atoi(user)) : getpwnam(user);

	if (!account && !numeric)
		return pinfold_error_set(err, "there is no user %s", user);
	*uid = account ? account->pw_uid : (uid_t)atoi(user);
	add_resolved(facts, root, PINFOLD_FACT_HOME, account ? account->pw_dir : NULL);
	return 0;
}

static int add_caller(struct pinfold_facts *facts, int root, struct pinfold_error *err)
{
	const struct passwd *account = getpwuid(geteuid());

	add_resolved(facts, root, PINFOLD_FACT_HOME, getenv("HOME"));
	add_resolved(facts, root, PINFOLD_FACT_HOME, account ? account->pw_dir : NULL);
	add_resolved(facts, root, PINFOLD_FACT_XDG_CONFIG, getenv("XDG_CONFIG_HOME"));
	add_resolved(facts, root, PINFOLD_FACT_XDG_DATA, getenv("XDG_DATA_HOME"));
	add_resolved(facts, root, PINFOLD_FACT_ZDOTDIR, getenv("ZDOTDIR"));

	if (!pinfold_facts_get(facts, PINFOLD_FACT_HOME))
		return pinfold_error_set(err,
					 "you have no home folder: set HOME to an absolute path");
	return 0;
}

static int add_workspace(struct pinfold_facts *facts, int root, const char *workspace,
			 struct pinfold_error *err)
{
	char *absolute __free = pinfold_path_absolute(workspace);
	char *path __free = absolute ? pinfold_path_resolve(root, absolute, NULL) : NULL;
	int fd __close = path ? pinfold_path_open(root, path, O_PATH | O_DIRECTORY) : -1;

	if (!workspace[0])
		return pinfold_error_set(err, "the workspace's path is empty");
	if (fd < 0)
		return pinfold_error_errno(err, "can't use %s as the workspace",
					   path ?: "the current folder");
	pinfold_facts_add(facts, PINFOLD_FACT_WORKSPACE, path);
	return 0;
}

/* Named one by one, since each may be a link to a place that labels can write. */
static void add_detections(struct pinfold_facts *facts, const char *folder)
{
	static const char *const names[] = { PINFOLD_DETECTIONS_FILES };

	for (size_t i = 0; folder && i < ARRAY_SIZE(names); i++) {
		char *path __free = pinfold_path_join(folder, names[i]);

		if (!access(path, F_OK))
			pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, path);
	}
}

/* Most paths are left unresolved, so that the alias search also protects any link on the way. */
static void add_own_files(struct pinfold_facts *facts, int root, const char *user_dir)
{
	char *self __free = realpath("/proc/self/exe", NULL);
	char *modules __free = NULL;
	struct utsname system;

	uname(&system);
	modules = pinfold_format("/lib/modules/%s/updates", system.release);
	add_resolved(facts, root, PINFOLD_FACT_PINFOLD_FILES, modules);
	add_resolved(facts, root, PINFOLD_FACT_PINFOLD_FILES, self);
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, PINFOLD_BINDIR "/pinfold");
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, PINFOLD_SBINDIR "/pinfoldd");
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, PINFOLD_UNITDIR "/pinfoldd.service");
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES,
			  PINFOLD_UNITDIR "/pinfold-recover.service");
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES,
			  PINFOLD_USER_UNITDIR "/pinfold-recover.service");
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, PINFOLD_LIBEXECDIR);
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, PINFOLD_DATADIR);
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, PINFOLD_ADMIN_DIR);
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_DATA, PINFOLD_RUN_DIR);
	pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_DATA, PINFOLD_LOG_DIR);

	add_detections(facts, PINFOLD_ADMIN_DIR);
	add_detections(facts, user_dir);
	if (user_dir)
		pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, user_dir);
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		char *policies __free = pinfold_path_join(home, ".config/pinfold");

		pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_FILES, policies);
	}
}

char *pinfold_facts_user_dir(const struct pinfold_facts *facts)
{
	const char *config = pinfold_facts_get(facts, PINFOLD_FACT_XDG_CONFIG);
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME);

	return config ? pinfold_path_join(config, "pinfold") :
			pinfold_path_join(home, ".config/pinfold");
}

char *pinfold_caller_user_dir(struct pinfold_error *err)
{
	struct pinfold_facts facts __cleanup(pinfold_facts_release) = {};
	int root __close = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0) {
		pinfold_error_errno(err, "can't open /");
		return NULL;
	}
	return add_caller(&facts, root, err) ? NULL : pinfold_facts_user_dir(&facts);
}

char *pinfold_caller_store(struct pinfold_facts *facts, struct pinfold_error *err)
{
	int root __close = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

	return add_caller(facts, root, err) ? NULL : pinfold_private_store(facts, root);
}

/* A label could hide a git folder from the next search, so those that a run found are kept. */
static int survey_git_with_known(struct pinfold_facts *facts, int root, bool update,
				 struct pinfold_repository *repository, struct pinfold_error *err)
{
	const struct pinfold_remembered set = { facts, root, "git-folders" };
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	struct pinfold_strv known __strv = {};

	pinfold_remembered_list(&set, &known);
	pinfold_strv_for_each(path, &known) {
		if (!pinfold_path_within(path, workspace))
			continue;
		if (pinfold_repository_may_be_at(root, path))
			pinfold_facts_add(facts, PINFOLD_FACT_GIT_OTHERS, path);
		else if (update)
			pinfold_remembered_remove(&set, path);
	}
	if (pinfold_git_survey(facts, root, repository, err))
		return -1;
	pinfold_strv_for_each(path, &facts->values[PINFOLD_FACT_GIT_OTHERS])
		if (update && pinfold_path_within(path, workspace))
			pinfold_remembered_add(&set, path);
	return 0;
}

int pinfold_facts_survey(struct pinfold_facts *facts, int root,
			 const struct pinfold_survey_options *options,
			 struct pinfold_repository *repository, struct pinfold_error *err)
{
	bool own = options->purpose != PINFOLD_PURPOSE_LOAD;
	bool create = options->purpose == PINFOLD_PURPOSE_RUN;
	const char *workspace = options->workspace ?: own ? "." : NULL;
	char *user_dir __free = NULL;
	uid_t uid = geteuid();

	if (own ? add_caller(facts, root, err) :
		  add_other_user(facts, root, options->user ?: "0", &uid, err))
		return -1;
	if (workspace && add_workspace(facts, root, workspace, err))
		return -1;

	if (own ? survey_git_with_known(facts, root, create, repository, err) :
		  pinfold_git_survey(facts, root, repository, err))
		return -1;
	pinfold_toolchains_survey(facts, root, (own ? getenv("PATH") : NULL) ?: DEFAULT_PATH);
	pinfold_claude_survey(facts, root, own ? getenv("CLAUDE_CONFIG_DIR") : NULL);
	pinfold_search_path_add_libraries(facts, root,
					  (own ? getenv("LD_LIBRARY_PATH") : NULL) ?: "");
	pinfold_startup_survey(facts, root, own);
	pinfold_tokens_survey(facts, root);
	pinfold_database_sockets_survey(facts);
	pinfold_private_hide(facts, root, uid);
	if (own) {
		user_dir = pinfold_facts_user_dir(facts);
		if (pinfold_private_add(facts, root, options->tmpdir, create, err))
			return -1;
	}
	add_own_files(facts, root, user_dir);
	return 0;
}
