# The isolated container that `houdi runner install` makes. From the repository's root, with HOUDI_HOME holding runner.env:
#   export HOUDI_HOME=~/.local/share/houdi HOUDI_USER=$(id -u):$(id -g)     # with a rootless engine, HOUDI_USER=0:0
#   mkdir -p $HOUDI_HOME/workspace $HOUDI_HOME/runners
#   docker compose -f infra/compose.yaml up --build --detach
# compose.host.yaml is the other mode, which is root on the host.
services:
  runner:
    build: { context: .., dockerfile: runner/Dockerfile }
    env_file: ${HOUDI_HOME:?}/runner.env
    user: ${HOUDI_USER:-1000:1000}
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges, label=disable]
    # HOUDI_PID=host shows it the host's processes. Set it only if /status says that commands are confined and the
    # runner accepts no profile but `operator`: an unconfined command would reach your files through /proc/PID/root.
    pid: ${HOUDI_PID:-}
    restart: unless-stopped
    stop_grace_period: 30s
    tmpfs: ["/tmp:size=512m,mode=1777"]
    logging: { driver: json-file, options: { max-size: 10m } }
    volumes:
      - ${HOUDI_HOME:?}/workspace:/workspace
      - ${HOUDI_HOME:?}/runners:/state/runners
