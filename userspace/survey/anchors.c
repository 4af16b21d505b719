// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/anchors.h"

#include <linux/openat2.h>
#include <poll.h>
#include <sys/syscall.h>

#include "rules/glob.h"
#include "util/lookup.h"
#include "survey/mounts.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define MOUNTINFO_MAX (64 << 20)

/* An anchor: the folder @root of the file system @device is named @name. */
struct view {
	dev_t device;
	char *root;
	char *name;
};

struct pinfold_anchors {
	int root;
	int mountinfo;
	struct pinfold_mounts mounts;
	struct view *views;
	size_t view_count;
	struct pinfold_strv places; /* the homes and the workspace */
	struct pinfold_strv restricted; /* where each restriction's pattern starts */
	struct pinfold_strv covered; /* those of them that are restricted as a whole */
};

/* The kernel names the first five by itself, and the others hold no files. */
static const char *const unanchored_types[] = {
	"proc", "sysfs", "cgroup2", "devpts", "mqueue", "nsfs", "autofs", NULL,
};

/* A look-up in one of these waits for a server, which may be dead. */
static const char *const served_types[] = {
	"nfs",	  "nfs4",   "cifs",	"smb3", "ceph",	   "9p", "afs",
	"lustre", "autofs", "virtiofs", "fuse", "fuseblk", NULL,
};

static bool has_type(const struct pinfold_mount *mount, const char *const *types)
{
	size_t length = strcspn(mount->type, "."); /* as in fuse.sshfs */

	for (; *types; types++)
		if (strlen(*types) == length && !strncmp(mount->type, *types, length))
			return true;
	return false;
}

static int mount_id(int fd, unsigned long *id)
{
	struct statx st;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_MNT_ID, &st))
		return -1;
	*id = st.stx_mnt_id;
	return 0;
}

/* statfs() can't say: 9p answers with the type of its server's disk. */
const char *pinfold_anchors_file_system(const struct pinfold_anchors *anchors, int fd)
{
	unsigned long id;

	if (mount_id(fd, &id))
		return "";
	for (size_t i = 0; i < anchors->mounts.count; i++)
		if (anchors->mounts.items[i].id == id)
			return anchors->mounts.items[i].type;
	return "";
}

static int read_mounts(struct pinfold_anchors *anchors, struct pinfold_error *err)
{
	unsigned long top;
	char *text = NULL;

	if (!mount_id(anchors->root, &top) && !lseek(anchors->mountinfo, 0, SEEK_SET))
		text = pinfold_fd_read(anchors->mountinfo, MOUNTINFO_MAX, NULL);
	if (!text)
		return pinfold_error_errno(err, "can't read the mount table");
	pinfold_mounts_parse(&anchors->mounts, text, top);
	return 0;
}

struct pinfold_anchors *pinfold_anchors_open(pid_t inside, struct pinfold_error *err)
{
	char *path __free = inside ? pinfold_format("/proc/%d", inside) :
				     pinfold_strdup("/proc/self");
	int process __close = open(path, O_PATH | O_CLOEXEC);
	int root __close = process < 0 ? -1 : openat(process, "root", O_PATH | O_CLOEXEC);
	int mountinfo = root < 0 ? -1 : openat(process, "mountinfo", O_RDONLY | O_CLOEXEC);
	struct pinfold_anchors *anchors;

	if (mountinfo < 0) {
		pinfold_error_errno(err, "can't look at the mounts of %s", path);
		return NULL;
	}
	anchors = pinfold_alloc(1, sizeof(*anchors));
	anchors->root = pinfold_take_fd(&root);
	anchors->mountinfo = mountinfo;
	return anchors;
}

static void drop_view(struct pinfold_anchors *anchors, size_t index)
{
	free(anchors->views[index].root);
	free(anchors->views[index].name);
	anchors->views[index] = anchors->views[--anchors->view_count];
}

void pinfold_anchors_close(struct pinfold_anchors *anchors)
{
	while (anchors->view_count)
		drop_view(anchors, 0);
	free(anchors->views);
	pinfold_mounts_clear(&anchors->mounts);
	pinfold_strv_clear(&anchors->places);
	pinfold_strv_clear(&anchors->restricted);
	pinfold_strv_clear(&anchors->covered);
	close(anchors->root);
	close(anchors->mountinfo);
	free(anchors);
}

int pinfold_anchors_root(const struct pinfold_anchors *anchors)
{
	return anchors->root;
}

bool pinfold_anchors_outdated(const struct pinfold_anchors *anchors)
{
	struct pollfd table = { .fd = anchors->mountinfo, .events = POLLPRI };

	return poll(&table, 1, 0);
}

static const struct view *nearest_view(const struct pinfold_anchors *anchors, dev_t device,
				       const char *inner)
{
	const struct view *nearest = NULL;

	for (size_t i = 0; i < anchors->view_count; i++) {
		const struct view *view = &anchors->views[i];

		if (view->device == device && pinfold_path_within(inner, view->root) &&
		    (!nearest || strlen(view->root) > strlen(nearest->root)))
			nearest = view;
	}
	return nearest;
}

char *pinfold_anchors_name(const struct pinfold_anchors *anchors, const char *path)
{
	const struct pinfold_mount *mount = pinfold_mounts_reach(&anchors->mounts, path);
	char *inner __free = mount ? pinfold_path_move(path, mount->point, mount->root) : NULL;
	const struct view *view = mount ? nearest_view(anchors, mount->device, inner) : NULL;

	return view ? pinfold_path_move(inner, view->root, view->name) : pinfold_strdup(path);
}

static void add_view(struct pinfold_anchors *anchors, const struct pinfold_mount *mount,
		     const char *name)
{
	char *inner __free = pinfold_path_move(name, mount->point, mount->root);
	const struct view *view = nearest_view(anchors, mount->device, inner);

	/* The kernel keeps an anchor's first name too. */
	if (view && !strcmp(view->root, inner))
		return;
	*pinfold_append(anchors->views, anchors->view_count) = (struct view){
		.device = mount->device,
		.root = pinfold_take(inner),
		.name = pinfold_strdup(name),
	};
}

/* Whether the files at @name have rules that a second name would bypass. */
static bool is_sensitive(const struct pinfold_anchors *anchors, const char *name)
{
	return pinfold_path_among(name, &anchors->places) ||
	       pinfold_path_holds(name, &anchors->places) ||
	       pinfold_path_among(name, &anchors->covered) ||
	       pinfold_path_holds(name, &anchors->restricted);
}

/* An overlay shows the files of its layers as files of its own. */
static bool shows_sensitive_layer(const struct pinfold_anchors *anchors,
				  const struct pinfold_mount *mount)
{
	struct pinfold_strv layers __strv = {};

	if (!strcmp(mount->type, "overlay"))
		pinfold_mount_layers(mount, &layers);

	pinfold_strv_for_each(layer, &layers) {
		char *path __free = NULL, *name __free = NULL;

		/*
		 * A relative layer can't be resolved, since the mounter's working folder is
		 * unknown.
		 */
		if (layer[0] != '/')
			return true;
		/*
		 * An overlay on top of its own layer, such as a system extension, renames
		 * nothing.
		 */
		path = pinfold_path_resolve(anchors->root, layer, NULL);
		if (!strcmp(path, mount->point))
			continue;
		name = pinfold_anchors_name(anchors, path);
		if (is_sensitive(anchors, name))
			return true;
	}
	return false;
}

static bool is_subvolume(const struct pinfold_mount *mount)
{
	const char *subvolume = strstr(mount->options, ",subvol=");

	return !strcmp(mount->type, "btrfs") && subvolume &&
	       !strcmp(subvolume + strlen(",subvol="), mount->root);
}

/* A btrfs subvolume is named by its mount point, even if the whole pool is mounted too. */
static bool deserves_anchor(const struct pinfold_anchors *anchors,
			    const struct pinfold_mount *mount, bool needed)
{
	const struct view *view = nearest_view(anchors, mount->device, mount->root);
	char *name __free = NULL;

	if (!view)
		return !shows_sensitive_layer(anchors, mount);
	if (!strcmp(view->root, mount->root))
		return true;
	name = pinfold_path_move(mount->root, view->root, view->name);
	return (needed || is_subvolume(mount)) && !is_sensitive(anchors, name);
}

/*
 * Whether @mount is beneath a network mount. Those of the homes and the workspace are known to
 * answer.
 */
static bool may_hang(const struct pinfold_anchors *anchors, const struct pinfold_mount *mount)
{
	for (size_t steps = 0; steps < anchors->mounts.count; steps++) {
		mount = pinfold_mounts_parent(&anchors->mounts, mount);
		if (!mount)
			break;
		if (has_type(mount, served_types) &&
		    !pinfold_path_holds(mount->point, &anchors->places))
			return true;
	}
	return false;
}

/* O_PATH alone neither triggers an automount nor asks the mounted file system anything. */
static int open_mount(const struct pinfold_anchors *anchors, const struct pinfold_mount *mount)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_NO_SYMLINKS | (may_hang(anchors, mount) ? RESOLVE_CACHED : 0),
	};
	int fd __close = syscall(SYS_openat2, anchors->root, mount->point + 1, &how, sizeof(how));
	unsigned long id;

	return fd < 0 || mount_id(fd, &id) || id != mount->id ? -1 : pinfold_take_fd(&fd);
}

/* A mount that is hidden, or out of the caller's reach, stays closed. */
static void anchor_mount(struct pinfold_anchors *anchors, const struct pinfold_mount *mount,
			 bool needed, struct pinfold_objects *objects)
{
	int fd;

	if (!mount || mount->id == anchors->mounts.top || has_type(mount, unanchored_types) ||
	    pinfold_mounts_reach(&anchors->mounts, mount->point) != mount ||
	    !deserves_anchor(anchors, mount, needed))
		return;

	fd = open_mount(anchors, mount);
	if (fd < 0)
		return;
	add_view(anchors, mount, mount->point);
	pinfold_objects_add(objects, PINFOLD_OBJECT_ANCHOR, fd, mount->point);
}

static int anchor_folder(struct pinfold_anchors *anchors, const char *path,
			 struct pinfold_objects *objects)
{
	const struct pinfold_mount *mount = pinfold_mounts_reach(&anchors->mounts, path);
	int fd = pinfold_path_open(anchors->root, path, O_PATH | O_DIRECTORY);

	if (fd < 0)
		return -1;
	anchor_mount(anchors, mount, true, objects);
	if (mount)
		add_view(anchors, mount, path);
	pinfold_objects_add(objects, PINFOLD_OBJECT_ANCHOR, fd, path);
	return 0;
}

/*
 * Of two mounts of one file system, the wider one names the files. If they are equal, the older
 * does.
 */
static int compare_width(const void *a, const void *b)
{
	const struct pinfold_mount *const *first = a, *const *second = b;
	int longer = (int)strlen((*first)->root) - (int)strlen((*second)->root);

	return longer ?: (int)(*first - *second);
}

static void anchor_mounts(struct pinfold_anchors *anchors, struct pinfold_objects *objects)
{
	size_t count = anchors->mounts.count;
	const struct pinfold_mount **order __free = pinfold_alloc(count + 1, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = &anchors->mounts.items[i];
	qsort(order, count, sizeof(*order), compare_width);

	/* Overlays go last, since they are judged by the names of their layers. */
	for (int overlays = 0; overlays <= 1; overlays++)
		for (size_t i = 0; i < count; i++)
			if (overlays == !strcmp(order[i]->type, "overlay"))
				anchor_mount(anchors, order[i], false, objects);
}

static void note_restricted(struct pinfold_anchors *anchors, const struct pinfold_rule *rule)
{
	pinfold_strv_for_each(pattern, &rule->paths) {
		const char *rest;
		bool rooted = pattern[0] == '/' && !pinfold_glob_floating(pattern);
		char *start __free = rooted ? pinfold_glob_split(pattern, &rest) : NULL;

		if (!start || !start[1] || pinfold_path_among(start, &anchors->places))
			continue;
		pinfold_strv_add(&anchors->restricted, start);
		if (!rest[0])
			pinfold_strv_add(&anchors->covered, start);
	}
}

int pinfold_anchors_choose(struct pinfold_anchors *anchors, const struct pinfold_facts *facts,
			   const struct pinfold_rulebook *book, struct pinfold_objects *objects,
			   struct pinfold_error *err)
{
	static const enum pinfold_fact places[] = {
		PINFOLD_FACT_HOME,
		PINFOLD_FACT_REPOSITORY,
		PINFOLD_FACT_WORKSPACE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		pinfold_strv_for_each(path, &facts->values[places[i]])
			if (path[1])
				pinfold_strv_add_unique(&anchors->places, path);
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_restricts(book->rules[i]))
			note_restricted(anchors, book->rules[i]);

	if (read_mounts(anchors, err))
		return -1;
	if (anchor_folder(anchors, "/", objects))
		return pinfold_error_errno(err, "can't open /");
	/* A home need not exist, or be open to its user. */
	pinfold_strv_for_each(path, &anchors->places)
		if (anchor_folder(anchors, path, objects) &&
		    !pinfold_strv_contains(&facts->values[PINFOLD_FACT_HOME], path))
			return pinfold_error_errno(err, "can't open %s", path);
	/* Rules make exceptions for this name, so it must hold even if /tmp is a bind mount. */
	pinfold_strv_for_each(path, &facts->values[PINFOLD_FACT_TMPDIR])
		anchor_folder(anchors, path, objects);
	anchor_mounts(anchors, objects);
	return 0;
}

static bool is_mounted(const struct pinfold_mounts *mounts, dev_t device)
{
	for (size_t i = 0; i < mounts->count; i++)
		if (mounts->items[i].device == device)
			return true;
	return false;
}

int pinfold_anchors_refresh(struct pinfold_anchors *anchors, struct pinfold_objects *objects,
			    struct pinfold_error *err)
{
	if (read_mounts(anchors, err))
		return -1;
	for (size_t i = anchors->view_count; i--;)
		if (!is_mounted(&anchors->mounts, anchors->views[i].device))
			drop_view(anchors, i);
	anchor_mounts(anchors, objects);
	return 0;
}
