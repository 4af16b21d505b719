version: 1
description: Every key
mode: essential
flagged: protect
detections: respond
lift: [fuzz:keys]
files:
  read: [~/notes, "/srv/{a,b}/[0-9]?"]
  write: [../lib, $WORKSPACE]
  protect: [{paths: ["**/deploy.sh"], readable: false, skip: &skip [vendor]}]
  deny:
    - {name: keys, paths: ["**/*.pem"], except: [é.pem], reason: keys, quiet: true, type: file}
  guard: [{paths: [a.json], format: json, frozen: [a.*.b], mutable: [a.c.b], skip: *skip}]
  watch: ["**/.env"]
  flag: [Makefile]
  quiet: ["@probe"]
network:
  allow: [example.com, "*.example.org:443", "192.0.2.0/24:5432", "[::1]:80-90"]
  model: [{name: api, hosts: [bücher.example]}]
  sockets: [/run/x.sock, "@name"]
  after_taint: [model, "192.0.2.1:*"]
exec: {allow: [git, ./run], deny: [terraform]}
env: {keep: ["LC_*"], secret: [KEY], set: {A: "$HOME/x"}}
limits: {memory: 8G, pids: 4096}
args: {tool: [-c, $WORKSPACE]}
state: {folders: [$STATE/a], copy: {$STATE/a/b: ~/b}, link: {$CACHE/c: ~/c}}
remote_tools: forbid
credentials:
  - name: forge
    env: FORGE_TOKEN
    file: ~/.forge
    match: "token=(.*)"
    command: forge token
    optional: true
    hosts: [forge.example.com]
    url_env: FORGE_URL
    header: [X-Key]
    user: me
    allow: ["GET /**"]
    deny: ["* forge.example.com/$REPO/keys"]
    push: ["agent/*"]
    repositories: [team/shop]
    graphql: [addComment.subjectId]
  - hosts: auth.example.com
    login: {file: ~/.login.json, renew: auth.example.com/token, access_token: a, refresh_token: b.c}
