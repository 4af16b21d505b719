#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What a launch finds in the home and the project, as `pinfold why` and `check` show it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import pinfold, run

TOKEN = "c4n4ry-0123456789"


def put(path, text="", mode=0o644):
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, newline="")
    path.chmod(mode)


def sh(script):
    subprocess.run(["sh", "-ec", script], check=True, capture_output=True)


def repository():
    put("~/.gitconfig", "[user]\nname = Dev\nemail = dev@example.test\n")
    sh("git init -q; git commit -q --allow-empty -m first")


def expect(access, rules, *options, **variables):
    """Each path gets its rule. A path that is allowed has "allow", or the rule that watches it."""
    # A private folder in /tmp would be closed for another reason than the one under test.
    Path.home().chmod(0o755)
    result = subprocess.run(["pinfold", "why", *options, access, *rules], text=True, check=False,
                            capture_output=True, env={**os.environ, **variables})
    assert result.returncode < 2 and not result.stderr, result
    found = [re.findall(r"(?:rule|watched): (\S+)", answer)[-1]
             if answer.startswith("deny") or "watched: " in answer else "allow"
             for answer in re.split(r"\n(?! )", result.stdout.strip())]
    wrong = {path: got for (path, rule), got in zip(rules.items(), found)
             if got.removeprefix("base:") != rule}
    assert len(found) == len(rules) and not wrong, wrong


def every(rule, paths):
    return dict.fromkeys(paths.split(), rule)


def notices(*options):
    return subprocess.run(["pinfold", "check", *options], capture_output=True, text=True,
                          check=True).stderr.splitlines()


def path_with(*entries):
    return ":".join([*(os.path.expanduser(entry) for entry in entries), os.environ["PATH"]])


def test_commands_are_not_shadowed_from_a_folder_on_path():
    put("py/pyvenv.cfg")
    put("real/keep")
    Path("linked").symlink_to("real")
    here = os.getcwd()
    expect("write",
           every("shadowed-commands", "py/exe/git later/exe/ssh real/sudo scripts/ls a/scripts/ls "
                 "py/share/bash-completion/completions/git.bash") |
           every("allow", "py/exe/python later/exe/pip scripts/build git"),
           PATH=path_with(f"{here}/py/exe", f"{here}/later/exe", f"{here}/linked", "./scripts"))
    for entry in "", ".", "../":
        expect("write", every("shadowed-commands", "git src/pinfold") |
               every("allow", "main.c .git/refs/heads/diff"), PATH=path_with(entry))
    expect("write", {"git": "shadowed-commands", "src/git": "allow"}, PATH=path_with(here))


def test_libraries_are_not_shadowed():
    rules = every("shadowed-libraries", "libselinux.so.1 a/libtinfo.so.6")
    expect("write", rules | {"libmine.so.1": "allow"}, LD_LIBRARY_PATH="/opt/cuda/lib:")
    expect("write", dict.fromkeys(rules, "allow"), LD_LIBRARY_PATH="")


def test_only_the_programs_of_a_hidden_tree_are_open():
    programs = ("~/.fly/bin/fly ~/.fly/lib/data ~/.local/share/app/bin/app ~/.tool/tool "
                "~/.sdk/java/21.0.1/bin/java ~/.sdk/java/21.0.1/conf/a ~/.fly/init.sh "
                "~/.php/vendor/bin/tool ~/.php/vendor/autoload.php")
    secrets = "~/.fly/config.yml ~/.fly/state/a ~/.local/share/app/auth.json ~/.tool/login"
    for path in f"{programs} {secrets} ~/.cargo/bin/cargo".split():
        put(path, mode=0o755)
    put("~/.bashrc", ". ~/.fly/init.sh")
    put("~/.cargo/config.toml", "[build]\njobs = 2\n")
    put("~/.cargo/config", f'[registry]\ntoken = "{TOKEN}"\n')
    sh("mkdir ~/.local/bin; ln -s ~/.tool/tool ~/.local/bin")
    path = path_with("~/.fly/bin", "~/.local/share/app/bin", "~/.sdk/java/21.0.1/bin",
                     "~/.local/bin", "~/.cargo/bin", "~/.php/vendor/bin")
    expect("read", every("allow", f"{programs} ~/.cargo/config.toml") |
           every("closed", f"{secrets} ~/.cargo/config"), PATH=path)
    expect("write", {"~/.fly/config.yml": "path-folders"}, PATH=path)


def test_settings_in_a_hidden_folder_on_path_are_closed():
    programs = "~/.db/db ~/.db/libdb.so.1 ~/.db/sdk/data ~/.db/bin/data ~/open/data"
    for path in f"{programs} ~/.db/config.yml ~/.db/.token".split():
        put(path, mode=0o755 if path.endswith("/db") else 0o644)
    expect("read", every("allow", programs) | every("tool-logins", "~/.db/config.yml ~/.db/.token"),
           PATH=path_with("~/.db", "~/.db/bin", "~/open"))


def test_a_start_up_file_with_a_token_is_closed_and_named():
    lines = [
        f"export SERVICE_TOKEN={TOKEN}", f"# export OLD_API_KEY='{TOKEN}'\r", "PGPASSWORD=hunter",
        f'declare -x GITHUB_TOKEN_WORK="{TOKEN}"', f"set -gx DB_PASS {TOKEN}",
        "export DATABASE_URL=postgres://app:hunter@db/app", f"alias x='login ghp_{'a1' * 18}'",
        f"alias api='curl -H \"Authorization: Bearer {TOKEN}\"'", f"export STRIPE={'0f' * 16}",
        f"export NPM_TOKEN=${{NPM_TOKEN:-{TOKEN}}}",
    ]
    files = [f"~/.bashrc.d/{number}" for number in range(len(lines))]
    for file, line in zip(files, lines):
        put(file, f"alias l=ls\n{line}\n")
    put("~/.zshrc", "\n".join([
        'export GH_TOKEN="$(gh auth token)" API_KEY=$OTHER TOKEN=`cat ~/.token`',
        "export TOKENIZERS_PARALLELISM=false MAX_THINKING_TOKENS=31999 KEYTIMEOUT=1",
        "export PASSWORD_STORE_DIR=~/.pass SSH_AUTH_SOCK=/run/a1/socket SSH_ASKPASS=ksshaskpass",
        "export PROXY=https://me@proxy:8080 DB=postgres://app:$PASSWORD@db",
        "# Set a token first. The password is in the vault.", "local key=something",
        f"export GPG_KEY={'0F' * 8} GPGKEY={'0F' * 20}",
    ]))
    expect("read", dict.fromkeys(files, "startup-tokens") | {"~/.zshrc": "allow"})
    (notice,) = notices()
    assert "~/.bashrc.d/0" in notice and "7 more" in notice and TOKEN not in notice

    shutil.rmtree(Path("~/.bashrc.d").expanduser())
    put("~/.zshrc", "source ~/.tokens")
    put("~/.tokens", lines[0])
    assert not notices()
    put("p.yaml", "files: {read: [~/.tokens]}")
    expect("read", {"~/.tokens": "startup-tokens", "~/.zshrc": "allow"}, "--policy", "p.yaml")


def test_a_password_in_a_remotes_address_is_watched():
    repository()
    sh(f"git config user.signingkey {'0F' * 20}")
    for address, rule in [("https://me@example.test/a", "allow"), ("git@example.test:a", "allow"),
                          ("ssh://git@example.test:22/a", "allow"),
                          ("https://me:hunter@example.test/a", "git-passwords"),
                          (f"https://{'0f' * 20}@example.test/a", "git-passwords")]:
        sh(f"git config remote.origin.url {address}; git config --global url.{address}.insteadOf a")
        put(".git/modules/lib/a/config", f"[remote \"a\"]\nurl = {address}")
        expect("read", every(rule, ".git/config ~/.gitconfig .git/modules/lib/a/config"))


def test_what_start_up_files_source_is_protected():
    here = Path.cwd().name
    put("~/.bashrc", f"""\ufeffDOT="$HOME/{here}"\r
        cat <<END
        it's not a quote
        END
        [ -f "$DOT/a" ] && . "${{DOT}}/a"  # source $DOT/comment
        if true; then source ~/{here}/'b c'; fi
        for f in "$DOT"/d/*.sh; do \\. $f; done
        include() {{ [ -r "$1" ] && source "$1"; }}
        include $DOT/included
        eval "$(cat $DOT/evaluated)"; source <($DOT/generate)
        source "${{UNSET:-$DOT}}/host-$(hostname).sh" &>$DOT/log
        source "$DOT/$unknown" "$DOT/argument"
        export PATH=$DOT/exe:$PATH""")
    put("a", 'source "$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/deep/1"')
    put("deep/1", '. "${BASH_SOURCE%/*}/2"; . ~/.bashrc')
    put("d/1.sh", "source $DOT/from-glob")
    put("evaluated")
    put("log")
    put("generate", mode=0o755)
    put("~/.zshenv", f"ZDOTDIR=~/{here}/z")
    put("z/.zshrc", """files=(
          ${0:A:h}/one  # it's the first
          $ZDOTDIR/{two,three}
        )
        for f ($files $ZDOTDIR/**/*.zsh(N)) source $f
        for f in $files; do source $f; done
        fpath=($ZDOTDIR/functions $fpath)
        emulate sh -c 'source $ZDOTDIR/emulated'""")
    put("~/.config/fish/conf.d/a.fish", f"set -l dir ~/{here}\ntest -f x; and source $dir/f.fish")
    put("f.fish", "source (status dirname)/g.fish")
    expect("write", {"b c": "shell-startup", "exe/git": "shadowed-commands"} |
           every("shell-startup", "a a.zwc deep/1 deep/2 d/new.sh from-glob included evaluated "
                 "generate host-x.sh z/.zshrc z/one z/three z/a/b.zsh z/functions/_git z/emulated "
                 "f.fish g.fish") |
           every("allow", "comment d/notes log argument main.c z/notes exe/tool"))


def test_what_an_envrc_loads_is_protected():
    repository()
    put(".envrc", "source_env_if_exists .envrc.local\ndotenv vars\n. ./env/a.sh\nuse flake\n"
        "PATH_add scripts\nwatch_file main.c")
    put("env/a.sh", 'source "$(git rev-parse --show-toplevel)/b.sh"')
    put("api/.envrc", "source api.sh")
    put("x/y/.envrc", "source $PWD/y.sh")
    put("~/.local/share/direnv/allow/0f", f"{Path.cwd()}/x/y/.envrc\n")
    expect("write",
           every("direnv", ".envrc.local vars env/a.sh b.sh flake.nix api/api.sh x/y/y.sh") |
           every("allow", "main.c env/other.sh scripts/build") |
           {"scripts/git": "shadowed-commands"})


def test_hostile_scripts_are_read_quickly():
    put(".envrc", "\n".join(['"$(' * 50000, "a=(" * 20000, "x=1; " + "x=$x$x{a,b}; " * 200,
                             "source " + "${a:-" * 700, "source /**/* /dev/zero", ". ./last"]))
    assert "base:direnv" in subprocess.getoutput("pinfold why write last")
    put(".envrc", "for a (b) " * 5000 + "\n" + ('eval "$(' * 15 + ')"' * 15 + "\n") * 1000)
    assert "too much to follow" in notices()[0]


def test_a_link_to_the_home_opens_no_hidden_file():
    sh("ln -s . ~/.way")
    put("p.yaml", "files: {read: [~/.way]}")
    expect("read", {"~/notes": "allow", "~/.new": "closed"}, "--policy", "p.yaml")


def save_project_policy(text, ending=".yaml"):
    pinfold("init", "--force")
    policy = next(Path("~/.config/pinfold/projects").expanduser().glob("*-" + "?" * 16 + ".yaml"))
    put(policy.with_suffix(ending), text)


def test_every_worktree_gets_the_projects_policy():
    repository()
    main = Path.cwd()
    save_project_policy(f"files: {{deny: [{{name: 'my:saved', paths: [{main}/saved]}}]}}",
                        ".allowed.yaml")
    save_project_policy("files: {deny: [{name: 'my:own', paths: [secret]}], read: [~/.notes]}")
    sh("git worktree add -q ~/linked; git worktree add -q trees/inner")
    rules = {"secret": "my:own", "saved": "my:saved", "~/.notes": "allow", "main.c": "allow"}
    expect("read", rules | {"trees/inner/secret": "my:own"})
    for tree in "trees/inner", "~/linked":
        os.chdir(os.path.expanduser(tree))
        expect("read", rules | {f"{main}/secret": "my:own"})
    assert "exists" in pinfold("init", status=1)

    sh("mv ~/linked ~/moved")
    assert "git worktree repair" in pinfold("check", status=1)
    sh("git worktree repair")
    expect("read", rules)


def test_a_repository_in_a_subfolder_keeps_the_projects_policy():
    repository()
    save_project_policy("files: {deny: [{name: 'my:own', paths: ['**/secret']}]}")
    sh("git worktree add -q ~/linked; git init -q ~/apart")
    for folder in "inner", "inner/deeper", "~/linked/inner":
        sh(f"git init -q {folder}")
    for folder in [Path("inner/deeper").resolve(), Path.home() / "linked/inner"]:
        os.chdir(folder)
        expect("read", {"secret": "my:own", "other": "allow"})
    os.chdir(Path.home() / "apart")
    expect("read", {"secret": "allow"})


def test_worktrees_of_a_bare_repository_or_a_submodule_share_a_policy():
    repository()
    sh("git clone -q --bare . ~/bare; git -C ~/bare worktree add -q ~/first -b first;"
       "git -c protocol.file.allow=always submodule -q add ~/bare lib")
    for number, tree in enumerate([Path("lib").resolve(), Path("~/first").expanduser()]):
        shutil.rmtree(Path("~/.config").expanduser(), ignore_errors=True)
        os.chdir(tree)
        save_project_policy("files: {deny: [{name: 'my:own', paths: [secret]}]}")
        sh(f"git worktree add -q ~/other{number}")
        os.chdir(Path.home() / f"other{number}")
        expect("read", {"secret": "my:own"})


def test_check_names_a_denied_file_that_history_holds():
    repository()
    for path in "old/a.pem", "keys/staged", "never.pem":
        put(path)
    sh("git add old; git commit -qm add; git rm -qr old; git commit -qm remove; git add keys")
    assert not notices()
    for denied, named in [("'**/*.pem'", "old/a.pem"), ("keys", "keys/staged"), ("never.pem", ""),
                          ("keys, .git", ""), ("{paths: old, except: old/a.pem}", "")]:
        put("p.yaml", f"files: {{deny: [{denied}]}}")
        assert [line.split(": ")[-1] for line in notices("p.yaml")] == named.split(), denied


def test_git_folders_in_the_workspace_are_found_under_any_name():
    repository()
    sh("git init -q --bare store; git init -q --bare test/data/.hub")
    put("half/HEAD", "ref: refs/heads/main\n")
    for name in "HEAD", "objects/keep", "refs/keep":
        put(f"docs/{name}", "text\n")
    expect("write",
           every("git-hooks", "store/hooks/update test/data/.hub/hooks/pre-receive") |
           every("git-config", "store/config test/data/.hub/config half/config") |
           every("allow", "config test/config src/hooks/update docs/config docs/hooks/update"))


def test_a_folder_named_commondir_hides_no_repository():
    repository()
    sh("git config core.hooksPath tools; git init -q --bare store; git init -q --bare ../hub;"
       "git remote add origin ../hub")
    expect("write", every("git-pointers", ".git/commondir/ store/commondir/") |
           every("allow", "src/commondir/"))
    sh("mkdir .git/commondir store/commondir ../hub/commondir")
    expect("write", every("git-hooks", "store/hooks/update ../hub/hooks/update") |
           every("git-named", "tools/pre-commit"))
    assert not Path("~/.local").expanduser().exists()


def test_a_new_repository_does_not_hide_the_one_around_it():
    repository()
    sh("git config core.hooksPath web/tools; git init -q web")
    expect("write", every("git-named", "web/tools/pre-commit"), "--workspace", "web")


def test_a_launch_stops_if_it_cannot_read_what_git_does():
    repository()
    sh("git init -q --bare .git/modules/lib/a; touch more; git config include.path ../more")
    for path in ".git/HEAD", ".git/config", ".git/modules", ".git/modules/lib", "more":
        os.chmod(path, 0o300)
        result = subprocess.run(["pinfold", "check"], capture_output=True, text=True, check=False)
        assert result.returncode and f"can't read {os.path.abspath(path)} " in result.stderr, result
        os.chmod(path, 0o700)
    pinfold("check")


def test_a_submodule_may_be_named_like_a_part_of_a_git_folder():
    repository()
    for name in "src/hooks", "src/logs", "lib/hooks/use", "plain":
        sh(f"git init -q --bare .git/modules/{name}")
    sh("git init -q --bare .git/modules/plain/hooks/inner")
    os.chdir(".git/modules")
    expect("write",
           every("allow", "src/hooks/index.lock src/hooks/objects/ab/cd src/logs/objects/ab/cd "
                 "lib/hooks/use/refs/heads/main src/hooks/hooks/update.sample") |
           every("git-hooks", "src/hooks/hooks/update lib/hooks/use/hooks/update "
                 "src/hooks/hooks/x.sample/y plain/hooks/update new/hooks/update") |
           every("git-config", "src/hooks/config src/logs/config") |
           every("git-state", "src/hooks/HEAD src/logs/HEAD src/hooks/index") |
           every("git-legacy", "src/hooks/remotes/origin") |
           every("git-stray", "src/logs/logs/objects src/logs/HEAD/HEAD "
                 "src/hooks/refs/remotes/o/objects"),
           "--workspace", "../..")


run(globals())
